/* SPDX-License-Identifier: GPL-2.0-only */
/* Multiplication in GCM's field, in every lane at once.  arch/field.S has the algebra. */

/* vpclmulqdq's choice of halves.  LO_HI is the register's lo times the first operand's hi. */
.set LO_LO, 0x00
.set HI_LO, 0x01
.set LO_HI, 0x10
.set HI_HI, 0x11

/*
 * Writes \lo, \mi, \hi = the parts of \a * \k.  mid(k) is the half of \kmid that \half
 * names, LO or HI.  Reads \a, \k and \kmid.
 */
.macro _mul a, k, kmid, half, lo, mi, hi
	vpshufd		$SWAP, \a, \mi
	vpclmulqdq	$LO_LO, \k, \a, \lo		/* lo = a.lo * k.lo */
	VXOR		\a, \mi, \mi			/* mid(a) */
	vpclmulqdq	$HI_HI, \k, \a, \hi		/* hi = a.hi * k.hi */
	vpclmulqdq	$LO_\half, \kmid, \mi, \mi	/* mi = mid(a) * mid(k) */
.endm

/* Writes \hi = reduce(\lo, \mi, \hi).  Clobbers \lo, \mi and \tmp. */
.macro _reduce lo, mi, hi, tmp, mark
	/* m = fold(lo) ^ lo ^ mi ^ hi */
	\mark vpclmulqdq $LO_HI, .Lmodulus(%rip), \lo, \tmp	/* lo.lo * g */
#if VL == 64
	\mark vpternlogq $XOR3, \lo, \hi, \mi			/* lo ^ mi ^ hi */
	\mark vpshufd	$SWAP, \lo, \lo
	\mark vpternlogq $XOR3, \lo, \tmp, \mi			/* ^ swap(lo) ^ lo.lo * g */
#else
	\mark vpxor	\lo, \mi, \mi				/* lo ^ mi */
	\mark vpshufd	$SWAP, \lo, \lo
	\mark vpxor	\hi, \lo, \lo
	\mark vpxor	\lo, \mi, \mi				/* ^ hi ^ swap(lo) */
	\mark vpxor	\tmp, \mi, \mi				/* ^ lo.lo * g */
#endif
	/* hi ^= fold(m) */
	\mark vpclmulqdq $LO_HI, .Lmodulus(%rip), \mi, \tmp	/* m.lo * g */
	\mark vpshufd	$SWAP, \mi, \mi
#if VL == 64
	\mark vpternlogq $XOR3, \mi, \tmp, \hi			/* hi ^ swap(m) ^ m.lo * g */
#else
	\mark vpxor	\mi, \hi, \hi				/* hi ^ swap(m) */
	\mark vpxor	\tmp, \hi, \hi				/* ^ m.lo * g */
#endif
.endm

/*
 * The rest are for a hash in the weave.  They take two vectors at a time, \a and \b,
 * whose multipliers ka and kb lie \apart bytes apart, from \table(KEY,POWER,\scale) on.
 * \scale is the size of the table's entries over 16, since POWER counts 16 for each.
 */

/* \how to add to a sum */
.set ADD_TO_REG, 0	/* It is in a register. */
.set ADD_TO_SPILLED, 1	/* It is in memory, unless there are 32 registers. */
.set START_SUM, 2	/* It is in a register, and this is its first term. */

/* \acc ^= TMP0 ^ \product.  Clobbers TMP0. */
.macro _accumulate product, acc, how
.if \how == START_SUM
	_hash VXOR	\product, TMP0, \acc
.elseif VL == 64
	_hash vpternlogq $XOR3, \product, TMP0, \acc
.elseif \how == ADD_TO_REG
	_hash vpxor	\product, TMP0, TMP0
	_hash vpxor	TMP0, \acc, \acc
.else
	_hash vpxor	\product, TMP0, TMP0
	_hash vpxor	\acc, TMP0, TMP0
	_hash vmovdqu	TMP0, \acc
.endif
.endm

/*
 * Writes TMP0 = \a_halves of \a and ka, and \product = \b_halves of \b and kb, multiplied.
 * Reads \a, \b and POWER.
 *
 * The pair is a step of its own: Zen 3 issues multiplies from microcode, and loses the
 * rest of a cycle's dispatch slots each time it switches to them.
 */
.macro _mul_pair a_halves, b_halves, a, b, product, table, scale, apart
	_hash_step
	_hash vpclmulqdq $\a_halves, \table(KEY,POWER,\scale), \a, TMP0
	_hash vpclmulqdq $\b_halves, \table+\apart(KEY,POWER,\scale), \b, \product
	_hash_step
.endm

/*
 * The outer parts of a * ka ^ b * kb.
 * Reads \a, \b and POWER.  Updates \lo and \hi.  Clobbers TMP0 and \tmp.
 */
.macro _mul_outer a, b, tmp, table, scale, apart, lo, hi, how
	_mul_pair	LO_LO, LO_LO, \a, \b, \tmp, \table, \scale, \apart
	_accumulate	\tmp, \lo, \how		/* lo ^= a.lo * ka.lo ^ b.lo * kb.lo */
	_mul_pair	HI_HI, HI_HI, \a, \b, \tmp, \table, \scale, \apart
	_accumulate	\tmp, \hi, \how		/* hi ^= a.hi * ka.hi ^ b.hi * kb.hi */
.endm

/*
 * Writes mid(\a) to the low half of each lane of \a, and mid(\b) to the high.  Clobbers TMP0.
 *
 * Packing them in one vector saves an instruction.  A blend does half of the packing,
 * since shuffles compete with multiplies for a port.
 */
.macro _pack_mids a, b
	_hash vshufpd	$(0x55 >> (8 - 2 * LANES)), \b, \a, TMP0	/* halves a.hi, b.lo */
#if VL == 16
	_hash vblendps	$0xc, \b, \a, \a				/* halves a.lo, b.hi */
#elif VL == 32
	_hash vpblendd	$0xcc, \b, \a, \a
#else
	_hash vpblendmq	\b, \a, \a{HIGH_HALVES}
#endif
	_hash VXOR	TMP0, \a, \a					/* halves mid(a), mid(b) */
.endm

/*
 * The middle part.  Here \table has mid(ka) and mid(kb), in the halves that \half names.
 * Reads \a, \b and POWER.  Updates \mi.  Clobbers \a, \b and TMP0.
 */
.macro _mul_middle a, b, table, half, scale, apart, mi, how
	_pack_mids	\a, \b
	_mul_pair	LO_\half, HI_\half, \a, \a, \b, \table, \scale, \apart
	_accumulate	\b, \mi, \how		/* mi ^= mid(a) * mid(ka) ^ mid(b) * mid(kb) */
.endm
