/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * GHASH-256.  By keys.h, it is two sums of products in GCM's field:
 *
 *  - each 16-byte word of the data times its u or v.  Even lanes gather c0, and
 *    odd lanes c1, so the data is multiplied just as it lies in memory;
 *  - each block's a0 ^ a1 times its w.  This goes into both c0 and c1.
 *
 * That is nine multiplies for 32 bytes.  With 16 registers, the stream needs so
 * many that only one set of partial sums stays in them; a store and a load cost
 * no arithmetic port.
 */

/* The ends of the tables, since POWER counts up to zero */
.set WORDS, GEM_KEY_WORDS + 32 * GEM_POWERS
.set WORD_MIDS, GEM_KEY_MIDS + 32 * GEM_POWERS
.set SUMS, GEM_KEY_SUMS + 16 * GEM_POWERS
.set SUM_MIDS, GEM_KEY_MIDS + 16 * GEM_POWERS

#if VL == 64
#define SUM_LO	%zmm17
#define SUM_MI	%zmm18
#define SUM_HI	%zmm19
#define HELD	%zmm20
#else
#define SUM_LO	F_HASH+0*VL(%rsp)
#define SUM_MI	F_HASH+1*VL(%rsp)
#define SUM_HI	F_HASH+2*VL(%rsp)
#define HELD	F_HASH+3*VL(%rsp)
#endif
/* With one lane, c1 needs sums of its own. */
#define C1_LO	F_HASH+4*VL(%rsp)
#define C1_MI	F_HASH+5*VL(%rsp)
#define C1_HI	F_HASH+6*VL(%rsp)
#define HELD2	F_HASH+7*VL(%rsp)

.macro _hash256_layout
	.set WIDE, 1
	.set BLOCK, 32
	.set GROUP, GEM_POWERS
#if VL == 16
	.set UNIT, 8 * VL
	.set HASH_SCRATCH, 8 * VL
#elif VL == 32
	.set UNIT, 4 * VL
	.set HASH_SCRATCH, 4 * VL
#else
	.set UNIT, 4 * VL
	.set HASH_SCRATCH, 0
#endif
.endm

/* The hash comes in as two halves, as it was stored, or it could not be forwarded. */
.macro _hash256_load
	vmovdqu		PASS_HASH(PASS), X12
#if VL == 16
	vmovdqu		PASS_HASH+16(PASS), B
#else
	vinserti128	$1, PASS_HASH+16(PASS), %ymm12, %ymm12
#endif
	/* BLOCKS = ceil(LEN / 32) + (trailer != 0) */
	lea		31(%r8), BLOCKS
	shr		$5, BLOCKS
	cmpq		$1, PASS_TRAILER(PASS)
	sbb		$-1, BLOCKS
.endm

.macro _hash256_store
#if VL == 16
	vmovdqu		A, PASS_HASH(PASS)
	vmovdqu		B, PASS_HASH+16(PASS)
#else
	vmovdqu		%ymm12, PASS_HASH(PASS)
#endif
.endm

/* Put the trailer after a short unit's data.  If there is none, this is more padding. */
.macro _hash256_trailer
	lea		31(TAIL), %eax
	and		$-32, %eax
	vmovq		PASS_TRAILER(PASS), X0
	vpshufb		.Lbswap(%rip), X0, X0
#if VL == 16
	vmovdqu		X0, F_HASHED+16(%rsp,%rax)
#else
	vperm2i128	$0x08, %ymm0, %ymm0, %ymm0
	vmovdqu		%ymm0, F_HASHED(%rsp,%rax)
#endif
.endm

/* Start a group: add the hash so far to its first block, and clear the sums. */
.macro _hash256_begin
	VXOR		F_HASHED(%rsp), A, A
	VMOV		A, F_HASHED(%rsp)
	vpxor		X9, X9, X9
	vpxor		X10, X10, X10
	vpxor		X11, X11, X11
	VMOV		LO, SUM_LO
	VMOV		LO, SUM_MI
	VMOV		LO, SUM_HI
#if VL == 16
	vpxor		F_HASHED+16(%rsp), B, B
	vmovdqu		B, F_HASHED+16(%rsp)
	vmovdqu		LO, C1_LO
	vmovdqu		LO, C1_MI
	vmovdqu		LO, C1_HI
#endif
.endm

/* Multiply the sums a0 ^ a1 in HELD and S, whose powers start at byte \at. */
.macro _mul_sums at
	_h VMOV		HELD, A
	_mul_outer	A, S, B, SUMS+\at, 1, VL, SUM_LO, SUM_HI, SPILLED
	_mul_middle	A, S, 1, SUM_MIDS+\at, 1, VL, SUM_MI, SPILLED
.endm

