/* SPDX-License-Identifier: GPL-2.0-only */
/* The block device or image file under a volume. Errors are fatal. */
#ifndef GEMCRYPT_DISK_DEVICE_H
#define GEMCRYPT_DISK_DEVICE_H

#include "util/base.h"

struct device {
	const char *path;
	dev_t number;		/* for a file 0, and later that of its loop device */
	uint64_t size;
	unsigned int block_size;
	bool readonly;
	int fd;			/* for direct I/O, if it is a block device */
	int claim;		/* a block device, opened with O_EXCL */
};

void device_open(struct device *dev, const char *path, bool to_write);
void device_claim(struct device *dev, const char *path, bool to_write);
void device_release(struct device *dev);
void device_hand_over(struct device *dev);
void file_create(struct device *dev, const char *path);
void device_check_write(const struct device *dev, int error);
void device_write(const struct device *dev, const void *data, size_t size, uint64_t at);
void device_rewrite(const struct device *dev, uint64_t size, uint64_t at);
void device_sync(const struct device *dev);
char *device_path(dev_t number);

#endif /* GEMCRYPT_DISK_DEVICE_H */
