/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The primitives that the generic back end is made of.  They leave secrets on
 * the stack; ops.c, their only caller, clears it after them.
 */
#ifndef _GEMCRYPT_GENERIC_H
#define _GEMCRYPT_GENERIC_H

#include <gemcrypt/backend.h>

/* bitslice.c works on a batch of blocks at a time. */
#define SLICED_BLOCKS	4
#define SLICED_SIZE	(SLICED_BLOCKS * AES_BLOCK_SIZE)
#define SLICED_FIRST_PAIR 0x3333333333333333ULL	/* the bits of blocks 0 and 1 */

void gemcrypt_slice(struct gemcrypt_sliced *s, const u8 blocks[SLICED_SIZE]);
void gemcrypt_unslice(u8 blocks[SLICED_SIZE], const struct gemcrypt_sliced *s);
void gemcrypt_sliced_round(struct gemcrypt_sliced *s,
			   const struct gemcrypt_sliced *rk);
void gemcrypt_sliced_unshift(struct gemcrypt_sliced *rk);
void gemcrypt_sliced_aes(struct gemcrypt_sliced *s, const struct gemcrypt_sliced *rk,
			 unsigned int rounds);
u32 gemcrypt_sub_word(u32 w);

static inline void gemcrypt_sliced_xor(struct gemcrypt_sliced *s,
				       const struct gemcrypt_sliced *t)
{
	int i;

	for (i = 0; i < 8; i++)
		s->bit[i] ^= t->bit[i];
}

/* dst = src, with @byte XORed into the last byte of each block */
static inline void gemcrypt_sliced_xor_last_byte(struct gemcrypt_sliced *dst,
						 const struct gemcrypt_sliced *src, u8 byte)
{
	int i;

	for (i = 0; i < 8; i++)
		dst->bit[i] = src->bit[i] ^ -(u64)(byte >> i & 1) << (64 - SLICED_BLOCKS);
}

/* XOR int(j, 16) into a block. */
static inline void gemcrypt_xor_counter(u8 *block, u32 j)
{
	put_unaligned_be32(get_unaligned_be32(block + 12) ^ j, block + 12);
}

/*
 * aes.c and butterknife.c.  A key stream is XORed into @buf, from byte @offset
 * of the stream, which is a multiple of GEMCRYPT_STRIDE, or from block @counter.
 */
void gemcrypt_aes_expand(struct gemcrypt_aes_key *key, const u8 *raw,
			 unsigned int len);
void gemcrypt_aes_xor(const struct gemcrypt_aes_key *key, const u8 *src, u8 *buf,
		      unsigned int len);
void gemcrypt_gcm_expand(struct gemcrypt_gcm_key *key, const u8 *raw);
void gemcrypt_ctr_xor(const struct gemcrypt_gcm_key *key, const u8 *iv, u8 *buf,
		      unsigned int len, u32 counter);
void gemcrypt_soctr_xor(const struct gemcrypt_gem_key *key, const u8 *iv, u8 *buf,
			unsigned int len, unsigned int offset);
void gemcrypt_butterknife_expand(struct gemcrypt_butterknife_key *key,
				 const u8 *raw);
void gemcrypt_tctr_xor(const struct gemcrypt_gem_key *key, const u8 *iv, u8 *buf,
		       unsigned int len, unsigned int offset);

/* ghash.c.  For each block X of @data, padded with zeros: hash = (hash ^ X) * key */
void gemcrypt_ghash(const struct gemcrypt_elem *h, u8 *hash, const u8 *data,
		    unsigned int len);
void gemcrypt_ghash256(const struct gemcrypt_hash256_key *kh, unsigned int power,
		       u8 *hash, const u8 *data, unsigned int len);

#endif /* _GEMCRYPT_GENERIC_H */
