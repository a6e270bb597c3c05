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

struct sliced_key {
	struct gemcrypt_sliced rk[15];
	unsigned int rounds;
};

/* Blocks 0 and 1 of each batch get the key @first, and blocks 2 and 3 @second. */
static noinline void slice_keys(struct sliced_key *key,
				const struct gemcrypt_aes_key *first,
				const struct gemcrypt_aes_key *second)
{
	u8 blocks[SLICED_SIZE];
	unsigned int r, b;

	key->rounds = first->rounds;
	for (r = 0; r <= key->rounds; r++) {
		for (b = 0; b < SLICED_BLOCKS; b++)
			memcpy(&blocks[b * AES_BLOCK_SIZE], (b < 2 ? first : second)->rk[r],
			       AES_BLOCK_SIZE);
		gemcrypt_slice(&key->rk[r], blocks);
		if (r % 2)
			gemcrypt_sliced_unshift(&key->rk[r]);
	}
}

static noinline void encrypt_batch(const struct sliced_key *key,
				   u8 blocks[SLICED_SIZE])
{
	struct gemcrypt_sliced s;

	gemcrypt_slice(&s, blocks);
	gemcrypt_sliced_aes(&s, key->rk, key->rounds);
	gemcrypt_unslice(blocks, &s);
}

/* buf ^= AES(key, src), for at most a batch of blocks */
void gemcrypt_aes_xor(const struct gemcrypt_aes_key *key, const u8 *src, u8 *buf,
		      unsigned int len)
{
	u8 blocks[SLICED_SIZE] = {};
	struct sliced_key sliced;

	memcpy(blocks, src, len);
	slice_keys(&sliced, key, key);
	encrypt_batch(&sliced, blocks);
	crypto_xor(buf, blocks, len);
}

/* GCM's key stream.  J0 counts 1, and no request is long enough to wrap. */
void gemcrypt_ctr_xor(const struct gemcrypt_aes_key *key, const u8 *j0, u8 *buf,
		      unsigned int len, unsigned int offset)
{
	u32 counter = 2 + offset / AES_BLOCK_SIZE;
	struct sliced_key sliced;
	u8 blocks[SLICED_SIZE];
	unsigned int pos, i;

	slice_keys(&sliced, key, key);
	for (pos = 0; pos < len; pos += SLICED_SIZE) {
		for (i = 0; i < SLICED_SIZE; i += AES_BLOCK_SIZE) {
			memcpy(&blocks[i], j0, 12);
			put_unaligned_be32(counter++, &blocks[i + 12]);
		}
		encrypt_batch(&sliced, blocks);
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
	struct gemcrypt_sliced start, s, sum;
	struct sliced_key sliced;
	u8 blocks[SLICED_SIZE];
	unsigned int pos, i;

	slice_keys(&sliced, &key->soctr[0], &key->soctr[1]);
	for (i = 0; i < SLICED_BLOCKS; i++) {
		memcpy(&blocks[i * AES_BLOCK_SIZE], iv + i / 2 * AES_BLOCK_SIZE, AES_BLOCK_SIZE);
		gemcrypt_xor_counter(&blocks[i * AES_BLOCK_SIZE], round_down(j, 256) + i % 2);
	}
	gemcrypt_slice(&start, blocks);

	for (pos = 0; pos < len; pos += SLICED_SIZE, j += SLICED_BLOCKS) {
		gemcrypt_sliced_xor_last_byte(&s, &start, j);
		gemcrypt_sliced_aes(&s, sliced.rk, sliced.rounds);
		for (i = 0; i < 8; i++)
			sum.bit[i] = (s.bit[i] ^ s.bit[i] >> 2) & SLICED_FIRST_PAIR;

		if (len - pos > SLICED_SIZE / 2) {
			gemcrypt_sliced_xor_last_byte(&s, &start, j + 2);
			gemcrypt_sliced_aes(&s, sliced.rk, sliced.rounds);
			for (i = 0; i < 8; i++)
				sum.bit[i] |= (s.bit[i] ^ s.bit[i] << 2) & ~SLICED_FIRST_PAIR;
		}
		gemcrypt_unslice(blocks, &sum);
		crypto_xor(buf + pos, blocks, min_t(unsigned int, len - pos, SLICED_SIZE));
	}
}
