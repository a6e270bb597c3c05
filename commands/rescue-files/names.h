/* SPDX-License-Identifier: GPL-2.0-only */
/* From a stored name, or a link's stored target, to the string that the archive gets */
#ifndef GEMCRYPT_FILES_NAMES_H
#define GEMCRYPT_FILES_NAMES_H

#include "cipher.h"

/*
 * Return a string to free(), or NULL if @stored is damaged. Under HCTR2 this is the
 * name that a locked directory shows, which starts with the two words of @hash.
 */
char *name_decode(const struct cipher *cipher, const void *stored, size_t size,
		  const uint32_t hash[2]);

#endif /* GEMCRYPT_FILES_NAMES_H */
