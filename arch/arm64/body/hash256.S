/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * GHASH-256.  By keys.h, the product of a block a0 + a1*y and a power of KH is c0 + c1*y:
 *
 *	c0 = a0 * u ^ (a0 ^ a1) * w
 *	c1 = a1 * v ^ (a0 ^ a1) * w
 *
 * That is three products in GCM's field, and so nine multiplies.  Each has a register to
 * gather in: "the parts" are ACC_* for a0 * u, C1_* for a1 * v, and SUM_* for the third.
 *
 * Between groups, "the hash so far" is in WORD0 and WORD1, in memory's byte order.
 */

/*
 * Reads LEN, pass->hash and pass->trailer.  Writes the hash so far and BLOCKS.
 * Clobbers SCRATCH and the flags.
 */
.macro _hash256_load
	.set IS_GHASH256, 1
	.set GROUP_BLOCKS, GEM_POWERS
	_ld		WORD0, [PASS, #PASS_HASH]
	_ld		WORD1, [PASS, #PASS_HASH+16]
	/* BLOCKS = ceil(LEN / 32) + (trailer != 0) */
	add		BLOCKS, LEN, #31
	lsr		BLOCKS, BLOCKS, #5
	ldr		SCRATCH, [PASS, #PASS_TRAILER]
	cmp		SCRATCH, #0
	cinc		BLOCKS, BLOCKS, ne
.endm

/* Writes pass->hash = the hash so far. */
.macro _hash256_store
	_st		WORD0, [PASS, #PASS_HASH]
	_st		WORD1, [PASS, #PASS_HASH+16]
.endm

/*
 * Make the block after a short unit's data int(trailer, 32); it is zeros until now.  With
 * no trailer this is only more padding, and may fall in F_STAGED.
 * Reads TAIL, pass->trailer and BSWAP.  Updates the pending unit.  Clobbers SCRATCH and BYTES.
 */
.macro _hash256_trailer
	add		SCRATCH, TAIL, #31
	and		SCRATCH, SCRATCH, #-32
	add		SCRATCH, sp, SCRATCH
	ldr		BYTES_D, [PASS, #PASS_TRAILER]
	_permute	BYTES, BYTES, BSWAP		/* int(trailer, 16) */
	_st		BYTES, [SCRATCH, #F_PENDING+16]
.endm

/*
 * Begin a group at the pending unit.  Reads the hash so far, and its first power's index in
 * SCRATCH.  Updates the pending unit.  Writes WORD_POWER, and the parts = 0.
 * Clobbers TMP0 and TMP1.
 */
.macro _hash256_begin
	add		WORD_POWER, KEY, SCRATCH, lsl #5
	_ldp		TMP0, TMP1, [sp, #F_PENDING]
	_xor		TMP0, TMP0, WORD0		/* X[0] ^= S */
	_xor		TMP1, TMP1, WORD1
	_stp		TMP0, TMP1, [sp, #F_PENDING]
.irp part, ACC_LO, ACC_MI, ACC_HI, C1_LO, C1_MI, C1_HI, SUM_LO, SUM_MI, SUM_HI
	_zero		\part
.endr
.endm

/* Start a new step, if this is in a hash.  Emits nothing. */
.macro _step_if mark
.ifnb \mark
	_hash_step
.endif
.endm

/*
 * Multiply the block in WORD0 and WORD1 by the power that is \n entries on from POWER.
 * Reads those and WORD_POWER.  Writes the parts if \product is _product, and updates them
 * if it is _add_product.  Clobbers WORD0, WORD0_MID, WORD1_MID, FACTOR, FACTOR_MID and,
 * with _add_product, TMP0 and TMP1.
 */
.macro _hash256_block n, product, mark
	_mid		WORD0_MID, WORD0, \mark
	_mid		WORD1_MID, WORD1, \mark
	\mark _ld	FACTOR, [WORD_POWER, #GEM_KEY_WORDS+32*\n]
	\mark _ld	FACTOR_MID, [WORD_POWER, #GEM_KEY_MIDS+32*\n]
	_step_if	\mark
	\product	ACC_LO, ACC_MI, ACC_HI, WORD0, WORD0_MID, lo, \mark	/* a0 * u */
	\mark _ld	FACTOR, [WORD_POWER, #GEM_KEY_WORDS+32*\n+16]
	\mark _ld	FACTOR_MID, [WORD_POWER, #GEM_KEY_MIDS+32*\n+16]
	_step_if	\mark
	\product	C1_LO, C1_MI, C1_HI, WORD1, WORD1_MID, lo, \mark	/* a1 * v */
	\mark _xor	WORD0, WORD0, WORD1			/* a0 ^ a1 */
	\mark _xor	WORD0_MID, WORD0_MID, WORD1_MID		/* mid(a0 ^ a1) */
	\mark _ld	FACTOR, [POWER, #GEM_KEY_SUMS+16*\n]
	\mark _ld	FACTOR_MID, [POWER, #GEM_KEY_MIDS+16*\n]
	_step_if	\mark
	\product	SUM_LO, SUM_MI, SUM_HI, WORD0, WORD0_MID, hi, \mark	/* (a0 ^ a1) * w */
.endm

/* As _hash256_unit, for block \n, which is pending vectors \a0 and \a1 */
.macro _hash256_pending n, a0, a1
	_load_pending	WORD0, \a0
	_load_pending	WORD1, \a1
	_hash256_block	\n, _add_product, _hash
	_hash_step
.endm

/*
 * The weave's hash: add each pending block, times its power, to the parts.
 * Reads the pending unit, POWER, WORD_POWER and BSWAP.  Updates the parts.
 * Clobbers the hash's other vectors, 24 to 31.
 */
.macro _hash256_unit
	_hash256_pending 0, 0, 1
	_hash256_pending 1, 2, 3
	_hash256_pending 2, 4, 5
	_hash256_pending 3, 6, 7
.endm

/*
 * The same, for the last unit.  Its padding is zero, so whatever lies beyond the tables
 * will do to multiply that by.
 */
.macro _hash256_last
	_hash_rest
.endm

/*
 * Writes \dst = c0 or c1, in memory's byte order.  Reads SUM_*, \bswap, and \lo, \mi and
 * \hi, the parts of a0 * u or a1 * v.  Clobbers those three, TMP0 and TMP1.
 */
.macro _hash256_half dst, lo, mi, hi, bswap
	_xor		\lo, \lo, SUM_LO		/* ^ (a0 ^ a1) * w */
	_xor		\mi, \mi, SUM_MI
	_xor		\hi, \hi, SUM_HI
	_reduce		\lo, \mi, \hi
	_permute	\dst, \hi, \bswap
.endm

/* Reads the parts and \bswap.  Writes the hash so far.  Clobbers ACC_*, C1_*, TMP0 and TMP1. */
.macro _hash256_end bswap=BSWAP
	_hash256_half	WORD0, ACC_LO, ACC_MI, ACC_HI, \bswap
	_hash256_half	WORD1, C1_LO, C1_MI, C1_HI, \bswap
.endm

/*
 * void gemcrypt_hash256_ce(const struct gemcrypt_gem_key *key, struct gemcrypt_pass *pass,
 *			    u8 *dst, const u8 *src, unsigned int len, unsigned int offset)
 */
SYM_FUNC_START(gemcrypt_hash256_ce)
	_bulk		hash=_hash256, stream=_none, action=COPY_AND_HASH
SYM_FUNC_END(gemcrypt_hash256_ce)

#define EXPONENT	w4
#define SAVED_D15	x15
	_vector	MUL_BYTES0, 0	/* src, then the mask, then dst */
	_vector	MUL_BYTES1, 1
	_vector	MUL_BSWAP, 2	/* BSWAP would have to be saved. */

/*
 * void gemcrypt_mul256_ce(const struct gemcrypt_gem_key *key, u8 dst[32], const u8 src[32],
 *			   const u8 mask[32], unsigned int power)
 *
 * dst = src * KH^power ^ mask, for 1 <= power <= GEM_POWERS
 */
SYM_FUNC_START(gemcrypt_mul256_ce)
	fmov		SAVED_D15, ACC_LO_D		/* It is the caller's. */
	_constant	MUL_BSWAP, .Lbswap
	mov		SCRATCH_32, #GEM_POWERS
	sub		SCRATCH_32, SCRATCH_32, EXPONENT	/* the index of KH^power */
	add		POWER, KEY, SCRATCH, lsl #4
	add		WORD_POWER, KEY, SCRATCH, lsl #5
	_ldp		MUL_BYTES0, MUL_BYTES1, [IN]
	_permute	WORD0, MUL_BYTES0, MUL_BSWAP
	_permute	WORD1, MUL_BYTES1, MUL_BSWAP
	_hash256_block	0, _product
	_hash256_end	bswap=MUL_BSWAP
	_ldp		MUL_BYTES0, MUL_BYTES1, [MASK]
	_xor		MUL_BYTES0, MUL_BYTES0, WORD0
	_xor		MUL_BYTES1, MUL_BYTES1, WORD1
	_stp		MUL_BYTES0, MUL_BYTES1, [OUT]
	fmov		ACC_LO_D, SAVED_D15
	ret
SYM_FUNC_END(gemcrypt_mul256_ce)
