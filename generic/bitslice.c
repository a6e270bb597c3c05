// SPDX-License-Identifier: GPL-2.0-only
/*
 * The AES round on four blocks at once, with no table and no branch.
 *
 * Word i holds bit i of all 64 bytes.  Within a word, the byte in row r and
 * column c of block b is at position 16 * r + 4 * c + b, so that rotating by 16
 * moves every column by one row.
 */

#include "generic.h"

/* Exchange the bits of *b under @mask with those @shift places higher in *a. */
static __always_inline void exchange(u64 *a, u64 *b, u64 mask, int shift)
{
	u64 t = (*a >> shift ^ *b) & mask;

	*a ^= t << shift;
	*b ^= t;
}

static __always_inline void exchange4(u64 q[8], u64 mask, int shift, int a, int b, int c, int d)
{
	exchange(&q[a], &q[a + shift], mask, shift);
	exchange(&q[b], &q[b + shift], mask, shift);
	exchange(&q[c], &q[c + shift], mask, shift);
	exchange(&q[d], &q[d + shift], mask, shift);
}

/* Make bit j of each byte of word i into bit i of that byte of word j. */
static void transpose(u64 out[8], const u64 in[8])
{
	u64 q[8] = { in[0], in[1], in[2], in[3], in[4], in[5], in[6], in[7] };

	exchange4(q, 0x5555555555555555ULL, 1, 0, 2, 4, 6);
	exchange4(q, 0x3333333333333333ULL, 2, 0, 1, 4, 5);
	exchange4(q, 0x0f0f0f0f0f0f0f0fULL, 4, 0, 1, 2, 3);
	memcpy(out, q, sizeof(q));
}

void gemcrypt_slice(struct gemcrypt_sliced *s, const u8 blocks[SLICED_SIZE])
{
	int b;

	for (b = 0; b < SLICED_BLOCKS; b++, blocks += AES_BLOCK_SIZE) {
		u64 even = get_unaligned_le64(blocks);
		u64 odd = get_unaligned_le64(blocks + 8);

		/* Interleave the bytes of columns 0 and 2, and of 1 and 3. */
		exchange(&even, &odd, 0x00ff00ff00ff00ffULL, 8);
		exchange(&even, &odd, 0x0000ffff0000ffffULL, 16);
		exchange(&even, &odd, 0x00000000ffffffffULL, 32);
		s->bit[b] = even;
		s->bit[b + 4] = odd;
	}
	transpose(s->bit, s->bit);
}

void gemcrypt_unslice(u8 blocks[SLICED_SIZE], const struct gemcrypt_sliced *s)
{
	u64 q[8];
	int b;

	transpose(q, s->bit);
	for (b = 0; b < SLICED_BLOCKS; b++, blocks += AES_BLOCK_SIZE) {
		u64 even = q[b], odd = q[b + 4];

		exchange(&even, &odd, 0x00000000ffffffffULL, 32);
		exchange(&even, &odd, 0x0000ffff0000ffffULL, 16);
		exchange(&even, &odd, 0x00ff00ff00ff00ffULL, 8);
		put_unaligned_le64(even, blocks);
		put_unaligned_le64(odd, blocks + 8);
	}
}

/* 64 elements of GF(2)[z] / (z^4 + z + 1), by coefficient. */
struct gf16 {
	u64 z0, z1, z2, z3;
};

static __always_inline struct gf16 gf16_add(struct gf16 a, struct gf16 b)
{
	return (struct gf16){ a.z0 ^ b.z0, a.z1 ^ b.z1, a.z2 ^ b.z2, a.z3 ^ b.z3 };
}

