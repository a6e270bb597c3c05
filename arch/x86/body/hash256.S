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
#else
#define SUM_LO	F_HASH+0*VL(%rsp)
#define SUM_MI	F_HASH+1*VL(%rsp)
#define SUM_HI	F_HASH+2*VL(%rsp)
#endif
/* With one lane, c1 needs sums of its own. */
#define C1_LO	F_HASH+3*VL(%rsp)
#define C1_MI	F_HASH+4*VL(%rsp)
#define C1_HI	F_HASH+5*VL(%rsp)

.macro _hash256_layout
	.set WIDE, 1
	.set DELAY, 5
#if VL == 16
	.set UNIT, 8 * VL
	.set HASH_SCRATCH, 6 * VL
#elif VL == 32
	.set UNIT, 4 * VL
	.set HASH_SCRATCH, 3 * VL
#else
	.set UNIT, 4 * VL
	.set HASH_SCRATCH, 0
#endif
.endm

/* The hash comes in as two halves, as it was stored, or it could not be forwarded. */
.macro _hash256_start stream
	_stream_alone	\stream
	vmovdqu		PASS_HASH(PASS), X11
#if VL == 16
	vmovdqu		PASS_HASH+16(PASS), S
	vpshufb		BSWAP, S, S
#else
	vinserti128	$1, PASS_HASH+16(PASS), %ymm11, %ymm11
#endif
	vpshufb		BSWAP, HI, HI
	xor		%r9d, %r9d
.endm

/*
 * Start a group at the unit that has just been applied, from which LEN + \more
 * bytes are left.  Add the hash so far to its first block, and clear the sums.
 */
.macro _hash256_begin more=UNIT
	/* min(ceil(bytes / 32) + (trailer != 0), GEM_POWERS) blocks */
	lea		\more+31(%r8), %eax
	shr		$5, %eax
	cmpq		$1, PASS_TRAILER(PASS)
	sbb		$-1, %eax
	mov		$GEM_POWERS, %r9d
	cmp		%r9d, %eax
	cmovb		%eax, %r9d
	imul		$-16, POWER, POWER

	_add_to_hashed	0, HI
#if VL == 16
	_add_to_hashed	1, S
#endif
	vpxor		X9, X9, X9
	vpxor		X10, X10, X10
	vpxor		X11, X11, X11
	VMOV		LO, SUM_LO
	VMOV		LO, SUM_MI
	VMOV		LO, SUM_HI
#if VL == 16
	vmovdqu		LO, C1_LO
	vmovdqu		LO, C1_MI
	vmovdqu		LO, C1_HI
#endif
.endm

/* Multiply the sums a0 ^ a1 in \a and \b, whose powers start at byte \at. */
.macro _mul_sums a, b, u, at
	_mul_outer	\a, \b, \u, SUMS+\at, 1, VL, SUM_LO, SUM_HI, SPILLED
	_mul_middle	\a, \b, 1, SUM_MIDS+\at, 1, VL, SUM_MI, SPILLED
.endm

#if VL == 16
/* Multiply the words \a and \b, which are the same half of neighbouring blocks. */
.macro _mul_words a, b, lo, mi, hi, how
	_hash_input	\a, A
	_hash_input	\b, B
	_mul_outer	A, B, S, WORDS+\a*VL, 2, 32, \lo, \hi, \how
	_mul_middle	A, B, 0, WORD_MIDS+\a*VL, 2, 32, \mi, \how
.endm

/* The two blocks from vector \n on */
.macro _hash256_blocks n
	_hash_input	(\n+0), A
	_h vpxor	F_HASHED+(\n+1)*VL(%rsp), A, A
	_hash_input	(\n+2), B
	_h vpxor	F_HASHED+(\n+3)*VL(%rsp), B, B
	_mul_sums	A, B, S, \n*8
	_mul_words	(\n+1), (\n+3), C1_LO, C1_MI, C1_HI, SPILLED
	_mul_words	(\n+0), (\n+2), LO, MI, HI, IN_REG
.endm

.macro _hash256_unit
	_hash256_blocks	4
	_hash256_blocks	0
.endm
#else
/* dst = the sums a0 ^ a1 of the blocks in \a and \b */
.macro _block_sums a, b, dst
#if VL == 32
	_h vperm2i128	$0x21, \b, \a, T
	_h vpblendd	$0xf0, \b, \a, \dst
#else
	_h vshufi64x2	$0x88, \b, \a, T
	_h vshufi64x2	$0xdd, \b, \a, \dst
#endif
	_h VXOR		T, \dst, \dst
.endm

/*
 * Vector 0 may be waiting for the last group's reduction, so it is not the first.
 * Nor are the sums the last, as the next reduction would wait for them to be stored.
 */
.macro _hash256_vectors v0, v1, v2, v3
	_hash_input	2, \v2
	_hash_input	3, \v3
	_mul_outer	\v2, \v3, S, WORDS+2*VL, 2, VL, LO, HI, IN_REG
	_block_sums	\v2, \v3, S
	_mul_middle	\v2, \v3, 0, WORD_MIDS+2*VL, 2, VL, MI, IN_REG

	_hash_input	0, \v0
	_hash_input	1, \v1
	_block_sums	\v0, \v1, \v2
	_mul_sums	\v2, S, \v3, 0

	_hash_input	0, \v0
	_hash_input	1, \v1
	_mul_outer	\v0, \v1, S, WORDS, 2, VL, LO, HI, IN_REG
	_mul_middle	\v0, \v1, 0, WORD_MIDS, 2, VL, MI, IN_REG
.endm

.macro _hash256_unit
.if IN_REGS
	_hash256_vectors H0, H1, H2, H3
.else
	_hash256_vectors A, B, A, B
.endif
.endm
#endif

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

.macro _hash256_reduce lo, mi, hi
	_add_sums	SUM_LO, \lo
	_add_sums	SUM_HI, \hi
	_add_sums	SUM_MI, \mi
	_reduce		\lo, \mi, \hi, T
.endm

.macro _hash256_end
	_hash256_reduce	LO, MI, HI
#if VL == 16
	vmovdqu		C1_LO, LO
	vmovdqu		C1_MI, MI
	vmovdqu		C1_HI, S
	_hash256_reduce	LO, MI, S
#elif VL == 64
	vextracti64x4	$1, HI, %ymm15
	vpxor		%ymm15, %ymm11, %ymm11
#endif
.endm

/* The padding of the last unit is zero, so whatever it is multiplied by will do. */
.macro _hash256_last
	test		POWER, POWER
	jnz		1f
	_hash256_begin	0
1:	_hash_until	.Lsteps
	_hash256_end
#if VL == 16
	vpshufb		BSWAP, HI, HI
	vpshufb		BSWAP, S, S
	vmovdqu		HI, PASS_HASH(PASS)
	vmovdqu		S, PASS_HASH+16(PASS)
#else
	vpshufb		.Lbswap(%rip), %ymm11, %ymm11
	vmovdqu		%ymm11, PASS_HASH(PASS)
#endif
.endm

/* void gemcrypt_hash256(key, pass, dst, src, len, offset) */
SYM_FUNC_START(OP(hash256))
	_bulk		_hash256, _none, COPY, 1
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
