// SPDX-License-Identifier: GPL-2.0-only
/*
 * Whether writing to one file or device could change another. A name says
 * little: a partition lies on a disk, a mapping on its members, a loop device
 * on a file, and a file on its file system's device. sysfs has all of these.
 */

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "rescue.h"

static bool read_line(const char *path, char line[PATH_MAX])
{
	FILE *file = fopen(path, "r");
	bool ok = file && fgets(line, PATH_MAX, file);

	if (file)
		fclose(file);
	if (ok)
		line[strcspn(line, "\n")] = '\0';
	return ok;
}

static void sysfs_path(char path[PATH_MAX], dev_t dev, const char *attribute)
{
	snprintf(path, PATH_MAX, "/sys/dev/block/%u:%u/%s", major(dev), minor(dev), attribute);
}

/* Replace a loop device with the file behind it. */
static struct stat see_through_loop(const struct stat *st)
{
	char path[PATH_MAX], name[PATH_MAX];
	struct stat backing;

	sysfs_path(path, st->st_rdev, "loop/backing_file");
	if (S_ISBLK(st->st_mode) && read_line(path, name) && !stat(name, &backing))
		return see_through_loop(&backing);
	return *st;
}

static bool device_rests_on(dev_t dev, const struct stat *lower)
{
	struct stat device = { .st_mode = S_IFBLK, .st_rdev = dev };

	return storage_rests_on(&device, lower);
}

/* Whether @upper is @lower, or is stored in it through any number of layers */
bool storage_rests_on(const struct stat *upper, const struct stat *lower)
{
	struct stat up = see_through_loop(upper), low = see_through_loop(lower);
	char path[PATH_MAX], line[PATH_MAX];
	unsigned int maj, min;
	bool found = false;
	glob_t below;

	if (!S_ISBLK(up.st_mode)) {
		if (up.st_dev == low.st_dev && up.st_ino == low.st_ino)
			return true;
		return (S_ISREG(up.st_mode) || S_ISDIR(up.st_mode)) &&
		       device_rests_on(up.st_dev, &low);
	}
	if (S_ISBLK(low.st_mode) && up.st_rdev == low.st_rdev)
		return true;

	sysfs_path(path, up.st_rdev, "partition");
	sysfs_path(path, up.st_rdev, access(path, F_OK) ? "slaves/*/dev" : "../dev");
	if (glob(path, 0, NULL, &below))
		return false;
	for (size_t i = 0; i < below.gl_pathc && !found; i++)
		found = read_line(below.gl_pathv[i], line) &&
			sscanf(line, "%u:%u", &maj, &min) == 2 &&
			device_rests_on(makedev(maj, min), &low);
	globfree(&below);
	return found;
}

bool storage_overlaps(const struct stat *a, const struct stat *b)
{
	return storage_rests_on(a, b) || storage_rests_on(b, a);
}
