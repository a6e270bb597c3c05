/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An authenticated volume with its header, its device and its key, as gemcrypt-volume works on
 * it, and the checks that its actions share. A check that fails prints a message and exits.
 */
#ifndef GEMCRYPT_DISK_LUKS_H
#define GEMCRYPT_DISK_LUKS_H

#include "disk/device.h"
#include "disk/header.h"
#include "disk/size.h"

struct luks {
	struct header header;
	struct device dev;
	struct secret key;
	struct volume vol;
	struct segment *seg;	/* its only one */
};

void luks_start(struct luks *luks);
void luks_load_even_half_done(struct luks *luks, const char *path);
void luks_load(struct luks *luks, const char *path);
void luks_set_key(struct luks *luks, struct secret key);
void luks_require_finished(const struct luks *luks, enum status otherwise);
void luks_require_superblock(const struct luks *luks);
void luks_require_journal(const struct luks *luks);
void luks_require_key_to_fit(const struct luks *luks, uint64_t size);
struct size luks_find_size(const struct luks *luks, bool thorough);
void luks_require_room(const struct luks *luks, uint64_t size);
uint64_t luks_wanted_size(const struct luks *luks, uint64_t asked);
void luks_forget_key(struct luks *luks);

#endif /* GEMCRYPT_DISK_LUKS_H */
