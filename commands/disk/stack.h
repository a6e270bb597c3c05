/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The stack of block devices. A name says little: a partition lies on a disk, a
 * mapping on its members, a loop device on a file, and a file on its file system's
 * device. sysfs has all of these.
 */
#ifndef GEMCRYPT_DISK_STACK_H
#define GEMCRYPT_DISK_STACK_H

#include "util/base.h"

typedef void (*name_fn)(const char *name);

bool same_file(const char *a, const char *b);
bool storage_rests_on(const struct stat *upper, const struct stat *lower);
bool storage_overlaps(const struct stat *a, const struct stat *b);
bool storage_mappings_under(const char *path, name_fn visit);
bool storage_mappings_under_device(dev_t dev, name_fn visit);
bool storage_is_looped(const struct stat *st);
uint64_t storage_write_mark(int fd);

struct devices {
	dev_t *numbers;
	size_t count;
};

bool storage_is_suspended(dev_t dev);
struct devices storage_find_mappings(const char *prefix);
struct devices storage_find_top_devices(void);

#endif /* GEMCRYPT_DISK_STACK_H */