static __always_inline struct gf16 gf16_mul(struct gf16 a, struct gf16 b)
{
	u64 b03 = b.z0 ^ b.z3, b23 = b.z2 ^ b.z3, b12 = b.z1 ^ b.z2;

	return (struct gf16){
		(a.z0 & b.z0) ^ (a.z1 & b.z3) ^ (a.z2 & b.z2) ^ (a.z3 & b.z1),
		(a.z0 & b.z1) ^ (a.z1 & b03) ^ (a.z2 & b23) ^ (a.z3 & b12),
		(a.z0 & b.z2) ^ (a.z1 & b.z1) ^ (a.z2 & b03) ^ (a.z3 & b23),
		(a.z0 & b.z3) ^ (a.z1 & b.z2) ^ (a.z2 & b.z1) ^ (a.z3 & b03),
	};
}

/* a^14, with the algebraic normal form of each bit factored. */
static __always_inline struct gf16 gf16_invert(struct gf16 a)
{
	u64 a01 = a.z0 & a.z1, s23 = a.z2 ^ a.z3, s123 = a.z1 ^ s23;

	return (struct gf16){
		a.z0 ^ s123 ^ (a.z2 & ((a.z0 | a.z1) ^ (a.z1 & a.z3))),
		a01 ^ (a.z2 & (a.z0 ^ a.z1)) ^ (a.z3 & ~(a.z1 ^ a01)),
		a01 ^ s23 ^ (a.z0 & (a.z2 | a.z3)),
		s123 ^ (a.z3 & (a.z0 ^ (a.z1 | a.z2))),
	};
}

/*
 * SubBytes inverts in GF(16)[y] / (y^2 + y + z^3), where
 *
 *	1 / (h*y + l) = (h*y + h + l) / (h^2 * z^3 + l * (h + l))
 *
 * On the way in, AES's x maps to z*y; of all the isomorphisms, that one needs
 * the fewest XORs.  The way out has the S-box's affine map folded in.
 */
static __always_inline void sub_bytes(u64 q[8])
{
	u64 q57 = q[5] ^ q[7], q46 = q[4] ^ q[6], q2357 = q[2] ^ q[3] ^ q57;
	struct gf16 l = { q[0] ^ q57, q[2], q46 ^ q2357, q[3] ^ q[4] };
	struct gf16 h = { q[5] ^ q46, q[1] ^ q[7] ^ q46, q2357, q57 };
	struct gf16 hhz3 = { h.z2, h.z1 ^ h.z2 ^ h.z3, h.z1, h.z0 ^ h.z2 ^ h.z3 };
	struct gf16 sum = gf16_add(h, l);
	struct gf16 e = gf16_invert(gf16_add(hhz3, gf16_mul(l, sum)));
	u64 t0, t1, t2, t3, t4;

	h = gf16_mul(h, e);
	l = gf16_mul(sum, e);

	t0 = l.z0 ^ h.z1;
	t1 = l.z1 ^ l.z2;
	t2 = l.z3 ^ t0;
	t3 = h.z0 ^ t2;
	t4 = h.z2 ^ h.z3;
	q[0] = ~(l.z0 ^ l.z2 ^ h.z2);
	q[1] = ~(t1 ^ t3);
	q[2] = h.z2 ^ t2;
	q[3] = l.z2 ^ t0;
	q[4] = l.z1 ^ t3;
	q[5] = ~(l.z3 ^ h.z1 ^ t1 ^ t4);
	q[6] = ~(h.z0 ^ t4);
	q[7] = t1;
}

/*
 * ShiftRows is a third of a round, yet doing it twice costs half as much.  So
 * AES runs its rounds in pairs.  The first leaves its rows unshifted, and mixes
 * along the diagonals where the columns then lie.  The second catches up.
 */
static __always_inline u64 shift_rows(u64 x, unsigned int times)
{
	if (times == 2)
		exchange(&x, &x, 0x00ff000000ff0000ULL, 8);
	if (times != 1)
		return x;

	/* Rows 2 and 3 move by two columns, then rows 1 and 3 by one. */
	exchange(&x, &x, 0x00ff00ff00000000ULL, 8);
	return (x & 0x0000ffff0000ffffULL) | (x >> 4 & 0x0fff00000fff0000ULL) |
	       (x << 12 & 0xf0000000f0000000ULL);
}

