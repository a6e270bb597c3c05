/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One inode's key and IVs. A regular file's cipher is for its contents, a
 * directory's for the names in it, and a symbolic link's for its target.
 */
#ifndef GEMCRYPT_FILES_CIPHER_H
#define GEMCRYPT_FILES_CIPHER_H

#include <gemcrypt.h>

#include "derive.h"
#include "inode.h"

/* All zeros stands for an inode that is not encrypted. */
struct cipher {
	enum mode mode;			/* MODE_HCTR2 has no key, and cannot decrypt */
	struct gemcrypt_key *gem;
	EVP_CIPHER_CTX *xts;
	size_t unit_size;

	/* An IV is (@first + the unit's index) & @mask, and then @nonce. */
	uint64_t first, mask;
	uint8_t nonce[NONCE_SIZE];
};

/* The inode's policy must have passed policy_problem(). */
void cipher_open(struct cipher *cipher, const struct inode *inode, const struct secret *master);
void cipher_close(struct cipher *cipher);

/* Decrypt, in place, whole blocks that lie @start bytes into their file. */
void cipher_decrypt_blocks(const struct cipher *cipher, uint8_t *blocks, size_t size,
			   uint64_t start);

/* Decrypt a name or a link's target in place. Return false if it is too short to be one. */
bool cipher_decrypt_name(const struct cipher *cipher, void *name, size_t size);

#endif /* GEMCRYPT_FILES_CIPHER_H */
