/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reading and writing any range of bytes, also with O_DIRECT. The commands open block
 * devices that way, because a mapping's writes go past the page cache of the device
 * under it, and leave that stale. read_at() and write_at() return 0 or an errno.
 */
#ifndef GEMCRYPT_UTIL_IO_H
#define GEMCRYPT_UTIL_IO_H

#include "util/base.h"

bool is_bad_sector(int error);
int read_at(int fd, void *buf, size_t len, uint64_t offset);
int write_at(int fd, const void *buf, size_t len, uint64_t offset);

#endif /* GEMCRYPT_UTIL_IO_H */
