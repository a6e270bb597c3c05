/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the framing in aead.c hands to a scheme.
 *
 * The scheme passes the message through GCM.  When encrypting it then fills @tag.
 * When decrypting it checks @tag and fills @tail, or returns -EBADMSG.
 */
#ifndef _GEMCRYPT_MESSAGE_H
#define _GEMCRYPT_MESSAGE_H

#include "aead.h"
#include "walk.h"

/* A message in progress.  The cursors start at the AAD, and after it. */
struct gemcrypt_message {
	struct gemcrypt_cursor aad, from, to;
	unsigned int aad_len;
	unsigned int len;		/* of what goes through GCM */
	bool decrypt;
	bool dst_written;
	u32 u[3], v[3];			/* U and V: the nonce's first and last 12 bytes */
	/* What follows GCM's ciphertext, as it was received or is to be sent. */
	u8 tag[AEAD_MAX_TAG_SIZE];
	u8 tail[AES_BLOCK_SIZE];	/* the plaintext that skips GCM */
};

/* Each row's scheme.  Its name must leave room for "(aes)" and a driver's. */
#define AEAD(name, scheme, ...) GEMCRYPT_ROW(				\
	static_assert(sizeof(name) <= 16);				\
	extern const struct gemcrypt_scheme gemcrypt_##scheme;)
#include <gemcrypt/algorithms.h>

/*
 * These write @prefix || U and V || @suffix, XORed with the 16 bytes at @mask unless
 * it is NULL.  Each stores two whole words, which is how a back end will load them.
 */
static __always_inline void gemcrypt_put_block(u8 *block, u64 first, u64 second, const u8 *mask)
{
	put_unaligned_be64(first ^ (mask ? get_unaligned_be64(mask) : 0), block);
	put_unaligned_be64(second ^ (mask ? get_unaligned_be64(mask + 8) : 0), block + 8);
}

static __always_inline void gemcrypt_u_block(u8 *block, u32 prefix,
					     const struct gemcrypt_message *m, const u8 *mask)
{
	gemcrypt_put_block(block, (u64)prefix << 32 | m->u[0], (u64)m->u[1] << 32 | m->u[2], mask);
}

static __always_inline void gemcrypt_v_block(u8 *block, const struct gemcrypt_message *m,
					     u32 suffix, const u8 *mask)
{
	gemcrypt_put_block(block, (u64)m->v[0] << 32 | m->v[1], (u64)m->v[2] << 32 | suffix, mask);
}

/* Send @value as the @len bytes at @field, or check that it is what came there. */
static inline int gemcrypt_put_or_check(const struct gemcrypt_message *m, u8 *field,
					const u8 *value, unsigned int len)
{
	if (m->decrypt)
		return crypto_memneq(field, value, len) ? -EBADMSG : 0;
	memcpy(field, value, len);
	return 0;
}

#endif /* _GEMCRYPT_MESSAGE_H */
