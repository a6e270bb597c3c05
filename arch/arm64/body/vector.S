/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Operations on whole vectors, and the constants that all files use.  As in the
 * instructions, the destination comes first.  Each macro reads and writes what its
 * equation shows.
 */

/* dst = the 16 bytes at \address */
.macro _ld dst, address:vararg
	ldr		\dst\()_Q, \address
.endm

/* The 16 bytes at \address = src */
.macro _st src, address:vararg
	str		\src\()_Q, \address
.endm

/* first, second = the 32 bytes at \address */
.macro _ldp first, second, address:vararg
	ldp		\first\()_Q, \second\()_Q, \address
.endm

/* The 32 bytes at \address = first, second */
.macro _stp first, second, address:vararg
	stp		\first\()_Q, \second\()_Q, \address
.endm

/* dst = the 16 bytes at \label.  Clobbers SCRATCH. */
.macro _constant dst, label
	adrp		SCRATCH, \label
	ldr		\dst\()_Q, [SCRATCH, :lo12:\label]
.endm

/* dst = 0 */
.macro _zero dst
	movi		\dst\().16b, #0
.endm

/* dst = src */
.macro _mov dst, src
	mov		\dst\().16b, \src\().16b
.endm

/* dst = a ^ b */
.macro _xor dst, a, b
	eor		\dst\().16b, \a\().16b, \b\().16b
.endm

/* dst[i] = src[order[i]], for each byte i */
.macro _permute dst, src, order
	tbl		\dst\().16b, {\src\().16b}, \order\().16b
.endm

/* dst = (low || high)[n:n + 16] */
.macro _ext dst, low, high, n
	ext		\dst\().16b, \low\().16b, \high\().16b, #\n
.endm

/* state = Round(state ^ key).  The pair counts as one, and is never parted: it fuses. */
.macro _aes_round state, key
	aese		\state\().16b, \key\().16b
	aesmc		\state\().16b, \state\().16b
.endm

/* The same without MixColumns.  AES still needs the XOR of its last round key after it. */
.macro _aes_last state, key
	aese		\state\().16b, \key\().16b
.endm

/* dst = a.lo * b.lo */
.macro _mul_lo dst, a, b
	pmull		\dst\().1q, \a\().1d, \b\().1d
.endm

/* dst = a.hi * b.hi */
.macro _mul_hi dst, a, b
	pmull2		\dst\().1q, \a\().2d, \b\().2d
.endm

	.section	.rodata
	.p2align	4
.Lbswap:		/* _permute's order to reverse the bytes */
	.byte		15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0
.Lone:			/* int(1, 16) */
	.quad		0, 1 << 56
	.text
