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
#if VL == 64
	\mark vpternlogq $0x96, \lo, \hi, \mi
	\mark vpshufd	$0x4e, \lo, \lo
	\mark vpternlogq $0x96, \lo, \t, \mi
#else
	\mark vpxor	\lo, \mi, \mi
	\mark vpshufd	$0x4e, \lo, \lo
	\mark vpxor	\hi, \lo, \lo
	\mark vpxor	\lo, \mi, \mi
	\mark vpxor	\t, \mi, \mi
#endif
	\mark vpclmulqdq $0x10, .Lmodulus(%rip), \mi, \t
	\mark vpshufd	$0x4e, \mi, \mi
#if VL == 64
	\mark vpternlogq $0x96, \mi, \t, \hi
#else
	\mark vpxor	\mi, \hi, \hi
	\mark vpxor	\t, \hi, \hi
#endif
.endm

/* The ways to add to a sum: it is in a register, may be in memory, or starts here. */
.set IN_REG, 0
.set SPILLED, 1
.set FRESH, 2

/* acc ^= t ^ u */
.macro _accumulate t, u, acc, how
.if \how == FRESH
	_h VXOR		\u, \t, \acc
.elseif VL == 64
	_h vpternlogq	$0x96, \u, \t, \acc
.elseif \how == IN_REG
	_h vpxor	\u, \t, \t
	_h vpxor	\t, \acc, \acc
.else
	_h vpxor	\u, \t, \t
	_h vpxor	\acc, \t, \t
	_h vmovdqu	\t, \acc
.endif
.endm

/*
 * T and \u = halves of \a and \b times powers that lie \stride apart at \table.
 * The pair is a step of its own: Zen 3 issues multiplies from microcode, and
 * loses the rest of a cycle's dispatch slots each time it switches to them.
 */
.macro _mul_pair a_halves, b_halves, a, b, u, table, scale, stride
	_cut
	_h vpclmulqdq	$(\a_halves), \table(KEY,POWER,\scale), \a, T
	_h vpclmulqdq	$(\b_halves), \table+\stride(KEY,POWER,\scale), \b, \u
	_cut
.endm

/*
 * The outer and the middle products of two vectors.  Packing both middle
 * operands in one vector saves an instruction, and clobbers \a and \b.  A blend
 * does half of the packing, since shuffles compete with multiplies for a port.
 */
.macro _mul_outer a, b, u, table, scale, stride, lo, hi, how
	_mul_pair	0x00, 0x00, \a, \b, \u, \table, \scale, \stride
	_accumulate	T, \u, \lo, \how
	_mul_pair	0x11, 0x11, \a, \b, \u, \table, \scale, \stride
	_accumulate	T, \u, \hi, \how
.endm

.macro _mul_middle a, b, half, table, scale, stride, mi, how
	_h vshufpd	$(0x55 >> (8 - 2 * LANES)), \b, \a, T
#if VL == 16
	_h vblendps	$0xc, \b, \a, \a
#elif VL == 32
	_h vpblendd	$0xcc, \b, \a, \a
#else
	_h vpblendmq	\b, \a, \a{HIGH_HALVES}
#endif
	_h VXOR		T, \a, \a
	_mul_pair	\half*16, \half*16+1, \a, \a, \b, \table, \scale, \stride
	_accumulate	T, \b, \mi, \how
.endm
