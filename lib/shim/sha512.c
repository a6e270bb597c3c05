// SPDX-License-Identifier: GPL-2.0-only
/* SHA-512 (FIPS 180-4), standing in for the kernel's in tests and the benchmark. */

#include <gemcrypt/compat.h>

/* The fractional parts of the square roots, and the cube roots, of the first primes */
static const u64 initial[8] = {
	0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b, 0xa54ff53a5f1d36f1,
	0x510e527fade682d1, 0x9b05688c2b3e6c1f, 0x1f83d9abfb41bd6b, 0x5be0cd19137e2179,
};

static const u64 constants[80] = {
	0x428a2f98d728ae22, 0x7137449123ef65cd, 0xb5c0fbcfec4d3b2f, 0xe9b5dba58189dbbc,
	0x3956c25bf348b538, 0x59f111f1b605d019, 0x923f82a4af194f9b, 0xab1c5ed5da6d8118,
	0xd807aa98a3030242, 0x12835b0145706fbe, 0x243185be4ee4b28c, 0x550c7dc3d5ffb4e2,
	0x72be5d74f27b896f, 0x80deb1fe3b1696b1, 0x9bdc06a725c71235, 0xc19bf174cf692694,
	0xe49b69c19ef14ad2, 0xefbe4786384f25e3, 0x0fc19dc68b8cd5b5, 0x240ca1cc77ac9c65,
	0x2de92c6f592b0275, 0x4a7484aa6ea6e483, 0x5cb0a9dcbd41fbd4, 0x76f988da831153b5,
	0x983e5152ee66dfab, 0xa831c66d2db43210, 0xb00327c898fb213f, 0xbf597fc7beef0ee4,
	0xc6e00bf33da88fc2, 0xd5a79147930aa725, 0x06ca6351e003826f, 0x142929670a0e6e70,
	0x27b70a8546d22ffc, 0x2e1b21385c26c926, 0x4d2c6dfc5ac42aed, 0x53380d139d95b3df,
	0x650a73548baf63de, 0x766a0abb3c77b2a8, 0x81c2c92e47edaee6, 0x92722c851482353b,
	0xa2bfe8a14cf10364, 0xa81a664bbc423001, 0xc24b8b70d0f89791, 0xc76c51a30654be30,
	0xd192e819d6ef5218, 0xd69906245565a910, 0xf40e35855771202a, 0x106aa07032bbd1b8,
	0x19a4c116b8d2d0c8, 0x1e376c085141ab53, 0x2748774cdf8eeb99, 0x34b0bcb5e19b48a8,
	0x391c0cb3c5c95a63, 0x4ed8aa4ae3418acb, 0x5b9cca4f7763e373, 0x682e6ff3d6b2b8a3,
	0x748f82ee5defb2fc, 0x78a5636f43172f60, 0x84c87814a1f0ab72, 0x8cc702081a6439ec,
	0x90befffa23631e28, 0xa4506cebde82bde9, 0xbef9a3f7b2c67915, 0xc67178f2e372532b,
	0xca273eceea26619c, 0xd186b8c721c0c207, 0xeada7dd6cde0eb1e, 0xf57d4f7fee6ed178,
	0x06f067aa72176fba, 0x0a637dc5a2c898a6, 0x113f9804bef90dae, 0x1b710b35131c471b,
	0x28db77f523047d84, 0x32caab7b40c72493, 0x3c9ebe0a15c9bebc, 0x431d67c49c100d4c,
	0x4cc5d4becb3e42b6, 0x597f299cfc657e2a, 0x5fcb6fab3ad6faec, 0x6c44198c4a475817,
};

static noinline void compress_one(u64 state[8], const u8 *block)
{
	u64 w[16], v[8];
	int i;

	memcpy(v, state, sizeof(v));
#pragma GCC unroll 80
	for (i = 0; i < 80; i++) {
		u64 a = v[-i & 7], b = v[(1 - i) & 7], c = v[(2 - i) & 7];
		u64 e = v[(4 - i) & 7], f = v[(5 - i) & 7], g = v[(6 - i) & 7];
		u64 *d = &v[(3 - i) & 7], *h = &v[(7 - i) & 7];

		if (i < 16) {
			w[i] = get_unaligned_be64(block + 8 * i);
		} else {
			u64 x = w[(i - 15) & 15], y = w[(i - 2) & 15];

			w[i & 15] += (ror64(x, 1) ^ ror64(x, 8) ^ x >> 7) + w[(i - 7) & 15] +
				     (ror64(y, 19) ^ ror64(y, 61) ^ y >> 6);
		}
		*h += (ror64(e, 14) ^ ror64(e, 18) ^ ror64(e, 41)) + (g ^ (e & (f ^ g))) +
		      constants[i] + w[i & 15];
		*d += *h;
		*h += (ror64(a, 28) ^ ror64(a, 34) ^ ror64(a, 39)) + (b ^ ((a ^ b) & (b ^ c)));
	}
	for (i = 0; i < 8; i++)
		state[i] += v[i];
}

/* Clear what compress_one() left, so that tests see only the module's own traces. */
static noinline void burn_stack(void)
{
	u8 frame[512];

	memzero_explicit(frame, sizeof(frame));
}

static void compress(u64 state[8], const u8 *data, int blocks)
{
	for (; blocks; blocks--, data += SHA512_BLOCK_SIZE) {
		compress_one(state, data);
		burn_stack();
	}
}

void (*shim_sha512_compress)(u64 state[8], const u8 *data, int blocks) = compress;

int crypto_shash_init(struct shash_desc *desc)
{
	memcpy(desc->state, initial, sizeof(initial));
	desc->count = 0;
	return 0;
}

int crypto_shash_update(struct shash_desc *desc, const u8 *data, unsigned int len)
{
	while (len) {
		unsigned int used = desc->count % SHA512_BLOCK_SIZE;
		unsigned int n = min(len, SHA512_BLOCK_SIZE - used);

		memcpy(desc->block + used, data, n);
		desc->count += n;
		data += n;
		len -= n;
		if (used + n == SHA512_BLOCK_SIZE)
			shim_sha512_compress(desc->state, desc->block, 1);
	}
	return 0;
}

int crypto_shash_finup(struct shash_desc *desc, const u8 *data, unsigned int len, u8 *out)
{
	unsigned int used, i;

	crypto_shash_update(desc, data, len);
	used = desc->count % SHA512_BLOCK_SIZE;
	desc->block[used++] = 0x80;
	memset(desc->block + used, 0, SHA512_BLOCK_SIZE - used);
	if (used > SHA512_BLOCK_SIZE - 16) {
		shim_sha512_compress(desc->state, desc->block, 1);
		memset(desc->block, 0, SHA512_BLOCK_SIZE);
	}
	put_unaligned_be64(8 * desc->count, desc->block + SHA512_BLOCK_SIZE - 8);
	shim_sha512_compress(desc->state, desc->block, 1);
	for (i = 0; i < 8; i++)
		put_unaligned_be64(desc->state[i], out + 8 * i);
	return 0;
}
