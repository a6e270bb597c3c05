/* SPDX-License-Identifier: GPL-2.0-only */
/* From the key options, or a prompt, to each policy's master key */
#ifndef GEMCRYPT_FILES_KEYRING_H
#define GEMCRYPT_FILES_KEYRING_H

#include "cipher.h"
#include "metadata.h"
#include "options.h"
#include "protector.h"

struct keyring {
	const struct options *opt;
	struct metadata *meta;
	struct secret given;		/* read once, when it is first needed */
	struct known_key *known;	/* each identifier is tried once */
};

/*
 * Set up @cipher for @inode, encrypted or not, with a key that matches its policy's
 * identifier. Or return a problem; *@wrong then tells whether the user's key is to blame.
 */
const char *keyring_unlock(struct keyring *ring, struct cipher *cipher, const struct inode *inode,
			   bool *wrong);

void keyring_release(struct keyring *ring);

#endif /* GEMCRYPT_FILES_KEYRING_H */