/* Fetch the byte that is @n rows down and, on a @diagonal, @n columns along. */
static __always_inline u64 fetch(u64 x, unsigned int n, bool diagonal)
{
	u64 near = ror64(x, 20 * n), wrapped = ror64(x, 20 * n - 16);

	if (!diagonal)
		return ror64(x, 16 * n);
	return wrapped ^ ((near ^ wrapped) & (0xffff >> 4 * n) * 0x0001000100010001ULL);
}

/*
 * One bit of ShiftRows and MixColumns.  With a, b, c and d down a column, and
 * p = a + b, the result is 2*p + b + (c + d).  @twice is this bit of 2*p, which
 * comes from the bits of p that other calls return in *p.
 */
static __always_inline u64 mix(u64 x, unsigned int shifts, u64 *p, u64 twice)
{
	u64 a = shift_rows(x, shifts), b = fetch(a, 1, !shifts);

	*p = a ^ b;
	return twice ^ b ^ fetch(*p, 2, !shifts);
}

static __always_inline void full_round(struct gemcrypt_sliced *s,
				       const struct gemcrypt_sliced *rk, unsigned int shifts)
{
	struct gemcrypt_sliced t = *s;
	u64 top, p, p7;

	sub_bytes(t.bit);
	top = mix(t.bit[7], shifts, &p7, 0);
	s->bit[0] = mix(t.bit[0], shifts, &p, p7) ^ rk->bit[0];
	s->bit[1] = mix(t.bit[1], shifts, &p, p ^ p7) ^ rk->bit[1];
	s->bit[2] = mix(t.bit[2], shifts, &p, p) ^ rk->bit[2];
	s->bit[3] = mix(t.bit[3], shifts, &p, p ^ p7) ^ rk->bit[3];
	s->bit[4] = mix(t.bit[4], shifts, &p, p ^ p7) ^ rk->bit[4];
	s->bit[5] = mix(t.bit[5], shifts, &p, p) ^ rk->bit[5];
	s->bit[6] = mix(t.bit[6], shifts, &p, p) ^ rk->bit[6];
	s->bit[7] = top ^ p ^ rk->bit[7];
}

/* What AESENC does: SubBytes, ShiftRows, MixColumns, and then the key. */
void gemcrypt_sliced_round(struct gemcrypt_sliced *s,
			   const struct gemcrypt_sliced *rk)
{
	full_round(s, rk, 1);
}

/* Undo ShiftRows on the key of an odd round, to match the state that it meets. */
void gemcrypt_sliced_unshift(struct gemcrypt_sliced *rk)
{
	int i;

	for (i = 0; i < 8; i++)
		rk->bit[i] = shift_rows(shift_rows(rk->bit[i], 2), 1);
}

/* All of AES.  The keys of the odd rounds have been unshifted. */
void gemcrypt_sliced_aes(struct gemcrypt_sliced *s, const struct gemcrypt_sliced *rk,
			 unsigned int rounds)
{
	unsigned int r, i;

	gemcrypt_sliced_xor(s, &rk[0]);
	for (r = 1; r < rounds; r += 2) {
		full_round(s, &rk[r], 0);
		if (r + 1 < rounds)
			full_round(s, &rk[r + 1], 2);
	}
	sub_bytes(s->bit);
	for (i = 0; i < 8; i++)
		s->bit[i] = shift_rows(s->bit[i], 2) ^ rk[rounds].bit[i];
}

/* The S-box on each byte of a word. */
u32 gemcrypt_sub_word(u32 w)
{
	u64 q[8];
	int i;

	for (i = 0; i < 8; i++)
		q[i] = w >> i;
	sub_bytes(q);
	for (w = 0, i = 0; i < 8; i++)
		w |= (q[i] & 0x01010101) << i;
	return w;
}
