/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Vector operations on registers given by number, so that one name serves for
 * both the q and the v form.
 */

/* All 32 are in use in the bulk loops.  v0 to v13 belong to the stream. */
#define BSWAP	14
#define LO	15	/* sums of products, in Karatsuba's three parts */
#define MI	16
#define HI	17
#define C1_LO	18	/* GHASH-256's second half */
#define C1_MI	19
#define C1_HI	20
#define SUM_LO	21	/* what goes into both its halves */
#define SUM_MI	22
#define SUM_HI	23
#define A0	24	/* data; between groups, GHASH-256 so far */
#define A1	25
#define M0	26	/* lo ^ hi of the data */
#define M1	27
#define K0	28	/* a power, and its lo ^ hi */
#define K1	29
#define T0	30
#define T1	31

.macro _ld dst, address:vararg
	ldr		q\dst, \address
.endm

.macro _st src, address:vararg
	str		q\src, \address
.endm

.macro _zero dst
	movi		v\dst\().16b, #0
.endm

.macro _xor dst, a, b
	eor		v\dst\().16b, v\a\().16b, v\b\().16b
.endm

.macro _permute dst, src, order
	tbl		v\dst\().16b, {v\src\().16b}, v\order\().16b
.endm

/* The 16 bytes from byte \n of \low followed by \high */
.macro _ext dst, low, high, n
	ext		v\dst\().16b, v\low\().16b, v\high\().16b, #\n
.endm

.macro _aes_last state, key
	aese		v\state\().16b, v\key\().16b
.endm

/* state = Round(state ^ key).  The pair counts as one, and is never parted: it fuses. */
.macro _aes_round state, key
	aese		v\state\().16b, v\key\().16b
	aesmc		v\state\().16b, v\state\().16b
.endm

.macro _mul_lo dst, a, b
	pmull		v\dst\().1q, v\a\().1d, v\b\().1d
.endm

.macro _mul_hi dst, a, b
	pmull2		v\dst\().1q, v\a\().2d, v\b\().2d
.endm

.macro _address dst, label
	adrp		\dst, \label
	add		\dst, \dst, :lo12:\label
.endm

/* Clobbers x9. */
.macro _constant dst, label
	adrp		x9, \label
	ldr		q\dst, [x9, :lo12:\label]
.endm

/* Both halves of \dst = lo ^ hi of \src.  \mark, if given, goes before each instruction. */
.macro _mid dst, src, mark
	\mark _ext	\dst, \src, \src, 8
	\mark _xor	\dst, \dst, \src
.endm

/*
 * Reduce a product's three parts into \hi.  Each step cancels the lowest 64 bits
 * with a multiple of the modulus: its top bits take a multiply, and its term z^128
 * only exchanges two halves.
 */
.macro _reduce lo, mi, hi, mark
	\mark _top_of_modulus T1
	\mark _mul_lo	T0, \lo, T1
	\mark _xor	\mi, \mi, \lo
	\mark _ext	\lo, \lo, \lo, 8
	\mark _xor	\lo, \lo, \hi
	\mark _xor	\mi, \mi, \lo
	\mark _xor	\mi, \mi, T0
	\mark _mul_lo	T0, \mi, T1
	\mark _ext	\mi, \mi, \mi, 8
	\mark _xor	\hi, \hi, \mi
	\mark _xor	\hi, \hi, T0
.endm

.macro _top_of_modulus dst
	movi		v\dst\().16b, #0xc2
	shl		v\dst\().2d, v\dst\().2d, #56
.endm

/* lo, mi, hi = a * K0, where \m is _mid of \a, and half \half of K1 is that of K0 */
.macro _product lo, mi, hi, a, m, half, mark
	\mark _mul_lo	\lo, \a, K0
	\mark _mul_hi	\hi, \a, K0
	\mark _mul_\half \mi, \m, K1
.endm

/* The same, but added to them */
.macro _add_product lo, mi, hi, a, m, half, mark
	\mark _mul_lo	T0, \a, K0
	\mark _mul_hi	T1, \a, K0
	\mark _mul_\half K1, \m, K1
	\mark _xor	\lo, \lo, T0
	\mark _xor	\hi, \hi, T1
	\mark _xor	\mi, \mi, K1
.endm

	.section	.rodata
	.p2align	4
.Lbswap:
	.byte		15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0
.Lone:			/* int(1, 16) */
	.quad		0, 1 << 56
	.text
