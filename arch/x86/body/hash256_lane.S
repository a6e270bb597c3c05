/* SPDX-License-Identifier: GPL-2.0-only */
/* GHASH-256's products for a unit, with one lane.  See hash256.S. */

/*
 * \lo, \hi = \from_lo, \from_hi ^ the outer parts of \a * k.  k is at \table(KEY,POWER,\scale),
 * and is loaded once for both.  Reads \a and POWER.  Clobbers TMP0 and TMP1.
 */
.macro _lane_outer a, table, scale, from_lo, from_hi, lo, hi
	_hash vmovdqa	\table(KEY,POWER,\scale), TMP1
	_hash vpclmulqdq $LO_LO, TMP1, \a, TMP0
	_hash vpclmulqdq $HI_HI, \a, TMP1, TMP1
	_hash_step
	_hash vpxor	\from_lo, TMP0, \lo			/* lo ^= a.lo * k.lo */
	_hash vpxor	\from_hi, TMP1, \hi			/* hi ^= a.hi * k.hi */
.endm

/*
 * ACC_* = (\lo, \mi, \hi) ^ FACTOR0 * ka ^ FACTOR1 * kb, for two neighbouring blocks.  ka is
 * in \table, and mid(ka) in the \half of \mids.  Clobbers the FACTORs, TMP0 and TMP1.
 */
.macro _lane_pair table, mids, half, scale, lo, mi, hi
	_lane_outer	FACTOR0, \table, \scale, \lo, \hi, ACC_LO, ACC_HI
	_lane_outer	FACTOR1, \table+16*\scale, \scale, ACC_LO, ACC_HI, ACC_LO, ACC_HI
	_pack_mids	FACTOR0, FACTOR1
	_mul_pair	LO_\half, HI_\half, FACTOR0, FACTOR0, FACTOR1, \mids, \scale, 16*\scale
	_hash vpxor	FACTOR1, TMP0, TMP0
	_hash vpxor	\mi, TMP0, ACC_MI	/* mi ^= mid(a) * mid(ka) ^ mid(b) * mid(kb) */
.endm

/* The same for a0 * u if \n is even, or else a1 * v, from pending vectors \n and \n + 2 */
.macro _lane_words n, lo=ACC_LO, mi=ACC_MI, hi=ACC_HI
	_load_pending	\n, FACTOR0
	_load_pending	(\n+2), FACTOR1
	_lane_pair	WORDS+16*\n, WORD_MIDS+16*\n, LO, 2, \lo, \mi, \hi
.endm

/* The same for (a0 ^ a1) * w, from pending vectors \n to \n + 3 */
.macro _lane_sums n, lo=ACC_LO, mi=ACC_MI, hi=ACC_HI
	_load_pending	\n, FACTOR0
	_hash vpxor	F_PENDING+(\n+1)*VL(%rsp), FACTOR0, FACTOR0
	_load_pending	(\n+2), FACTOR1
	_hash vpxor	F_PENDING+(\n+3)*VL(%rsp), FACTOR1, FACTOR1
	_lane_pair	SUMS+8*\n, SUM_MIDS+8*\n, HI, 1, \lo, \mi, \hi
.endm

/* Writes \lo, \mi and \hi, which are in the frame, = ACC_*. */
.macro _spill_parts lo, mi, hi
	_hash vmovdqa	ACC_LO, \lo
	_hash vmovdqa	ACC_MI, \mi
	_hash vmovdqa	ACC_HI, \hi
.endm

/*
 * As _hash256_unit, beside a stream.  The three sums take turns in ACC_*, and c0 comes
 * last.  The first block may be waiting for the last group's reduction.
 */
.macro _hash256_in_turns
	_spill_parts	C0_LO, C0_MI, C0_HI
	_lane_sums	4, SUM_LO, SUM_MI, SUM_HI
	_lane_sums	0
	_spill_parts	SUM_LO, SUM_MI, SUM_HI
	_lane_words	5, C1_LO, C1_MI, C1_HI
	_lane_words	1
	_spill_parts	C1_LO, C1_MI, C1_HI
	_lane_words	4, C0_LO, C0_MI, C0_HI
	_lane_words	0
.endm

/* \lo, \mi, \hi ^= \a * k, as above.  Reads mid(a) in \mid.  Clobbers TMP0 and TMP1. */
.macro _mul_held a, mid, table, mids, half, scale, lo, mi, hi
	_lane_outer	\a, \table, \scale, \lo, \hi, \lo, \hi
	_hash vpclmulqdq $LO_\half, \mids(KEY,POWER,\scale), \mid, TMP0
	_hash vpxor	TMP0, \mi, \mi				/* mi ^= mid(a) * mid(k) */
.endm

/*
 * As _hash256_unit if PARTS_IN_REGS, for the block at pending vector \n.  Shuffles share
 * a port with the multiplies, so loads bring the high halves down instead.
 */
.macro _hash256_held n
	_load_pending	\n, FACTOR0
	_load_pending	(\n+1), FACTOR1
	_hash vmovq	F_PENDING+8+\n*VL(%rsp), MID0
	_hash vmovq	F_PENDING+8+(\n+1)*VL(%rsp), MID1
	_hash vpxor	FACTOR0, MID0, MID0
	_hash vpxor	FACTOR1, MID1, MID1
	_mul_held	FACTOR0, MID0, WORDS+16*\n, WORD_MIDS+16*\n, LO, 2, \
			ACC_LO, ACC_MI, ACC_HI				/* a0 * u */
	_mul_held	FACTOR1, MID1, WORDS+16+16*\n, WORD_MIDS+16+16*\n, LO, 2, \
			HELD_C1_LO, HELD_C1_MI, HELD_C1_HI		/* a1 * v */
	_hash vpxor	FACTOR1, FACTOR0, FACTOR0
	_hash vpxor	MID1, MID0, MID0
	_mul_held	FACTOR0, MID0, SUMS+8*\n, SUM_MIDS+8*\n, HI, 1, \
			HELD_SUM_LO, HELD_SUM_MI, HELD_SUM_HI		/* (a0 ^ a1) * w */
.endm

/*
 * The weave's hash: add each pending block, times its power, to the parts.
 * Reads the pending unit and POWER.  Updates the parts.
 * Clobbers the FACTORs, TMP0, TMP1, and either MID0 and MID1 or C0_*.
 */
.macro _hash256_unit
.if PARTS_IN_REGS
.irp n, 2,4,6,0
	_hash256_held	\n
.endr
.else
	_hash256_in_turns
.endif
.endm
