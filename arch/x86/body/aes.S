/* SPDX-License-Identifier: GPL-2.0-only */
/* AES on one or two blocks, and the key schedule of AES-256. */

.section .rodata
.p2align 4
/* RotWord of the last column, in all four */
.Lrot_word:
	.fill		4, 4, 0x0c0f0e0d
.Lfirst_rcon:
	.fill		4, 4, 1
.text

/*
 * Expand the macro \round for each round but the last, with the offset of its
 * key.  Leave the offset of the last round's key in %rax.
 */
.macro _middle_rounds rounds, round
	mov		\rounds, %eax
	shl		$4, %eax
.irp r, 1,2,3,4,5,6,7,8,9,10,11,12,13
.if \r == 10 || \r == 12
	cmp		$(16 * \r), %eax
	je		9f
.endif
	\round		16*\r
.endr
9:
.endm

.macro _aes_round at
	vaesenc		\at(%rdi), X0, X0
.endm

/* C stores a block as two words, which could not be forwarded to a single load. */
.macro _load_halves at, from, dst
	vmovq		\at(\from), \dst
	vmovhps		\at+8(\from), \dst, \dst
.endm

/* void gemcrypt_aes(key, u8 dst[16], const u8 src[16], const u8 mask[16]) */
SYM_FUNC_START(OP(aes))
	_load_halves	0, %rdx, X0
	vpxor		(%rdi), X0, X0
	_middle_rounds	AES_KEY_ROUNDS(%rdi), _aes_round
	_load_halves	0, %rcx, X1
	vpxor		(%rdi,%rax), X1, X1
	vaesenclast	X1, X0, X0
	vmovdqu		X0, (%rsi)
	RET
SYM_FUNC_END(OP(aes))

#if VL == 16
.macro _pair_round at
	vaesenc		\at(%rdi), X0, X0
	vaesenc		\at(%rdi), X1, X1
.endm
#else
.macro _pair_round at
	vbroadcasti128	\at(%rdi), %ymm1
	vaesenc		%ymm1, %ymm0, %ymm0
.endm
#endif

/* void gemcrypt_aes_pair(key, u8 dst[32], const u8 src[32], const u8 mask[32]) */
SYM_FUNC_START(OP(aes_pair))
	_load_halves	0, %rdx, X0
	_load_halves	16, %rdx, X1
	_load_halves	0, %rcx, X2
	_load_halves	16, %rcx, X3
	vpxor		(%rdi), X0, X0
	vpxor		(%rdi), X1, X1
#if VL > 16
	vinserti128	$1, X1, %ymm0, %ymm0
#endif
	_middle_rounds	AES_KEY_ROUNDS(%rdi), _pair_round
	vpxor		(%rdi,%rax), X2, X2
	vpxor		(%rdi,%rax), X3, X3
#if VL == 16
	vaesenclast	X2, X0, X0
	vaesenclast	X3, X1, X1
	vmovdqu		X0, (%rsi)
	vmovdqu		X1, 16(%rsi)
#else
	vinserti128	$1, X3, %ymm2, %ymm2
	vaesenclast	%ymm2, %ymm0, %ymm0
	vmovdqu		%ymm0, (%rsi)
#endif
	_zero_upper
	RET
SYM_FUNC_END(OP(aes_pair))

.macro _second_round at
	vaesenc		\at(%rsi), X0, X0
.endm

/* void gemcrypt_feistel(first, second, u8 dst[32], const u8 src[32], at) */
SYM_FUNC_START(OP(feistel))
	mov		%r8, %r9
	xor		$16, %r9
	vmovdqu		(%rcx,%r8), X1
	vmovdqu		(%rcx,%r9), X2
	vpxor		(%rdi), X1, X0
	_middle_rounds	AES_KEY_ROUNDS(%rdi), _aes_round

	/* The last round runs twice, so that the second cipher need not wait for an XOR. */
	vpxor		(%rdi,%rax), X2, X2
	vpxor		(%rsi), X2, X3
	vaesenclast	X2, X0, X2
	vaesenclast	X3, X0, X0
	_middle_rounds	AES_KEY_ROUNDS(%rsi), _second_round
	vpxor		(%rsi,%rax), X1, X1
	vaesenclast	X1, X0, X1
	vmovdqu		X2, (%rdx,%r9)
	vmovdqu		X1, (%rdx,%r8)
	RET
SYM_FUNC_END(OP(feistel))

/*
 * Turn round key \r - 2 in \key into round key \r, with \r - 1 in \previous.
 *
 * When all four columns are equal, ShiftRows does nothing and AESENCLAST is
 * SubWord.  The rest of the step goes in as its key, off the critical path.
 */
.macro _next_round_key r, key, previous, at, zero_block
	vpslldq		$4, \key, X2
	vpxor		X2, \key, \key
	vpslldq		$8, \key, X2
.if \r % 2
	vpshufd		$0xff, \previous, X3
.else
	vpxor		X4, \key, \key
	vpaddd		X4, X4, X4
	vpshufb		.Lrot_word(%rip), \previous, X3
.endif
	vpxor		X2, \key, \key
	vaesenclast	\key, X3, \key
	vmovdqu		\key, \at+16*\r(%rdi)
.if \zero_block && \r < 14
	vaesenc		\key, X5, X5
.elseif \zero_block
	vaesenclast	\key, X5, X5
.endif
.endm

/* Expand (%rsi) to \at(%rdi).  With \zero_block, also leave AES(key, 0) in X5. */
.macro _expand_aes256 at, zero_block
	vmovdqu		(%rsi), X0
	vmovdqu		16(%rsi), X1
	vmovdqu		.Lfirst_rcon(%rip), X4
	vmovdqu		X0, \at(%rdi)
	vmovdqu		X1, \at+16(%rdi)
	movl		$14, \at+AES_KEY_ROUNDS(%rdi)
.if \zero_block
	vaesenc		X1, X0, X5
.endif
.irp r, 2,3,4,5,6,7,8,9,10,11,12,13,14
.if \r % 2
	_next_round_key	\r, X1, X0, \at, \zero_block
.else
	_next_round_key	\r, X0, X1, \at, \zero_block
.endif
.endr
.endm

/* void gemcrypt_aes256_setkey(key, const u8 raw[32]) */
SYM_FUNC_START(OP(aes256_setkey))
	_expand_aes256	0, 0
	RET
SYM_FUNC_END(OP(aes256_setkey))
