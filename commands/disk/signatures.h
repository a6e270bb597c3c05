/* SPDX-License-Identifier: GPL-2.0-only */
/* The marks by which libblkid knows what a device holds */
#ifndef GEMCRYPT_DISK_SIGNATURES_H
#define GEMCRYPT_DISK_SIGNATURES_H

#include "util/base.h"

struct luks_signature {
	const char *type, *uuid, *label;
	bool unreadable;	/* a read failed, so there may be one after all */
};

void signatures_list(const char *path, int fd);
void signatures_erase(const char *path, int fd);
bool signatures_find_luks(const char *path, struct luks_signature *found);

#endif /* GEMCRYPT_DISK_SIGNATURES_H */
