/* SPDX-License-Identifier: GPL-2.0-only */
/* fscrypt's policies as an inode stores them, and which of them can be read */
#ifndef GEMCRYPT_FILES_POLICY_H
#define GEMCRYPT_FILES_POLICY_H

#include "util/base.h"

#define IDENTIFIER_SIZE	16
#define NONCE_SIZE	16

enum mode {
	MODE_XTS = 1,
	MODE_CTS = 4,
	MODE_HCTR2 = 10,
	MODE_KOHINOOR = 112,
	MODE_DARYAINOOR = 113,
};

#define POLICY_PADDING		0x03
#define POLICY_DIRECT_KEY	0x04
#define POLICY_IV_INO_LBLK_64	0x08
#define POLICY_IV_INO_LBLK_32	0x10

/* Version 1 shares the first four fields, and has zeros for the rest here. */
struct policy {
	uint8_t version, contents, names, flags;
	uint8_t log2_unit;			/* 0 for the file system's block */
	uint8_t reserved[3];
	uint8_t identifier[IDENTIFIER_SIZE];	/* of the master key */
};

struct context {
	struct policy policy;
	uint8_t nonce[NONCE_SIZE];
};

/* The identifier in hex, which is also the fscrypt tool's name for the policy */
struct policy_name {
	char hex[2 * IDENTIFIER_SIZE + 1];
};

bool context_parse(struct context *context, const void *stored, size_t size);

/* Return why files under @policy cannot be decrypted, or NULL. */
const char *policy_problem(const struct policy *policy, unsigned int block_size);

struct policy_name policy_name(const struct policy *policy);

/* Describe it on standard output, in one line. */
void policy_print(const struct policy *policy);

/* libgemcrypt's name for @mode, or NULL if it is not one of ours */
const char *mode_algorithm(enum mode mode);

#endif /* GEMCRYPT_FILES_POLICY_H */
