// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <linux/loop.h>
#include <linux/major.h>
#include <sys/ioctl.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "disk/reader.h"
#include "dm/activate.h"
#include "dm/reload.h"
#include "volume/fill.h"
#include "volume/header_edit.h"
#include "volume/key.h"
#include "volume/resize.h"

/* A loop device does not notice that its file has grown. */
static void open_device(struct device *dev, dev_t number)
{
	device_open(dev, device_path(number), true);
	if (major(number) != LOOP_MAJOR || ioctl(dev->fd, LOOP_SET_CAPACITY))
		return;
	close(dev->fd);
	device_open(dev, dev->path, true);
}

static void load(struct luks *luks, const struct active *active, const struct options *opt)
{
	open_device(&luks->dev, active->device);
	if (!active->offset && !opt->header)
		errx(STATUS_WRONG_DEVICE, "%s has a detached header: give --header", opt->name);
	luks_load(luks, opt->header ?: luks->dev.path);
	if (!starts_with(active->crypt.uuid, mapping_uuid(luks->header.uuid, "LUKS2", "")))
		errx(STATUS_WRONG_DEVICE, "%s is not the header of %s", luks->header.path,
		     opt->name);
	if (luks->header.unfinished)
		errx(STATUS_WRONG_DEVICE,
		     "the formatting of %s was cut short: close it, and run gemcrypt-volume format --resume",
		     opt->name);
	key_unlock(luks, opt);
	luks_require_superblock(luks);
	luks_require_key_to_fit(luks, active->crypt.size);
}

/*
 * The size that is mapped is about to be recorded, and built on. Unless a mark vouches for it,
 * try the sectors that a volume which grew by itself would never have had written.
 */
static void refuse_if_grown(const struct luks *luks, const struct active *active, int fd)
{
	uint64_t size = active->crypt.size, recorded = luks->vol.record.size;
	size_t sector = active->sector_size;
	enum verdict verdict;

	if (size_is_marked(&luks->vol, size))
		return;
	verdict = mapping_check(fd, sector, size - sector);
	if (verdict == SECTOR_PASSES && recorded && recorded < size)
		verdict = mapping_check(fd, sector, recorded);
	if (verdict == SECTOR_FAILS)
		errx(STATUS_DAMAGED,
		     "%s seems to have grown by sectors that were never written. Unmount it, run gemcrypt-volume scrub --erase, and then this again",
		     active->crypt.name);
	if (verdict == SECTOR_UNREADABLE)
		errx(STATUS_DAMAGED, "the end of %s cannot be read: run gemcrypt-volume scrub",
		     active->crypt.name);
}

/*
 * Return where the sectors start that have yet to be written. Usually that is at the @old size,
 * which is the one that is mapped. But an earlier resize may have been killed after step 3:
 * then the volume on the disk is larger already, and has an end mark further on. The size
 * record cannot tell us that, since a detached header may also serve a larger copy of the disk.
 *
 * Exit if going on to the @new size could hide or overwrite a sector that holds data.
 */
static uint64_t find_start(const struct volume *vol, uint64_t old, uint64_t new)
{
	enum verdict beyond = SECTOR_FAILS;
	enum verdict first = volume_check(vol, old);
	uint64_t start = old;

	/*
	 * If the power were cut in step 2, only this sector and its end mark could show that
	 * the sectors beyond it are not yet the volume's. So one of the two must be readable.
	 */
	if (first == SECTOR_UNREADABLE && !size_is_marked(vol, old))
		die("%s cannot be read just past the volume's end, so that keeps its old size",
		    vol->path);
	if (first == SECTOR_PASSES) {
		start = size_written(vol, old);
		start = size_is_marked(vol, start) ? start : old;
	}
	/* The new end mark takes the place of this sector's record. */
	if (new < vol->integrity->capacity)
		beyond = volume_check(vol, new);
	if (start > new || beyond == SECTOR_PASSES)
		die("%s was written further than that before: give --device-size %" PRIu64
		    " or more", vol->path, round_up(size_written(vol, new), MAX_SECTOR_SIZE));
	if (beyond == SECTOR_UNREADABLE)
		die("%s cannot be read just past the new end: give another --device-size",
		    vol->path);
	return start;
}

enum status action_resize(const struct options *opt)
{
	struct flock lock = { .l_type = F_WRLCK };
	struct luks luks = {};
	struct growth growth = {};
	const struct size_record *record = &luks.vol.record;
	struct active active;
	uint64_t old, start;
	enum status status;
	int fd;

	active_find_running(&active, opt->name);
	if (active.crypt.readonly)
		errx(STATUS_WRONG_DEVICE, "%s is open read-only", opt->name);
	/* While this is open, nobody can close the volume. */
	fd = mapping_open(opt->name, O_RDONLY);
	if (fcntl(mapping_open(active.tags.name, O_RDWR), F_OFD_SETLK, &lock))
		errx(STATUS_BUSY, "%s is being resized already", opt->name);
	active_find_running(&active, opt->name);	/* another resize may just have ended */

	load(&luks, &active, opt);
	old = active.crypt.size;
	growth.size = luks_wanted_size(&luks, opt->device_size);
	if (growth.size < old)
		die("%s has %" PRIu64 " bytes, and a volume cannot shrink", opt->name, old);
	refuse_if_grown(&luks, &active, fd);
	if (growth.size == old) {
		if (record->size < old)
			header_record_or_die(&luks, old, 0);
		warnx("%s has %" PRIu64 " bytes already", opt->name, old);
		if (!opt->device_size)
			warnx("that is all that its device has room for");
		return STATUS_OK;
	}

	start = find_start(&luks.vol, old, growth.size);
	if (start < growth.size) {
		if (record->size != start || record->filled <= start)
			header_record_or_die(&luks, start, start + active.sector_size);
		growth.uncommitted = fill_beyond(&luks, opt, start, growth.size);
		header_record_or_die(&luks, start, growth.size);
	}
	status = reload_tags(&active, &growth);
	if (status)
		return status;
	header_record_or_die(&luks, growth.size, 0);
	activate_resized(&luks, &active, growth.size);
	active_require_life(&active);
	luks_forget_key(&luks);
	return STATUS_OK;
}
