/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading and decrypting what a file or a symbolic link holds. Each call returns a problem. */
#ifndef GEMCRYPT_FILES_CONTENTS_H
#define GEMCRYPT_FILES_CONTENTS_H

#include "cipher.h"
#include "runs.h"

/* The most that is in memory at once: a multiple of every block size */
#define CHUNK_SIZE	(1 << 20)

/* These two leave *@bytes pointing at a buffer that the next call overwrites. */
const char *contents_read_whole(const uint8_t **bytes, const struct inode *inode,
				const struct cipher *cipher);
const char *contents_read_run(const uint8_t **bytes, const struct inode *inode,
			      const struct cipher *cipher, const struct run *run);

/* *@target is a string to free(). */
const char *contents_read_link(char **target, const struct inode *inode,
			       const struct cipher *cipher);

#endif /* GEMCRYPT_FILES_CONTENTS_H */
