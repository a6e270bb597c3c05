// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <linux/loop.h>
#include <mntent.h>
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

/* Find the files in sysfs with the numbers of a partition's disk, or of a device's members. */
static bool find_members(glob_t *members, dev_t dev)
{
	char path[PATH_MAX];
	bool is_partition = !access(sysfs_path(path, dev, "partition"), F_OK);

	return !glob(sysfs_path(path, dev, is_partition ? "../dev" : "slaves/*/dev"), 0, NULL,
		     members);
}

/* Whether @upper is @lower, or is stored in it through any number of layers */
bool storage_rests_on(const struct stat *upper, const struct stat *lower)
{
	struct stat up = see_through_loops(upper), low = see_through_loops(lower);
	bool found = false;
	glob_t below;
	dev_t dev;

	if (same(&up, &low))
		return true;
	if (!S_ISBLK(up.st_mode))
		return (S_ISREG(up.st_mode) || S_ISDIR(up.st_mode)) &&
		       device_rests_on(up.st_dev, &low);

	if (!find_members(&below, up.st_rdev))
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

static bool mappings_under_file(const char *path, const struct stat *st, name_fn visit);

/* See storage_mappings_under(). */
bool storage_mappings_under_device(dev_t dev, name_fn visit)
{
	const struct stat device = { .st_mode = S_IFBLK, .st_rdev = dev };
	char path[PATH_MAX], name[PATH_MAX];
	struct loop loop;
	bool whole = true;
	glob_t below;

	if (read_line(sysfs_path(path, dev, "dm/name"), name))
		visit(name);
	if (read_line(sysfs_path(path, dev, "loop/backing_file"), name))
		return loop_read(&loop, &device) && mappings_under_file(name, &loop.file, visit);
	if (!find_members(&below, dev))
		return true;
	for (size_t i = 0; i < below.gl_pathc; i++)
		whole &= read_number(below.gl_pathv[i], &dev) &&
			 storage_mappings_under_device(dev, visit);
	globfree(&below);
	return whole;
}

/* Find the innermost mount over an absolute path. Of two at one place, the later one counts. */
static struct mntent find_mount(const char *path)
{
	struct mntent found = { .mnt_fsname = "", .mnt_dir = "", .mnt_type = "", .mnt_opts = "" };
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	const struct mntent *each;

	while (mounts && (each = getmntent(mounts))) {
		if (strlen(each->mnt_dir) < strlen(found.mnt_dir) ||
		    (strcmp(each->mnt_dir, "/") &&
		     !starts_with(text("%s/", path), text("%s/", each->mnt_dir))))
			continue;
		found.mnt_fsname = text("%s", each->mnt_fsname);
		found.mnt_dir = text("%s", each->mnt_dir);
		found.mnt_type = text("%s", each->mnt_type);
		found.mnt_opts = text("%s", each->mnt_opts);
	}
	if (mounts)
		endmntent(mounts);
	return found;
}

static bool is_device(const char *path)
{
	struct stat st;

	return !stat(path, &st) && S_ISBLK(st.st_mode);
}

/* Visit what lies under each device whose UUID is the value of @source's @tag. */
static bool mappings_under_uuid(const char *source, const char *tag, name_fn visit)
{
	blkid_dev_iterate devices;
	blkid_cache cache;
	bool whole = true;
	blkid_dev device;
	char *uuid;

	if (blkid_get_cache(&cache, "/dev/null"))
		return false;
	uuid = blkid_get_tag_value(cache, tag, source);
	if (uuid) {
		whole = !blkid_probe_all(cache);
		devices = allocated(blkid_dev_iterate_begin(cache));
		blkid_dev_set_search(devices, "UUID", uuid);
		while (!blkid_dev_next(devices, &device))
			whole &= storage_mappings_under(blkid_dev_devname(device), visit);
		blkid_dev_iterate_end(devices);
	}
	free(uuid);
	blkid_put_cache(cache);
	return whole;
}

/*
 * A file system may lie on more devices than the one that it was mounted from. Btrfs and its
 * like span those that share a UUID, and ext4 and XFS may keep their journals elsewhere.
 */
static bool mappings_under_mount(const struct mntent *mount, name_fn visit)
{
	bool whole = storage_mappings_under(mount->mnt_fsname, visit);
	char *options = mount->mnt_opts, *option;

	whole &= mappings_under_uuid(mount->mnt_fsname, "UUID", visit);
	whole &= mappings_under_uuid(mount->mnt_fsname, "EXT_JOURNAL", visit);
	while ((option = strsep(&options, ",")))
		if (starts_with(option, "logdev=") || starts_with(option, "rtdev="))
			whole &= is_device(strchr(option, '=') + 1) &&
				 storage_mappings_under(strchr(option, '=') + 1, visit);
	return whole;
}

static bool mappings_under_file(const char *path, const struct stat *st, name_fn visit)
{
	char resolved[PATH_MAX], attribute[PATH_MAX];
	struct mntent mount;
	bool whole = true;
	bool on_device;

	if (S_ISBLK(st->st_mode))
		return storage_mappings_under_device(st->st_rdev, visit);
	mount = find_mount(realpath(path, resolved) ?: path);
	on_device = !access(sysfs_path(attribute, st->st_dev, "dev"), F_OK);
	if (on_device)
		whole = storage_mappings_under_device(st->st_dev, visit);
	if (is_device(mount.mnt_fsname))
		return mappings_under_mount(&mount, visit) && whole;
	return on_device ? whole : !strcmp(mount.mnt_type, "tmpfs");
}

/*
 * Visit the name of each mapping that holds a file or a device, or is that device, at least once.
 * Return false if there may be more, as under ZFS or an overlay, which name no device.
 */
bool storage_mappings_under(const char *path, name_fn visit)
{
	struct stat st;

	return !stat(path, &st) && mappings_under_file(path, &st, visit);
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

static struct devices find_devices(bool (*wanted)(dev_t dev, const char *), const char *argument)
{
	struct devices found = {};
	glob_t paths;
	dev_t dev;

	if (glob("/sys/class/block/*/dev", 0, NULL, &paths))
		return found;
	for (size_t i = 0; i < paths.gl_pathc; i++) {
		if (!read_number(paths.gl_pathv[i], &dev) || !wanted(dev, argument))
			continue;
		found.numbers = array_grow(found.numbers, found.count, sizeof(dev));
		found.numbers[found.count++] = dev;
	}
	globfree(&paths);
	return found;
}

static bool has_uuid(dev_t dev, const char *prefix)
{
	char path[PATH_MAX], uuid[PATH_MAX];

	return read_line(sysfs_path(path, dev, "dm/uuid"), uuid) && starts_with(uuid, prefix);
}

/* Those whose UUIDs start with @prefix. This needs no root, and does not load device-mapper. */
struct devices storage_find_mappings(const char *prefix)
{
	return find_devices(has_uuid, prefix);
}

/* Reading such a device waits until it is resumed. */
bool storage_is_suspended(dev_t dev)
{
	char path[PATH_MAX], line[PATH_MAX];

	return read_line(sysfs_path(path, dev, "dm/suspended"), line) && !strcmp(line, "1");
}

static bool is_on_top(dev_t dev, const char *unused)
{
	char path[PATH_MAX], line[PATH_MAX];
	glob_t holders;

	if (!glob(sysfs_path(path, dev, "holders/*"), 0, NULL, &holders)) {
		globfree(&holders);
		return false;
	}
	return read_line(sysfs_path(path, dev, "size"), line) && strcmp(line, "0") &&
	       !storage_is_suspended(dev);
}

/* The block devices that no other is built on, but for those that are empty or suspended */
struct devices storage_find_top_devices(void)
{
	return find_devices(is_on_top, NULL);
}
