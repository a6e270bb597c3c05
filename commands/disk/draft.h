/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A draft is a LUKS2 header in a file in memory. libcryptsetup can add keyslots to it, and we
 * can give it JSON that the library has no call for. Only a finished draft goes to the disk.
 */
#ifndef GEMCRYPT_DISK_DRAFT_H
#define GEMCRYPT_DISK_DRAFT_H

#include "disk/device.h"
#include "disk/header.h"

int draft_from(const struct header *header, const struct device *dev);
void draft_load(struct header *header, int fd);
void draft_set_json(int fd, json_object *json);
void draft_write(int fd, const struct device *dev, uint64_t at, uint64_t size);
uint64_t draft_metadata_size(int fd);
void draft_publish(int fd, const struct device *dev);

#endif /* GEMCRYPT_DISK_DRAFT_H */
