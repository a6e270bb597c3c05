/* SPDX-License-Identifier: GPL-2.0-only */
/* What differs between the vector lengths, and the constants that all files use. */

.set LANES, VL / 16

/* Vn is register n at full length, and Xn is its low lane. */
.irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
	.set X\n, %xmm\n
#if VL == 16
	.set V\n, %xmm\n
#elif VL == 32
	.set V\n, %ymm\n
#else
	.set V\n, %zmm\n
#endif
.endr

#if VL == 16
#define VBCAST		vmovdqu
#define VBCAST64	vmovddup
#elif VL == 32
#define VBCAST		vbroadcasti128
#define VBCAST64	vpbroadcastq
#else
#define VBCAST		vbroadcasti32x4
#define VBCAST64	vpbroadcastq
#endif

#if VL == 64
#define VMOV	vmovdqu64
#define VXOR	vpxorq
#define VAND	vpandq
#else
#define VMOV	vmovdqu
#define VXOR	vpxor
#define VAND	vpand
#endif

/* Copy the low lane of register \n to all lanes of \dst. */
.macro _spread n, dst
#if VL == 16
	vmovdqa		X\n, \dst
#elif VL == 32
	vinserti128	$1, X\n, V\n, \dst
#else
	vshufi64x2	$0, V\n, V\n, \dst
#endif
.endm

/* dst ^= a ^ b, where \a is a register and is clobbered */
.macro _xor3 a, b, dst
#if VL == 64
	vpternlogq	$0x96, \b, \a, \dst
#else
	vpxor		\b, \a, \a
	vpxor		\a, \dst, \dst
#endif
.endm

/* Spare the CPU the cost of dirty upper halves in whatever runs next. */
.macro _zero_upper
#if VL > 16
	vzeroupper
#endif
.endm

.section .rodata
.p2align 6
.Lbswap:
.rept LANES
	.byte		15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0
.endr

/* The modulus without z^128 */
.Lmodulus:
.rept LANES
	.quad		1, 0xc200000000000000
.endr

/*
 * Row j is the byte j and 15 zeros.  So a load from p bytes before it gives the
 * counter j at byte p of a zero block, and j + 1 in the next lane.
 */
	.zero		16
.Lrows:
.set .Lrow, 0
.rept GEMCRYPT_WINDOW / 128 + 4 * LANES
	.quad		.Lrow, 0
	.set .Lrow, .Lrow + 1
.endr

.text
