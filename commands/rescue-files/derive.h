/* SPDX-License-Identifier: GPL-2.0-only */
/* Keys that come from other keys: HKDF, and what the kernel derives with it */
#ifndef GEMCRYPT_FILES_DERIVE_H
#define GEMCRYPT_FILES_DERIVE_H

#include <openssl/evp.h>

#include "util/secret.h"

#define MIN_MASTER_KEY_SIZE	16
#define MAX_MASTER_KEY_SIZE	64

/* The kernel's numbers, which keep its uses of a master key apart */
enum purpose {
	FOR_IDENTIFIER = 1,
	FOR_FILE = 2,
	FOR_DIRECT_KEY = 3,
	FOR_IV_INO_LBLK_64 = 4,
	FOR_IV_INO_LBLK_32 = 6,
	FOR_INODE_HASH = 7,
};

/* Exit unless @succeeded, for the calls of OpenSSL that no input can make fail. */
void openssl_check(bool succeeded);

/* With no salt */
void hkdf(void *out, size_t size, const EVP_MD *hash, const struct secret *key, const void *info,
	  size_t info_size);

/* @detail has at most 17 bytes. */
void derive(void *out, size_t size, const struct secret *master, enum purpose purpose,
	    const void *detail, size_t detail_size);

#endif /* GEMCRYPT_FILES_DERIVE_H */
