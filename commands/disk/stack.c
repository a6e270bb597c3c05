// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <linux/loop.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <blkid.h>

#include "disk/stack.h"

/* The bytes that a loop device shows of a file or of another device */
struct loop {
	struct stat file;
	uint64_t start, end;
};

static bool read_line(const char *path, char line[PATH_MAX])
{
	FILE *file = fopen(path, "re");
	bool ok = file && fgets(line, PATH_MAX, file);

	if (file)
		fclose(file);
	if (ok)
		line[strcspn(line, "\n")] = '\0';
	return ok;
}

static bool read_number(const char *path, dev_t *dev)
{
	unsigned int maj, min;
	char line[PATH_MAX];

	if (!read_line(path, line) || sscanf(line, "%u:%u", &maj, &min) != 2)
		return false;
	*dev = makedev(maj, min);
	return true;
}

static char *sysfs_path(char path[PATH_MAX], dev_t dev, const char *attribute)
{
	snprintf(path, PATH_MAX, "/sys/dev/block/%u:%u/%s", major(dev), minor(dev), attribute);
	return path;
}

static int open_device(dev_t dev, int flags)
{
	char *path = blkid_devno_to_devname(dev);
	int fd = open(path ?: "", O_RDONLY | O_CLOEXEC | flags);

	free(path);
	return fd;
}

/* sysfs has only the file's name, which may be gone. The device knows its inode. */
static bool loop_read(struct loop *loop, const struct stat *st)
{
	char path[PATH_MAX], name[PATH_MAX];
	struct loop_info64 info;
	bool known;
	int fd;

	if (!S_ISBLK(st->st_mode) ||
	    !read_line(sysfs_path(path, st->st_rdev, "loop/backing_file"), name))
		return false;
	*loop = (struct loop){ .end = UINT64_MAX };
	fd = open_device(st->st_rdev, 0);
	known = fd >= 0 && !ioctl(fd, LOOP_GET_STATUS64, &info);
	close(fd);
	if (!stat(name, &loop->file) && !known)
		return true;
	if (!known)
		return false;
	loop->file.st_mode = info.lo_rdevice ? S_IFBLK : S_IFREG;
	loop->file.st_dev = info.lo_device;
	loop->file.st_ino = info.lo_inode;
	loop->file.st_rdev = info.lo_rdevice;
	loop->start = info.lo_offset;
	if (info.lo_sizelimit)
		loop->end = loop->start + info.lo_sizelimit;
	return true;
}

static struct stat see_through_loops(const struct stat *st)
{
	struct loop loop;

	return loop_read(&loop, st) ? see_through_loops(&loop.file) : *st;
}

static bool same(const struct stat *a, const struct stat *b)
{
	if (S_ISBLK(a->st_mode) || S_ISBLK(b->st_mode))
		return S_ISBLK(a->st_mode) && S_ISBLK(b->st_mode) && a->st_rdev == b->st_rdev;
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Either path may be NULL. */
bool same_file(const char *a, const char *b)
{
	struct stat x, y;

	if (!a || !b || stat(a, &x) || stat(b, &y))
		return false;
	return same(&x, &y);
}

static bool device_rests_on(dev_t dev, const struct stat *lower)
{
	struct stat device = { .st_mode = S_IFBLK, .st_rdev = dev };

	return storage_rests_on(&device, lower);
}

/* Whether @upper is @lower, or is stored in it through any number of layers */
bool storage_rests_on(const struct stat *upper, const struct stat *lower)
{
	struct stat up = see_through_loops(upper), low = see_through_loops(lower);
	char path[PATH_MAX];
	bool found = false;
	glob_t below;
	dev_t dev;

	if (same(&up, &low))
		return true;
	if (!S_ISBLK(up.st_mode))
		return (S_ISREG(up.st_mode) || S_ISDIR(up.st_mode)) &&
		       device_rests_on(up.st_dev, &low);

	sysfs_path(path, up.st_rdev, "partition");
	sysfs_path(path, up.st_rdev, access(path, F_OK) ? "slaves/*/dev" : "../dev");
	if (glob(path, 0, NULL, &below))
		return false;
	for (size_t i = 0; i < below.gl_pathc && !found; i++)
		found = read_number(below.gl_pathv[i], &dev) && device_rests_on(dev, &low);
	globfree(&below);
	return found;
}

bool storage_overlaps(const struct stat *a, const struct stat *b)
{
	return storage_rests_on(a, b) || storage_rests_on(b, a);
}

static bool is_claimed(dev_t dev)
{
	int fd = open_device(dev, O_EXCL);

	if (fd < 0)
		return errno == EBUSY;
	close(fd);
	return false;
}

/*
 * Whether someone could reach the bytes of @st by way of a loop device, which O_EXCL
 * does not see through: one lies on it, or it is one, and its file is in use already.
 */
bool storage_is_looped(const struct stat *st)
{
	struct stat device = { .st_mode = S_IFBLK };
	struct loop own, other;
	bool is_loop = loop_read(&own, st);
	bool found = is_loop && S_ISBLK(own.file.st_mode) && !own.start &&
		     is_claimed(own.file.st_rdev);
	glob_t loops;

	if (glob("/sys/block/loop*/dev", 0, NULL, &loops))
		return found;
	for (size_t i = 0; i < loops.gl_pathc && !found; i++) {
		if (!read_number(loops.gl_pathv[i], &device.st_rdev) || same(&device, st) ||
		    !loop_read(&other, &device))
			continue;
		if (is_loop && same(&other.file, &own.file))
			found = other.start < own.end && own.start < other.end &&
				is_claimed(device.st_rdev);
		else
			found = is_loop ? same(&other.file, st) : storage_rests_on(&other.file, st);
	}
	globfree(&loops);
	return found;
}

static uint64_t write_mark(const struct stat *st)
{
	uint64_t written = 0, discarded = 0;
	char path[PATH_MAX], line[PATH_MAX];
	struct loop loop;

	if (!S_ISBLK(st->st_mode))
		return st->st_mtim.tv_sec * 1000000000ULL + st->st_mtim.tv_nsec;
	/* Both count sectors, so a flush is no write. */
	if (!read_line(sysfs_path(path, st->st_rdev, "stat"), line) ||
	    sscanf(line, "%*s %*s %*s %*s %*s %*s %" SCNu64 " %*s %*s %*s %*s %*s %*s %" SCNu64,
		   &written, &discarded) < 1)
		return 0;
	return written + discarded + (loop_read(&loop, st) ? write_mark(&loop.file) : 0);
}

/* A number that changes whenever the file or device is written to */
uint64_t storage_write_mark(int fd)
{
	struct stat st;

	return fstat(fd, &st) ? 0 : write_mark(&st);
}

/*
 * Return the next device-mapper device, counting by minor number from *@from, whose UUID starts
 * with @prefix, or 0. This needs no root, and does not load device-mapper.
 */
dev_t storage_next_mapping(const char *prefix, unsigned int *from)
{
	char path[PATH_MAX], uuid[PATH_MAX];
	dev_t found = 0, dev;
	glob_t paths;

	if (glob("/sys/block/dm-*/dev", 0, NULL, &paths))
		return 0;
	for (size_t i = 0; i < paths.gl_pathc; i++)
		if (read_number(paths.gl_pathv[i], &dev) && minor(dev) >= *from &&
		    (!found || minor(dev) < minor(found)) &&
		    read_line(sysfs_path(path, dev, "dm/uuid"), uuid) && starts_with(uuid, prefix))
			found = dev;
	globfree(&paths);
	*from = minor(found) + 1;
	return found;
}
