/* SPDX-License-Identifier: GPL-2.0-only */
/* Passphrases and keys, read by the same rules as cryptsetup's */
#ifndef GEMCRYPT_UTIL_SECRET_H
#define GEMCRYPT_UTIL_SECRET_H

#include <libcryptsetup.h>

#include "util/base.h"

/* Held in memory from crypt_safe_alloc(), which crypt_safe_free() wipes */
struct secret {
	char *data;
	size_t size;
};

/* cryptsetup's --key-file, --keyfile-offset and --keyfile-size */
struct key_file {
	const char *path;
	uint64_t offset, size;
};

struct secret secret_new(size_t size);
struct secret secret_copy(const void *bytes, size_t size);
struct secret secret_from_file(const char *path, uint64_t offset, size_t size);
bool passphrase_is_typed(const struct key_file *file);
struct secret passphrase_read(const struct key_file *file, const char *question);
void passphrase_verify(const struct secret *first, const char *volume);
void random_fill(void *bytes, size_t size);

#endif /* GEMCRYPT_UTIL_SECRET_H */
