// SPDX-License-Identifier: GPL-2.0-only
/* AES and its counter modes, on the bitsliced round. */

#include "generic.h"

void gemcrypt_aes_expand(struct gemcrypt_aes_key *key, const u8 *raw,
			 unsigned int len)
{
	u8 *w = (u8 *)key->rk;
	unsigned int i, phase = 0;
	u32 rcon = 1, t;

	key->rounds = 6 + len / 4;
	memcpy(w, raw, len);
	t = get_unaligned_le32(w + len - 4);

	for (i = len; i < (key->rounds + 1) * AES_BLOCK_SIZE; i += 4) {
		if (phase == 0) {
			t = gemcrypt_sub_word(ror32(t, 8)) ^ rcon;
			rcon = rcon << 1 ^ (rcon >> 7) * 0x11b;
		} else if (phase == 16 && len == AES_KEYSIZE_256) {
			t = gemcrypt_sub_word(t);
		}
		t ^= get_unaligned_le32(w + i - len);
		put_unaligned_le32(t, w + i);
		phase = phase + 4 == len ? 0 : phase + 4;
	}
}

/* Blocks 0 and 1 of each batch get the key @first, and blocks 2 and 3 @second. */
static noinline void slice_keys(struct gemcrypt_sliced *rk, const struct gemcrypt_aes_key *first,
				const struct gemcrypt_aes_key *second)
{
	u8 blocks[SLICED_SIZE];
	unsigned int r, b;

	for (r = 0; r <= first->rounds; r++) {
		for (b = 0; b < SLICED_BLOCKS; b++)
			memcpy(&blocks[b * AES_BLOCK_SIZE], (b < 2 ? first : second)->rk[r],
			       AES_BLOCK_SIZE);
		gemcrypt_slice(&rk[r], blocks);
		if (r % 2)
			gemcrypt_sliced_unshift(&rk[r]);
	}
}

static noinline void encrypt_batch(const struct gemcrypt_sliced *rk, unsigned int rounds,
				   u8 blocks[SLICED_SIZE])
{
	struct gemcrypt_sliced s;

	gemcrypt_slice(&s, blocks);
	gemcrypt_sliced_aes(&s, rk, rounds);
	gemcrypt_unslice(blocks, &s);
}

/* buf ^= AES(key, src), for at most a batch of blocks */
void gemcrypt_aes_xor(const struct gemcrypt_aes_key *key, const u8 *src, u8 *buf,
		      unsigned int len)
{
	struct gemcrypt_sliced rk[AES_256_ROUNDS + 1];
	u8 blocks[SLICED_SIZE] = {};

	memcpy(blocks, src, len);
	slice_keys(rk, key, key);
	encrypt_batch(rk, key->rounds, blocks);
	crypto_xor(buf, blocks, len);
}

/* Set the round keys, but not H. */
void gemcrypt_gcm_expand(struct gemcrypt_gcm_key *key, const u8 *raw)
{
	struct gemcrypt_aes_key *aes = &key->generic.unsliced;

	gemcrypt_aes_expand(aes, raw, AES_KEYSIZE_256);
	slice_keys(key->generic.rk, aes, aes);
}

/* The blocks are AES(key, iv[0:12] || int(counter, 4)).  No request is long enough to wrap. */
void gemcrypt_ctr_xor(const struct gemcrypt_gcm_key *key, const u8 *iv, u8 *buf,
		      unsigned int len, u32 counter)
{
	u8 blocks[SLICED_SIZE];
	unsigned int pos, i;

	for (pos = 0; pos < len; pos += SLICED_SIZE) {
		for (i = 0; i < SLICED_SIZE; i += AES_BLOCK_SIZE) {
			memcpy(&blocks[i], iv, 12);
			put_unaligned_be32(counter++, &blocks[i + 12]);
		}
		encrypt_batch(key->generic.rk, AES_256_ROUNDS, blocks);
		crypto_xor(buf + pos, blocks, min_t(unsigned int, len - pos, SLICED_SIZE));
	}
}

/*
 * A batch holds two counters under both keys.  Within a piece only the counters'
 * last byte changes, so the IV is sliced just once.  The sums of two batches are
 * unsliced together.
 */
void gemcrypt_soctr_xor(const struct gemcrypt_gem_key *key, const u8 *iv, u8 *buf,
			unsigned int len, unsigned int offset)
{
	u32 j = offset / AES_BLOCK_SIZE;
	struct gemcrypt_sliced rk[AES_256_ROUNDS + 1], start, s, sum;
	unsigned int rounds = key->soctr[0].rounds, pos, i;
	u8 blocks[SLICED_SIZE];

	slice_keys(rk, &key->soctr[0], &key->soctr[1]);
	for (i = 0; i < SLICED_BLOCKS; i++) {
		memcpy(&blocks[i * AES_BLOCK_SIZE], iv + i / 2 * AES_BLOCK_SIZE, AES_BLOCK_SIZE);
		gemcrypt_xor_counter(&blocks[i * AES_BLOCK_SIZE], round_down(j, 256) + i % 2);
	}
	gemcrypt_slice(&start, blocks);

	for (pos = 0; pos < len; pos += SLICED_SIZE, j += SLICED_BLOCKS) {
		gemcrypt_sliced_xor_last_byte(&s, &start, j);
		gemcrypt_sliced_aes(&s, rk, rounds);
		for (i = 0; i < 8; i++)
			sum.bit[i] = (s.bit[i] ^ s.bit[i] >> 2) & SLICED_FIRST_PAIR;

		if (len - pos > SLICED_SIZE / 2) {
			gemcrypt_sliced_xor_last_byte(&s, &start, j + 2);
			gemcrypt_sliced_aes(&s, rk, rounds);
			for (i = 0; i < 8; i++)
				sum.bit[i] |= (s.bit[i] ^ s.bit[i] << 2) & ~SLICED_FIRST_PAIR;
		}
		gemcrypt_unslice(blocks, &sum);
		crypto_xor(buf + pos, blocks, min_t(unsigned int, len - pos, SLICED_SIZE));
	}
}
