/* SPDX-License-Identifier: GPL-2.0-only */
/* What the modes share for making and disposing of keys. */
#ifndef _GEMCRYPT_DERIVE_H
#define _GEMCRYPT_DERIVE_H

#include <gemcrypt/backend.h>

/* The mask that leaves a back end's result as it is. */
extern const u8 gemcrypt_zeros[GEM_BLOCK_SIZE];

/*
 * memzero_explicit() for a constant size, in pieces that are short enough to be
 * plain stores.  A string instruction takes longer to start than these to finish.
 */
static __always_inline void gemcrypt_wipe(void *p, size_t size)
{
	size_t i;

	for (i = 0; i + 32 <= size; i += 32)
		memzero_explicit(p + i, 32);
	memzero_explicit(p + size - size % 32, size % 32);
}

int gemcrypt_derive(enum gemcrypt_impl impl, struct crypto_cipher *aes,
		    const u8 *raw, unsigned int raw_len, u8 *blocks, unsigned int len);
void gemcrypt_expand(struct gemcrypt_section *s, struct gemcrypt_aes_key *key,
		     const u8 *raw, unsigned int len);

#endif /* _GEMCRYPT_DERIVE_H */
