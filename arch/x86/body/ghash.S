/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Multiplication in GCM's field, in every lane at once.
 *
 * Carry-less multiplies are the scarce resource, so each product takes three, by
 * Karatsuba: lo * lo, hi * hi and (lo ^ hi) * (lo ^ hi).  Any number of products
 * are summed in those three parts, and only the sum is put together and reduced.
 */

/* lo, mi, hi = a * k.  Half \half of \kmid is k's lo ^ hi. */
.macro _mul a, k, kmid, half, lo, mi, hi
	vpshufd		$0x4e, \a, \mi
	vpclmulqdq	$0x00, \k, \a, \lo
	VXOR		\a, \mi, \mi
	vpclmulqdq	$0x11, \k, \a, \hi
	vpclmulqdq	$(\half << 4), \kmid, \mi, \mi
.endm

/*
 * Reduce the three parts into \hi.  Each step cancels the lowest 64 bits with a
 * multiple of the modulus: its top bits take a multiply, and its term z^128 only
 * exchanges two halves.  \mark, if given, goes before each instruction.
 */
.macro _reduce lo, mi, hi, t, mark
	\mark vpclmulqdq $0x10, .Lmodulus(%rip), \lo, \t
	\mark VXOR	\lo, \mi, \mi
	\mark vpshufd	$0x4e, \lo, \lo
	\mark VXOR	\hi, \lo, \lo
	\mark VXOR	\lo, \mi, \mi
	\mark VXOR	\t, \mi, \mi
	\mark vpclmulqdq $0x10, .Lmodulus(%rip), \mi, \t
	\mark vpshufd	$0x4e, \mi, \mi
	\mark VXOR	\mi, \hi, \hi
	\mark VXOR	\t, \hi, \hi
.endm
