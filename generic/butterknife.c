// SPDX-License-Identifier: GPL-2.0-only
/* ButterKnife and TCTR, on the bitsliced round. */

#include "generic.h"

#define BRANCHES	8
#define OUTPUT_SIZE	(BRANCHES * AES_BLOCK_SIZE)

/* The tweakey permutation h. */
static void permute(u8 block[AES_BLOCK_SIZE])
{
	static const u8 p[AES_BLOCK_SIZE] = {
		1, 6, 11, 12, 5, 10, 15, 0, 9, 14, 3, 4, 13, 2, 7, 8
	};
	u8 old[AES_BLOCK_SIZE];
	int i;

	memcpy(old, block, sizeof(old));
	for (i = 0; i < AES_BLOCK_SIZE; i++)
		block[i] = old[p[i]];
}

void gemcrypt_butterknife_expand(struct gemcrypt_butterknife_key *key,
				 const u8 *raw)
{
	u8 tk2[AES_BLOCK_SIZE];
	u32 rcon = 0x2f;
	int r, i;

	memcpy(tk2, raw, sizeof(tk2));
	for (r = 0; r < 16; r++) {
		memcpy(key->rk[r], tk2, sizeof(tk2));
		for (i = 0; i < 4; i++) {
			key->rk[r][i] ^= 1 << i;
			key->rk[r][4 + i] ^= rcon;
		}
		rcon = rcon << 1 ^ (rcon >> 7) * 0x11b;

		permute(tk2);
		for (i = 0; i < AES_BLOCK_SIZE; i++)
			tk2[i] = tk2[i] << 1 | ((tk2[i] >> 7 ^ tk2[i] >> 5) & 1);
	}

	for (r = 0; r < BRANCHES; r++) {
		crypto_xor_cpy(key->last[r], key->rk[7], key->rk[15], AES_BLOCK_SIZE);
		for (i = 8; i < 12; i++)
			key->last[r][i] ^= r + 1;
	}
}

/* s = t ^ B, where B has the branch's number down column 2. */
static void add_branch(struct gemcrypt_sliced *s, const struct gemcrypt_sliced *t,
		       u64 branch)
{
	int i;

	*s = *t;
	for (i = 0; i < 4; i++)
		s->bit[i] ^= (branch >> i & 1) * 0x0f000f000f000f00ULL;
}

/*
 * Run the seven shared rounds for counters j to j + 3.  Return F ^ RK[7] in
 * @fork, and RK[8] to RK[14] in @rk.
 */
static noinline void trunk(const struct gemcrypt_butterknife_key *key,
			   const u8 *iv, u32 j, struct gemcrypt_sliced *fork,
			   struct gemcrypt_sliced rk[7])
{
	u8 tk1[SLICED_BLOCKS][AES_BLOCK_SIZE], blocks[SLICED_SIZE];
	int r, b;

	for (b = 0; b < SLICED_BLOCKS; b++) {
		memcpy(&blocks[b * AES_BLOCK_SIZE], iv, AES_BLOCK_SIZE);
		memcpy(tk1[b], iv + AES_BLOCK_SIZE, AES_BLOCK_SIZE);
		gemcrypt_xor_counter(tk1[b], j + b);
	}
	gemcrypt_slice(fork, blocks);

	for (r = 0; r < 15; r++) {
		struct gemcrypt_sliced *round_key = &rk[r < 8 ? 0 : r - 8];

		for (b = 0; b < SLICED_BLOCKS; b++) {
			crypto_xor_cpy(&blocks[b * AES_BLOCK_SIZE], tk1[b], key->rk[r],
				       AES_BLOCK_SIZE);
			permute(tk1[b]);
		}
		gemcrypt_slice(round_key, blocks);
		if (r == 0)
			gemcrypt_sliced_xor(fork, round_key);
		else if (r < 8)
			gemcrypt_sliced_round(fork, round_key);
	}
}

/* A batch holds one branch for four counters. */
void gemcrypt_tctr_xor(const struct gemcrypt_gem_key *key, const u8 *iv, u8 *buf,
		       unsigned int len, unsigned int offset)
{
	struct gemcrypt_sliced fork, rk[7], s, k;
	unsigned int pos, at, branch, r, b;
	u8 blocks[SLICED_SIZE];

	for (pos = 0; pos < len; pos += SLICED_BLOCKS * OUTPUT_SIZE) {
		trunk(&key->tctr, iv, (offset + pos) / OUTPUT_SIZE, &fork, rk);

		for (branch = 0; branch < BRANCHES; branch++) {
			at = pos + branch * AES_BLOCK_SIZE;
			if (at >= len)
				break;

			add_branch(&s, &fork, branch + 1);
			for (r = 0; r < 7; r++) {
				add_branch(&k, &rk[r], branch + 1);
				gemcrypt_sliced_round(&s, &k);
			}
			/* fork ^ last = F ^ RK[15] ^ B */
			gemcrypt_sliced_round(&s, &fork);
			gemcrypt_unslice(blocks, &s);

			for (b = 0; b < SLICED_BLOCKS && at < len; b++, at += OUTPUT_SIZE) {
				u8 *out = &blocks[b * AES_BLOCK_SIZE];

				crypto_xor(out, key->tctr.last[branch], AES_BLOCK_SIZE);
				crypto_xor(buf + at, out,
					   min_t(unsigned int, len - at, AES_BLOCK_SIZE));
			}
		}
	}
}
