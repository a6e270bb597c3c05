/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * GHASH-256.  By keys.h, a block takes three products in GCM's field, and so
 * nine multiplies.  Each has a register to gather in.
 */

.macro _hash256_load
	.set WIDE, 1
	.set GROUP, GEM_POWERS
	_ld		A0, [PASS, #PASS_HASH]
	_ld		A1, [PASS, #PASS_HASH+16]
	/* BLOCKS = ceil(LEN / 32) + (trailer != 0) */
	add		BLOCKS, LEN, #31
	lsr		BLOCKS, BLOCKS, #5
	ldr		x9, [PASS, #PASS_TRAILER]
	cmp		x9, #0
	cinc		BLOCKS, BLOCKS, ne
.endm

.macro _hash256_store
	_st		A0, [PASS, #PASS_HASH]
	_st		A1, [PASS, #PASS_HASH+16]
.endm

/* Put the trailer after a short unit's data.  If there is none, this is more padding. */
.macro _hash256_trailer
	add		x9, TAIL, #31
	and		x9, x9, #-32
	add		x9, sp, x9
	ldr		d0, [PASS, #PASS_TRAILER]
	_permute	0, 0, BSWAP
	_st		0, [x9, #F_HASHED+16]
.endm

/* Start a group at power x9: add the hash so far to its first block, and clear the sums. */
.macro _hash256_begin
	add		WIDE_POWER, KEY, x9, lsl #5
	ldp		q30, q31, [sp, #F_HASHED]
	_xor		T0, T0, A0
	_xor		T1, T1, A1
	stp		q30, q31, [sp, #F_HASHED]
.irp sum, LO, MI, HI, C1_LO, C1_MI, C1_HI, SUM_LO, SUM_MI, SUM_HI
	_zero		\sum
.endr
.endm

/* Multiply A0 and A1 by power \n from here.  \product starts the sums or adds to them. */
.macro _hash256_block n, product, mark
	_mid		M0, A0, \mark
	_mid		M1, A1, \mark
	\mark _ld	K0, [WIDE_POWER, #GEM_KEY_WORDS+32*\n]
	\mark _ld	K1, [WIDE_POWER, #GEM_KEY_MIDS+32*\n]
	_cut
	\product	LO, MI, HI, A0, M0, lo, \mark
	\mark _ld	K0, [WIDE_POWER, #GEM_KEY_WORDS+32*\n+16]
	\mark _ld	K1, [WIDE_POWER, #GEM_KEY_MIDS+32*\n+16]
	_cut
	\product	C1_LO, C1_MI, C1_HI, A1, M1, lo, \mark
	\mark _xor	A0, A0, A1
	\mark _xor	M0, M0, M1
	\mark _ld	K0, [POWER, #GEM_KEY_SUMS+16*\n]
	\mark _ld	K1, [POWER, #GEM_KEY_MIDS+16*\n]
	_cut
	\product	SUM_LO, SUM_MI, SUM_HI, A0, M0, hi, \mark
.endm

.macro _hash256_input n, a0, a1
	_hash_input	A0, \a0
	_hash_input	A1, \a1
	_hash256_block	\n, _add_product, _h
	_cut
.endm

.macro _hash256_unit
	_hash256_input	0, 0, 1
	_hash256_input	1, 2, 3
	_hash256_input	2, 4, 5
	_hash256_input	3, 6, 7
.endm

/* The padding of the last unit is zero, so whatever it is multiplied by will do. */
.macro _hash256_last
	_hash_until	.Lsteps
.endm

.macro _hash256_half dst, lo, mi, hi, bswap
	_xor		\lo, \lo, SUM_LO
	_xor		\mi, \mi, SUM_MI
	_xor		\hi, \hi, SUM_HI
	_reduce		\lo, \mi, \hi
	_permute	\dst, \hi, \bswap
.endm

.macro _hash256_end bswap=BSWAP
	_hash256_half	A0, LO, MI, HI, \bswap
	_hash256_half	A1, C1_LO, C1_MI, C1_HI, \bswap
.endm

/* void gemcrypt_hash256(key, pass, dst, src, len, offset) */
SYM_FUNC_START(gemcrypt_hash256_ce)
	_bulk		_hash256, _copy
SYM_FUNC_END(gemcrypt_hash256_ce)

/* void gemcrypt_mul256(key, u8 dst[32], const u8 src[32], const u8 mask[32], power) */
SYM_FUNC_START(gemcrypt_mul256_ce)
	fmov		x15, d15	/* LO is the caller's */
	_constant	2, .Lbswap
	mov		w9, #GEM_POWERS
	sub		w9, w9, w4
	add		POWER, x0, x9, lsl #4
	add		WIDE_POWER, x0, x9, lsl #5
	ldp		q0, q1, [x2]
	_permute	A0, 0, 2
	_permute	A1, 1, 2
	_hash256_block	0, _product
	_hash256_end	2
	ldp		q0, q1, [x3]
	_xor		0, 0, A0
	_xor		1, 1, A1
	stp		q0, q1, [x1]
	fmov		d15, x15
	ret
SYM_FUNC_END(gemcrypt_mul256_ce)
