// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include <blkid.h>

#include "device.h"
#include "report.h"
#include "disk/stack.h"
#include "util/io.h"

const char *problem_of(errcode_t error)
{
	if (error == ENXIO || error == EXT2_ET_SHORT_READ)
		return "the device has a bad sector there, or ends too soon";
	return error ? error_message(error) : NULL;
}

static void refuse_other_contents(const struct device *dev)
{
	blkid_probe probe = allocated(blkid_new_probe());
	const char *type;

	if (!blkid_probe_set_device(probe, dev->fd, 0, 0) && !blkid_do_safeprobe(probe) &&
	    !blkid_probe_lookup_value(probe, "TYPE", &type, NULL) && !starts_with(type, "ext"))
		die("%s holds %s, and only ext4 can be read", dev->path, type);
	blkid_free_probe(probe);
}

static void advise_repair(void)
{
	warnx("copy it to a file, run 'e2fsck -fy COPY', and read the copy");
}

void device_open(struct device *dev, const char *path)
{
	char descriptor[16];
	errcode_t error;
	struct stat st;

	/* A FIFO would keep a plain open() waiting. */
	*dev = (struct device){ .path = path, .fd = open(path, O_RDONLY | O_NONBLOCK) };
	if (dev->fd < 0 || fstat(dev->fd, &st))
		die_errno("cannot open %s", path);
	if (!S_ISREG(st.st_mode) && !S_ISBLK(st.st_mode))
		die("%s is neither a file nor a block device", path);
	/* A file system writes its files past the device's page cache, and leaves that stale. */
	if (S_ISBLK(st.st_mode))
		posix_fadvise(dev->fd, 0, 0, POSIX_FADV_DONTNEED);
	dev->write_mark = storage_write_mark(dev->fd);

	initialize_ext2_error_table();
	snprintf(descriptor, sizeof(descriptor), "%d", dup(dev->fd));
	error = read_at(dev->fd, dev->superblock, SUPERBLOCK_SIZE, SUPERBLOCK_OFFSET) ?:
		ext2fs_open(descriptor, EXT2_FLAG_64BITS, 0, 0, unixfd_io_manager, &dev->fs);
	if (!error)
		return;
	refuse_other_contents(dev);
	warnx("cannot read %s as ext4: %s", path, problem_of(error));
	if (error == EXT2_ET_UNSUPP_FEATURE)
		die("it needs a newer libext2fs");
	warnx("if it is the right device, its superblock may be damaged");
	advise_repair();
	exit(STATUS_FAILED);
}

/*
 * A kernel marks the superblock before it writes anything else, and clears the mark
 * last. Unlike a table of mounts, this sees through loop devices, namespaces and
 * virtual machines, and lets a read-only mount pass.
 */
bool device_is_settled(const struct device *dev)
{
	struct ext2_super_block *super = dev->fs->super;

	if (!ext2fs_has_feature_journal_needs_recovery(super) && super->s_state & EXT2_VALID_FS)
		return true;
	warnx("%s is mounted for writing, or was not unmounted cleanly", dev->path);
	warnx("if it is mounted, unmount it or remount it read-only; if not:");
	advise_repair();
	return false;
}

void device_close(struct device *dev)
{
	uint8_t now[SUPERBLOCK_SIZE];

	if (dev->fs->super->s_state & EXT2_ERROR_FS) {
		report_loss(dev->path, "it is marked as having errors, so files may be missing");
		advise_repair();
	}
	/* Without sysfs a block device has no write mark, but a mount still shows here. */
	if (read_at(dev->fd, now, sizeof(now), SUPERBLOCK_OFFSET))
		report_loss(dev->path, "it can no longer be read, and may have changed meanwhile");
	else if (memcmp(now, dev->superblock, sizeof(now)) ||
		 storage_write_mark(dev->fd) != dev->write_mark)
		report_loss(dev->path, "it was written to meanwhile, so do not trust the result");
	ext2fs_close_free(&dev->fs);
	close(dev->fd);
}
