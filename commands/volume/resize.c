// SPDX-License-Identifier: GPL-2.0-only
/*
 * gemcrypt-volume resize. The order of its steps keeps the volume whole, at one size or
 * the other, wherever the power is cut:
 *
 * 1. Record the old size, and that a resize has begun.
 * 2. Write the new sectors, out of the kernel's sight.
 * 3. Move the end mark, and lengthen dm-integrity's table. The volume has now grown.
 * 4. Record the new size.
 * 5. Lengthen the volume's own table.
 */

#include <errno.h>
#include <fcntl.h>
#include <linux/loop.h>
#include <linux/major.h>
#include <sys/ioctl.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "volume.h"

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
	if (!starts_with(active->crypt.uuid, tables_uuid(luks->uuid, "LUKS2", "")))
		errx(STATUS_WRONG_DEVICE, "%s is not the header of %s", luks->header, opt->name);
	if (luks->unfinished)
		errx(STATUS_WRONG_DEVICE,
		     "the formatting of %s was cut short: close it, and run gemcrypt-volume format --resume",
		     opt->name);
	luks_unlock(luks, opt);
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
 * Return where the new sectors start. That is past the @old size if an earlier resize was
 * killed after step 3. The header's record is no guide, as it may be a larger copy's.
 */
static uint64_t find_start(const struct volume *vol, uint64_t old, uint64_t new)
{
	enum verdict beyond = SECTOR_FAILS;
	enum verdict first = volume_check(vol, old);
	uint64_t start = old;

	/* With new sectors beyond it, that place alone would tell the volume's size. */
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
	struct growth growth = { .luks = &luks };
	const struct size_record *record = &luks.vol.record;
	struct active active;
	uint64_t old, start;
	enum status status;
	int fd;

	active_require(&active, opt->name);
	if (active.crypt.readonly)
		errx(STATUS_WRONG_DEVICE, "%s is open read-only", opt->name);
	/* While this is open, nobody can close the volume. */
	fd = mapping_open(opt->name, O_RDONLY);
	if (fcntl(mapping_open(active.tags.name, O_RDWR), F_OFD_SETLK, &lock))
		errx(STATUS_BUSY, "%s is being resized already", opt->name);
	active_require(&active, opt->name);	/* another resize may just have ended */

	load(&luks, &active, opt);
	old = active.crypt.size;
	growth.size = luks_wanted_size(&luks, opt);
	if (growth.size < old)
		die("%s has %" PRIu64 " bytes, and a volume cannot shrink", opt->name, old);
	refuse_if_grown(&luks, &active, fd);
	if (growth.size == old) {
		if (record->size < old)
			header_record_or_die(&luks, old, 0);
		warnx("%s has %" PRIu64 " bytes already%s", opt->name, old,
		      opt->device_size ? "" : ", which is all that its device has room for");
		return STATUS_OK;
	}

	start = find_start(&luks.vol, old, growth.size);
	if (start < growth.size) {
		if (record->size != start || record->filled <= start)
			header_record_or_die(&luks, start, start + active.sector_size);
		fill_beyond(&luks, opt, start, growth.size);
		header_record_or_die(&luks, start, growth.size);
		growth.uncommitted = true;
	}
	status = reload_tags(&active, &growth);
	if (status)
		return status;
	header_record_or_die(&luks, growth.size, 0);
	tables_resize(&luks, &active, growth.size);
	active_require_life(&active);
	luks_forget_key(&luks);
	return STATUS_OK;
}
