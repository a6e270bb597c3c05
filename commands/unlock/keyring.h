/* SPDX-License-Identifier: GPL-2.0-only */
/* Passphrases in the kernel's keyring. Where there is none, nothing is found or kept. */
#ifndef GEMCRYPT_UNLOCK_KEYRING_H
#define GEMCRYPT_UNLOCK_KEYRING_H

#include "util/secret.h"

#define MAX_KEYRING_SIZE	32767	/* the most that the kernel keeps in one key */

struct secret keyring_read(const char *name);
void keyring_lend(const char *name, const void *content, size_t size, unsigned int seconds);

#endif /* GEMCRYPT_UNLOCK_KEYRING_H */
