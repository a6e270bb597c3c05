// SPDX-License-Identifier: GPL-2.0-only
/*
 * GHASH and GHASH-256 from integer multiplications.  keys.h has the algebra.
 *
 * The method is Thomas Pornin's, which BearSSL calls "ctmul64": integer products
 * with holes between the bits to swallow the carries, and bit reversal to get the
 * high half of each from a multiplier that gives only the low.
 */

#include "generic.h"

#define EVERY_FOURTH 0x1111111111111111ULL

struct quarters {
	u64 q0, q1, q2, q3;
};

static __always_inline struct quarters split(u64 a)
{
	return (struct quarters){ a & EVERY_FOURTH, a & EVERY_FOURTH << 1,
				  a & EVERY_FOURTH << 2, a & EVERY_FOURTH << 3 };
}

/*
 * The low half of a carry-less product.  Each operand is split four ways, into
 * every fourth bit.  A column of the integer product then sums at most 15 bits,
 * or carries off the top, so no carry reaches the next column that counts.
 */
static __always_inline u64 clmul_lo(u64 x, const struct quarters *b)
{
	struct quarters a = split(x);

	return ((a.q0 * b->q0 ^ a.q1 * b->q3 ^ a.q2 * b->q2 ^ a.q3 * b->q1) & EVERY_FOURTH) |
	       ((a.q0 * b->q1 ^ a.q1 * b->q0 ^ a.q2 * b->q3 ^ a.q3 * b->q2) & EVERY_FOURTH << 1) |
	       ((a.q0 * b->q2 ^ a.q1 * b->q1 ^ a.q2 * b->q0 ^ a.q3 * b->q3) & EVERY_FOURTH << 2) |
	       ((a.q0 * b->q3 ^ a.q1 * b->q2 ^ a.q2 * b->q1 ^ a.q3 * b->q0) & EVERY_FOURTH << 3);
}

/* The kernel's bit reversal may use a table. */
static __always_inline u64 reverse(u64 x)
{
	x = (x & 0x5555555555555555ULL) << 1 | (x >> 1 & 0x5555555555555555ULL);
	x = (x & 0x3333333333333333ULL) << 2 | (x >> 2 & 0x3333333333333333ULL);
	x = (x & 0x0f0f0f0f0f0f0f0fULL) << 4 | (x >> 4 & 0x0f0f0f0f0f0f0f0fULL);
	return swab64(x);
}

/*
 * An element gives Karatsuba three operands: lo, hi and lo ^ hi.  Their mirror
 * images make three more, and give the high halves of the products.
 */
#define NR_PARTS 6

static __always_inline void parts(u64 part[NR_PARTS], struct gemcrypt_elem a)
{
	part[0] = a.lo;
	part[1] = a.hi;
	part[2] = part[0] ^ part[1];
	part[3] = reverse(a.lo);
	part[4] = reverse(a.hi);
	part[5] = part[3] ^ part[4];
}

static void prepare(struct quarters k[NR_PARTS], const struct gemcrypt_elem *key)
{
	u64 part[NR_PARTS];
	int i;

	parts(part, *key);
	for (i = 0; i < NR_PARTS; i++)
		k[i] = split(part[i]);
}

/* Put the products of the parts together, reduce, and store the result. */
static __always_inline void reduce(u8 *out, const u64 p[NR_PARTS])
{
	u64 p0 = p[0], p1 = p[0] ^ p[1] ^ p[2] ^ reverse(p[3]) >> 1;
	u64 p2 = p[1] ^ reverse(p[3] ^ p[4] ^ p[5]) >> 1, p3 = reverse(p[4]) >> 1;

	/* Cancel p0 and then p1 with multiples of the modulus. */
	p1 ^= p0 << 63 ^ p0 << 62 ^ p0 << 57;
	p2 ^= p0 ^ p0 >> 1 ^ p0 >> 2 ^ p0 >> 7;
	p2 ^= p1 << 63 ^ p1 << 62 ^ p1 << 57;
	p3 ^= p1 ^ p1 >> 1 ^ p1 >> 2 ^ p1 >> 7;
	put_unaligned_be64(p3, out);
	put_unaligned_be64(p2, out + 8);
}

/* XOR in the next block, or what is left of one.  A constant length inlines. */
static __always_inline void absorb(u8 *hash, const u8 *data, unsigned int left,
				   unsigned int size)
{
	if (left >= size)
		crypto_xor(hash, data, size);
	else
		crypto_xor(hash, data, left);
}

void gemcrypt_ghash(const struct gemcrypt_elem *h, u8 *hash, const u8 *data,
		    unsigned int len)
{
	struct quarters k[NR_PARTS];
	unsigned int pos, i;
	u64 a[NR_PARTS];

	prepare(k, h);
	for (pos = 0; pos < len; pos += AES_BLOCK_SIZE) {
		absorb(hash, data + pos, len - pos, AES_BLOCK_SIZE);
		parts(a, gemcrypt_elem_load(hash));
		for (i = 0; i < NR_PARTS; i++)
			a[i] = clmul_lo(a[i], &k[i]);
		reduce(hash, a);
	}
}

void gemcrypt_ghash256(const struct gemcrypt_hash256_key *kh, unsigned int power,
		       u8 *hash, const u8 *data, unsigned int len)
{
	struct quarters u[NR_PARTS], v[NR_PARTS], w[NR_PARTS];
	u64 a0[NR_PARTS], a1[NR_PARTS];
	unsigned int pos, i;

	prepare(u, &kh->words[GEM_POWERS - power][0]);
	prepare(v, &kh->words[GEM_POWERS - power][1]);
	prepare(w, &kh->sums[GEM_POWERS - power]);

	for (pos = 0; pos < len; pos += GEM_BLOCK_SIZE) {
		absorb(hash, data + pos, len - pos, GEM_BLOCK_SIZE);
		parts(a0, gemcrypt_elem_load(hash));
		parts(a1, gemcrypt_elem_load(hash + 16));
		for (i = 0; i < NR_PARTS; i++) {
			u64 both = clmul_lo(a0[i] ^ a1[i], &w[i]);

			a0[i] = clmul_lo(a0[i], &u[i]) ^ both;
			a1[i] = clmul_lo(a1[i], &v[i]) ^ both;
		}
		reduce(hash, a0);
		reduce(hash + 16, a1);
	}
}
