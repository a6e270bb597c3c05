/* SPDX-License-Identifier: GPL-2.0-only */
/* Multiplication in GCM's field.  arch/field.S has the algebra. */

/* Writes mid(\src) to both halves of \dst. */
.macro _mid dst, src, mark
	\mark _ext	\dst, \src, \src, 8		/* swap(src) */
	\mark _xor	\dst, \dst, \src
.endm

/* Writes g to both halves of \dst. */
.macro _make_g dst
	movi		\dst\().16b, #G_TOP_BYTE
	shl		\dst\().2d, \dst\().2d, #56
.endm

/* Writes \hi = reduce(\lo, \mi, \hi).  Clobbers \lo, \mi, TMP0 and TMP1. */
.macro _reduce lo, mi, hi, mark
	\mark _make_g	TMP1

	/* m = fold(lo) ^ lo ^ mi ^ hi */
	\mark _mul_lo	TMP0, \lo, TMP1			/* lo.lo * g */
	\mark _xor	\mi, \mi, \lo			/* lo ^ mi */
	\mark _ext	\lo, \lo, \lo, 8
	\mark _xor	\lo, \lo, \hi
	\mark _xor	\mi, \mi, \lo			/* ^ hi ^ swap(lo) */
	\mark _xor	\mi, \mi, TMP0			/* ^ lo.lo * g */

	/* hi ^= fold(m) */
	\mark _mul_lo	TMP0, \mi, TMP1			/* m.lo * g */
	\mark _ext	\mi, \mi, \mi, 8
	\mark _xor	\hi, \hi, \mi			/* hi ^ swap(m) */
	\mark _xor	\hi, \hi, TMP0			/* ^ m.lo * g */
.endm

/*
 * Writes \lo, \mi, \hi = the parts of \a * k.  Reads \a, mid(a) in \a_mid, k in FACTOR,
 * and mid(k) in the half of FACTOR_MID that \half names, lo or hi.
 */
.macro _product lo, mi, hi, a, a_mid, half, mark
	\mark _mul_lo	\lo, \a, FACTOR			/* lo = a.lo * k.lo */
	\mark _mul_hi	\hi, \a, FACTOR			/* hi = a.hi * k.hi */
	\mark _mul_\half \mi, \a_mid, FACTOR_MID	/* mi = mid(a) * mid(k) */
.endm

/* The same, but it updates them by adding.  Clobbers FACTOR_MID, TMP0 and TMP1. */
.macro _add_product lo, mi, hi, a, a_mid, half, mark
	_product	TMP0, FACTOR_MID, TMP1, \a, \a_mid, \half, \mark
	\mark _xor	\lo, \lo, TMP0			/* lo ^= a.lo * k.lo */
	\mark _xor	\hi, \hi, TMP1			/* hi ^= a.hi * k.hi */
	\mark _xor	\mi, \mi, FACTOR_MID		/* mi ^= mid(a) * mid(k) */
.endm
