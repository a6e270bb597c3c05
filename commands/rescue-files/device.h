/* SPDX-License-Identifier: GPL-2.0-only */
/* DEVICE: opening its file system to read, and telling whether what it holds is current */
#ifndef GEMCRYPT_FILES_DEVICE_H
#define GEMCRYPT_FILES_DEVICE_H

#include <sys/types.h>

#include <ext2fs/ext2fs.h>

#include "util/base.h"

struct device {
	const char *path;
	int fd;
	ext2_filsys fs;

	/* From before anything else was read */
	uint64_t write_mark;
	uint8_t superblock[SUPERBLOCK_SIZE];
};

void device_open(struct device *dev, const char *path);

/* Whether nothing waits in a journal or in a kernel's memory. If not, this says what to do. */
bool device_is_settled(const struct device *dev);

/* This reports a loss if the device has changed since it was opened, or is marked as damaged. */
void device_close(struct device *dev);

/* The problem that an errno or a code of libext2fs stands for; NULL for 0 */
const char *problem_of(errcode_t error);

#endif /* GEMCRYPT_FILES_DEVICE_H */
