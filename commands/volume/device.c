// SPDX-License-Identifier: GPL-2.0-only
/* The block device or image file under a volume */

#include <blkid.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <linux/fs.h>
#include <linux/loop.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "volume.h"

bool same_file(const char *a, const char *b)
{
	struct stat x, y;

	if (!a || !b || stat(a, &x) || stat(b, &y))
		return false;
	if (S_ISBLK(x.st_mode) && S_ISBLK(y.st_mode))
		return x.st_rdev == y.st_rdev;
	return x.st_dev == y.st_dev && x.st_ino == y.st_ino;
}

/* O_EXCL does not see through a loop device to what lies under it. */
static void refuse_if_looped(const char *path)
{
	char line[PATH_MAX];
	glob_t loops;

	if (glob("/sys/block/loop*/loop/backing_file", 0, NULL, &loops))
		return;
	for (size_t i = 0; i < loops.gl_pathc; i++) {
		FILE *file = fopen(loops.gl_pathv[i], "re");

		if (!file)
			continue;
		if (fgets(line, sizeof(line), file) && same_file(path, strtok(line, "\n")))
			errx(STATUS_BUSY, "%s is in use by a loop device", path);
		fclose(file);
	}
	globfree(&loops);
}

/* Return a loop device over @file, which goes away with its last user. */
static int loop_attach(int file, const char *path)
{
	struct loop_config config = { .fd = file, .info.lo_flags = LO_FLAGS_AUTOCLEAR };
	int control = open("/dev/loop-control", O_RDWR | O_CLOEXEC);

	while (control >= 0) {
		int index = ioctl(control, LOOP_CTL_GET_FREE);
		int loop = index < 0 ? -1 : open(text("/dev/loop%d", index), O_RDWR | O_CLOEXEC);

		if (loop >= 0 && !ioctl(loop, LOOP_CONFIGURE, &config)) {
			close(control);
			close(file);
			return loop;
		}
		/* Another program may have taken the free one first. */
		if (errno != EBUSY)
			break;
		close(loop);
	}
	die_errno("cannot set up a loop device for %s", path);
}

static void measure(struct device *dev)
{
	struct stat st;
	int readonly;

	if (fstat(dev->fd, &st) || ioctl(dev->fd, BLKGETSIZE64, &dev->size) ||
	    ioctl(dev->fd, BLKSSZGET, &dev->block_size) || ioctl(dev->fd, BLKROGET, &readonly))
		die_errno("%s", dev->path);
	dev->number = st.st_rdev;
	dev->readonly |= readonly;
}

/* Open @path, and keep others from mounting or mapping it. Exit if they have already. */
void device_claim(struct device *dev, const char *path)
{
	struct stat st;

	if (stat(path, &st))
		err(STATUS_WRONG_DEVICE, "%s", path);
	if (!S_ISBLK(st.st_mode) && !S_ISREG(st.st_mode))
		errx(STATUS_WRONG_DEVICE, "%s is neither a block device nor a file", path);
	refuse_if_looped(path);

	dev->path = path;
	dev->fd = open(path, O_RDWR | O_CLOEXEC);
	dev->readonly = dev->fd < 0 && errno == EROFS;
	if (dev->readonly)
		dev->fd = open(path, O_RDONLY | O_CLOEXEC);
	if (dev->fd < 0)
		err(STATUS_WRONG_DEVICE, "%s", path);
	if (S_ISREG(st.st_mode))
		dev->fd = loop_attach(dev->fd, path);

	dev->claim = open(text("/proc/self/fd/%d", dev->fd), O_RDONLY | O_EXCL | O_CLOEXEC);
	if (dev->claim < 0 && errno == EBUSY)
		errx(STATUS_BUSY, "%s is in use", path);
	if (dev->claim < 0)
		die_errno("%s", path);
	measure(dev);
}

/* Let device-mapper claim the device. */
void device_release(struct device *dev)
{
	close(dev->claim);
}

/* Make a device of zeros that lasts until @dev->fd is closed. Nobody claims it. */
void device_in_memory(struct device *dev, uint64_t size)
{
	int file = memfd_create("trial", MFD_CLOEXEC);

	*dev = (struct device){ .path = "a trial in memory" };
	if (file < 0 || ftruncate(file, size))
		die_errno("%s", dev->path);
	dev->fd = loop_attach(file, dev->path);
	measure(dev);
}

static blkid_probe probe_new(const char *path, int fd)
{
	blkid_probe probe = blkid_new_probe();

	if (!probe || blkid_probe_set_device(probe, fd, 0, 0))
		die("cannot examine %s", path);
	blkid_probe_set_superblocks_flags(probe, BLKID_SUBLKS_TYPE | BLKID_SUBLKS_LABEL |
					  BLKID_SUBLKS_MAGIC | BLKID_SUBLKS_BADCSUM);
	blkid_probe_enable_partitions(probe, 1);
	blkid_probe_set_partitions_flags(probe, BLKID_PARTS_MAGIC);
	return probe;
}

/* Tell the user of each file system, partition table and so on. */
void signatures_list(const char *path, int fd)
{
	blkid_probe probe = probe_new(path, fd);
	const char *type, *label;

	while (!blkid_do_probe(probe)) {
		if (!blkid_probe_lookup_value(probe, "PTTYPE", &type, NULL))
			warnx("%s holds a %s partition table", path, type);
		else if (blkid_probe_lookup_value(probe, "TYPE", &type, NULL))
			continue;
		else if (blkid_probe_lookup_value(probe, "LABEL", &label, NULL))
			warnx("%s holds %s", path, type);
		else
			warnx("%s holds %s, labelled '%s'", path, type, label);
	}
	blkid_free_probe(probe);
}

/* Some lie where a volume never writes, and would have the device taken for what it was. */
void signatures_erase(const char *path, int fd)
{
	blkid_probe probe = probe_new(path, fd);

	while (!blkid_do_probe(probe))
		if (blkid_do_wipe(probe, 0))
			die_errno("cannot erase %s", path);
	blkid_free_probe(probe);
}