#if VL == 16
/* Two blocks, which are the vectors \a0 and \a1, and then \b0 and \b1 */
.macro _hash256_blocks a0, a1, b0, b1
	_hash_input	\a0, A
	_hash_input	\b0, B
	_mul_outer	A, B, S, WORDS+\a0*VL, 2, 32, LO, HI, IN_REG
	_h vmovdqu	A, HELD
	_h vmovdqu	B, HELD2
	_mul_middle	A, B, 0, WORD_MIDS+\a0*VL, 2, 32, MI, IN_REG

	_hash_input	\a1, A
	_hash_input	\b1, B
	_mul_outer	A, B, S, WORDS+\a1*VL, 2, 32, C1_LO, C1_HI, SPILLED
	_h vpxor	HELD, A, S
	_h vmovdqu	S, HELD
	_h vpxor	HELD2, B, S
	_mul_middle	A, B, 0, WORD_MIDS+\a1*VL, 2, 32, C1_MI, SPILLED
.endm

.macro _hash256_unit
	_hash256_blocks	0, 1, 2, 3
	_mul_sums	0
	_hash256_blocks	4, 5, 6, 7
	_mul_sums	2*VL
.endm
#else
/* Multiply the words in vectors \a and \b, and leave their blocks' sums in S. */
.macro _mul_words a, b
	_hash_input	\a, A
	_hash_input	\b, B
	_mul_outer	A, B, S, WORDS+\a*VL, 2, VL, LO, HI, IN_REG
#if VL == 32
	_h vperm2i128	$0x21, B, A, T
	_h vpblendd	$0xf0, B, A, S
#else
	_h vshufi64x2	$0x88, B, A, T
	_h vshufi64x2	$0xdd, B, A, S
#endif
	_h VXOR		T, S, S
	_mul_middle	A, B, 0, WORD_MIDS+\a*VL, 2, VL, MI, IN_REG
.endm

.macro _hash256_unit
	_mul_words	0, 1
	_h VMOV		S, HELD
	_mul_words	2, 3
	_mul_sums	0
.endm
#endif

/* The padding of the last unit is zero, so whatever it is multiplied by will do. */
.macro _hash256_last
	_hash_until	.Lsteps
.endm

/* Add the sums' products to both halves of the hash: each lane, and its neighbour. */
.macro _add_sums sum, acc
#if VL == 16
	vpxor		\sum, \acc, \acc
#elif VL == 32
	vbroadcasti128	\sum, T
	vbroadcasti128	16+\sum, S
	_xor3		T, S, \acc
#else
	vshufi64x2	$0xb1, \sum, \sum, T
	_xor3		T, \sum, \acc
#endif
.endm

.macro _hash256_reduce dst
	_add_sums	SUM_LO, LO
	_add_sums	SUM_HI, HI
	_add_sums	SUM_MI, MI
	_reduce		LO, MI, HI, T
	vpshufb		BSWAP, HI, \dst
.endm

.macro _hash256_end
	_hash256_reduce	A
#if VL == 16
	vmovdqu		C1_LO, LO
	vmovdqu		C1_MI, MI
	vmovdqu		C1_HI, HI
	_hash256_reduce	B
#elif VL == 64
	vextracti64x4	$1, A, %ymm15
	vpxor		%ymm15, %ymm12, %ymm12
#endif
.endm

/* The stream that is no stream. */
.macro _copy_setup
.endm

.macro _copy_unit writes=1
.irp n, 0,1,2,3,4,5,6,7
.if \n < UNIT / VL
	_s VMOV		\n*VL(SRC), V\n
.if \writes
	_s VMOV		V\n, \n*VL(DST)
.endif
.endif
.endr
.irp n, 0,1,2,3,4,5,6,7
.if \n < UNIT / VL
	_hash_later	V\n, \n
.endif
.endr
.endm

.macro _copy_cleanup
.endm

/* void gemcrypt_hash256(key, pass, dst, src, len, offset) */
SYM_FUNC_START(OP(hash256))
	_bulk		_hash256, _copy
SYM_FUNC_END(OP(hash256))

/* Half \n of the product: the word in \a times u or v, plus X4, X5 and X6. */
.macro _mul256_half n, a
	_mul		\a, WORDS+16*\n(%rax), WORD_MIDS+16*\n(%rax), 0, X7, X8, X9
	vpxor		X4, X7, X7
	vpxor		X5, X8, X8
	vpxor		X6, X9, X9
	_reduce		X7, X8, X9, X10
	vpshufb		X3, X9, X9
	vpxor		16*\n(%rcx), X9, X9
	vmovdqu		X9, 16*\n(%rsi)
.endm

/* void gemcrypt_mul256(key, u8 dst[32], const u8 src[32], const u8 mask[32], power) */
SYM_FUNC_START(OP(mul256))
	mov		%r8d, %r8d
	imul		$-16, %r8, %r8
	lea		(%rdi,%r8,2), %rax
	add		%r8, %rdi
	vmovdqu		.Lbswap(%rip), X3
	vmovdqu		(%rdx), X0
	vmovdqu		16(%rdx), X1
	vpshufb		X3, X0, X0
	vpshufb		X3, X1, X1
	vpxor		X0, X1, X2
	_mul		X2, SUMS(%rdi), SUM_MIDS(%rdi), 1, X4, X5, X6
	_mul256_half	0, X0
	_mul256_half	1, X1
	RET
SYM_FUNC_END(OP(mul256))
