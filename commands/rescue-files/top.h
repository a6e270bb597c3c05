/* SPDX-License-Identifier: GPL-2.0-only */
/* Finding PATH, and making sure of a key for it before anything is written */
#ifndef GEMCRYPT_FILES_TOP_H
#define GEMCRYPT_FILES_TOP_H

#include "keyring.h"

struct top {
	ext2_ino_t number;
	char *path;		/* to free(); with one slash before each name */
};

/*
 * A directory that is not encrypted passes if the key opens any of the encrypted
 * ones below it, or if there are none. Failure is fatal.
 */
struct top top_find(const struct device *dev, struct keyring *keys, const char *path);

#endif /* GEMCRYPT_FILES_TOP_H */
