/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * AES on one or two blocks, and the key schedule of AES-256.
 *
 * vaesenc gives Round(state) ^ key.  vaesenclast leaves out MixColumns, and also ends
 * with the XOR, so whatever is to be added to AES's result can go into its last key.
 */

.section .rodata
.p2align 4
/* vpshufb's order for RotWord of the last column, in all four */
.Lrot_word:
	.fill		4, 4, 0x0c0f0e0d
.Lfirst_rcon:
	.fill		4, 4, 1
.text

/*
 * Expand the macro \round for rounds 1 to \rounds - 1, with the offset of each one's key.
 * Reads \rounds, which is 10, 12 or 14.  Writes LAST_RK_AT.  Clobbers the flags.
 */
.macro _middle_rounds rounds, round
	mov		\rounds, LAST_RK_AT_32
	shl		$4, LAST_RK_AT_32
.irp r, 1,2,3,4,5,6,7,8,9,10,11,12,13
.if \r == 10 || \r == 12
	cmp		$(16 * \r), LAST_RK_AT_32
	je		.Llast_round\@
.endif
	\round		16*\r
.endr
.Llast_round\@:
.endm

/*
 * Writes \dst = the 16 bytes at \at(\from).  C stores a block as two words, which could
 * not be forwarded to a single load.
 */
.macro _load_halves at, from, dst
	vmovq		\at(\from), \dst
	vmovhps		\at+8(\from), \dst, \dst
.endm

	_lane	AES_STATE, 0
	_lane	AES_LAST_RK, 1

/* Updates AES_STATE by one round under KEY. */
.macro _aes_round at
	vaesenc		\at(KEY), AES_STATE, AES_STATE
.endm

/*
 * gemcrypt_aes_aesni_sse, gemcrypt_aes_aesni, gemcrypt_aes_vaes_avx2, gemcrypt_aes_vaes_avx512
 * void (const struct gemcrypt_aes_key *key, u8 dst[16], const u8 src[16], const u8 mask[16])
 *
 * dst = AES(key, src) ^ mask
 */
SYM_FUNC_START(OP(aes))
	_load_halves	0, IN, AES_STATE
	vpxor		(KEY), AES_STATE, AES_STATE
	_middle_rounds	AES_KEY_ROUNDS(KEY), _aes_round
	_load_halves	0, MASK, AES_LAST_RK
	vpxor		(KEY,LAST_RK_AT), AES_LAST_RK, AES_LAST_RK
	vaesenclast	AES_LAST_RK, AES_STATE, AES_STATE
	vmovdqu		AES_STATE, (OUT)
	RET
SYM_FUNC_END(OP(aes))

/* With VAES, each pair is joined in its first register, which frees 1 for PAIR_RK. */
	_lane	PAIR_STATE0, 0
	_lane	PAIR_STATE1, 1
	_lane	PAIR_RK, 1
	_lane	PAIR_LAST_RK0, 2
	_lane	PAIR_LAST_RK1, 3

/* Updates both states by one round.  With VAES, clobbers PAIR_RK. */
.macro _pair_round at
#if VL == 16
	vaesenc		\at(KEY), PAIR_STATE0, PAIR_STATE0
	vaesenc		\at(KEY), PAIR_STATE1, PAIR_STATE1
#else
	vbroadcasti128	\at(KEY), PAIR_RK_YMM
	vaesenc		PAIR_RK_YMM, PAIR_STATE0_YMM, PAIR_STATE0_YMM
#endif
.endm

/*
 * gemcrypt_aes_pair_aesni_sse, gemcrypt_aes_pair_aesni, gemcrypt_aes_pair_vaes_avx2,
 * gemcrypt_aes_pair_vaes_avx512
 * void (const struct gemcrypt_aes_key *key, u8 dst[32], const u8 src[32], const u8 mask[32])
 *
 * The same, for two blocks.
 */
SYM_FUNC_START(OP(aes_pair))
	_load_halves	0, IN, PAIR_STATE0
	_load_halves	16, IN, PAIR_STATE1
	_load_halves	0, MASK, PAIR_LAST_RK0
	_load_halves	16, MASK, PAIR_LAST_RK1
	vpxor		(KEY), PAIR_STATE0, PAIR_STATE0
	vpxor		(KEY), PAIR_STATE1, PAIR_STATE1
#if VL > 16
	vinserti128	$1, PAIR_STATE1, PAIR_STATE0_YMM, PAIR_STATE0_YMM
#endif
	_middle_rounds	AES_KEY_ROUNDS(KEY), _pair_round
	vpxor		(KEY,LAST_RK_AT), PAIR_LAST_RK0, PAIR_LAST_RK0
	vpxor		(KEY,LAST_RK_AT), PAIR_LAST_RK1, PAIR_LAST_RK1
#if VL == 16
	vaesenclast	PAIR_LAST_RK0, PAIR_STATE0, PAIR_STATE0
	vaesenclast	PAIR_LAST_RK1, PAIR_STATE1, PAIR_STATE1
	vmovdqu		PAIR_STATE0, (OUT)
	vmovdqu		PAIR_STATE1, 16(OUT)
#else
	vinserti128	$1, PAIR_LAST_RK1, PAIR_LAST_RK0_YMM, PAIR_LAST_RK0_YMM
	vaesenclast	PAIR_LAST_RK0_YMM, PAIR_STATE0_YMM, PAIR_STATE0_YMM
	vmovdqu		PAIR_STATE0_YMM, (OUT)
#endif
	_zero_upper
	RET
SYM_FUNC_END(OP(aes_pair))

#define SECOND_KEY	%rsi
#define FEISTEL_OUT	%rdx
#define FEISTEL_IN	%rcx
#define LEFT_AT		%r8
#define RIGHT_AT	%r9
	_lane	LEFT, 1
	_lane	RIGHT, 2
	_lane	RIGHT_WHITENED, 3
	_lane	NEW_RIGHT, 4

/* Updates AES_STATE by one round under SECOND_KEY. */
.macro _second_round at
	vaesenc		\at(SECOND_KEY), AES_STATE, AES_STATE
.endm

/*
 * gemcrypt_feistel_aesni_sse, gemcrypt_feistel_aesni, gemcrypt_feistel_vaes_avx2,
 * gemcrypt_feistel_vaes_avx512
 * void (const struct gemcrypt_aes_key *first, const struct gemcrypt_aes_key *second,
 *	 u8 dst[32], const u8 src[32], size_t at)
 *
 * LEFT is the half at byte at, which is 0 for Feistel and 16 for its inverse.
 */
SYM_FUNC_START(OP(feistel))
	mov		LEFT_AT, RIGHT_AT
	xor		$16, RIGHT_AT
	vmovdqu		(FEISTEL_IN,LEFT_AT), LEFT
	vmovdqu		(FEISTEL_IN,RIGHT_AT), RIGHT
	vpxor		(KEY), LEFT, AES_STATE
	_middle_rounds	AES_KEY_ROUNDS(KEY), _aes_round

	/* The last round runs twice, so that the second cipher need not wait for an XOR. */
	vpxor		(KEY,LAST_RK_AT), RIGHT, RIGHT
	vpxor		(SECOND_KEY), RIGHT, RIGHT_WHITENED
	vaesenclast	RIGHT, AES_STATE, NEW_RIGHT		/* RIGHT ^ AES(first, LEFT) */
	vaesenclast	RIGHT_WHITENED, AES_STATE, AES_STATE	/* that ^ second's round key 0 */
	_middle_rounds	AES_KEY_ROUNDS(SECOND_KEY), _second_round
	vpxor		(SECOND_KEY,LAST_RK_AT), LEFT, LEFT
	vaesenclast	LEFT, AES_STATE, AES_STATE		/* LEFT ^ AES(second, NEW_RIGHT) */
	vmovdqu		NEW_RIGHT, (FEISTEL_OUT,RIGHT_AT)
	vmovdqu		AES_STATE, (FEISTEL_OUT,LEFT_AT)
	RET
SYM_FUNC_END(OP(feistel))

#define RAW_KEY		%rsi
	_lane	EVEN_RK, 0	/* the latest round keys */
	_lane	ODD_RK, 1
	_lane	SHIFTED, 2
	_lane	LAST_COLUMN, 3
	_lane	RCON, 4		/* in every column */
	_lane	AES_OF_ZERO, 5

/*
 * Turn round key \r - 2 in \key into round key \r, with \r - 1 in \previous.  Column i
 * becomes the XOR of columns 0 to i, and of one word t.  With c as the last column of
 * \previous, t = SubWord(c) if \r is odd, and SubWord(RotWord(c)) ^ Rcon if it is even.
 *
 * When all four columns are equal, ShiftRows does nothing and vaesenclast is SubWord.
 * The rest of the step goes in as its key, off the critical path.
 *
 * Reads \previous.  Updates \key, RCON and, with \encrypt_zero, AES_OF_ZERO by round \r.
 * Writes the round key in the schedule at \at(KEY).  Clobbers SHIFTED and LAST_COLUMN.
 */
.macro _next_round_key r, key, previous, at, encrypt_zero
	vpslldq		$4, \key, SHIFTED
	vpxor		SHIFTED, \key, \key		/* columns i - 1 and i */
	vpslldq		$8, \key, SHIFTED		/* columns i - 3 and i - 2 */
.if \r % 2
	vpshufd		$0xff, \previous, LAST_COLUMN
.else
	vpxor		RCON, \key, \key
	vpaddd		RCON, RCON, RCON		/* 0x40 is the last, so none wraps */
	vpshufb		.Lrot_word(%rip), \previous, LAST_COLUMN
.endif
	vpxor		\key, SHIFTED, SHIFTED
	vaesenclast	SHIFTED, LAST_COLUMN, \key
	vmovdqu		\key, \at+16*\r(KEY)
.if \encrypt_zero && \r < 14
	vaesenc		\key, AES_OF_ZERO, AES_OF_ZERO
.elseif \encrypt_zero
	vaesenclast	\key, AES_OF_ZERO, AES_OF_ZERO
.endif
.endm

/*
 * Reads the 32 bytes at RAW_KEY.  Writes a struct gemcrypt_aes_key at \at(KEY) and, with
 * \encrypt_zero, AES_OF_ZERO = AES(key, zeros(16)).  Clobbers the other five above.
 */
.macro _expand_aes256 at, encrypt_zero
	vmovdqu		(RAW_KEY), EVEN_RK
	vmovdqu		16(RAW_KEY), ODD_RK
	vmovdqu		.Lfirst_rcon(%rip), RCON
	vmovdqu		EVEN_RK, \at(KEY)
	vmovdqu		ODD_RK, \at+16(KEY)
	movl		$14, \at+AES_KEY_ROUNDS(KEY)
.if \encrypt_zero
	vaesenc		ODD_RK, EVEN_RK, AES_OF_ZERO	/* Zeros ^ round key 0 is that key. */
.endif
.irp r, 2,3,4,5,6,7,8,9,10,11,12,13,14
.if \r % 2
	_next_round_key	\r, ODD_RK, EVEN_RK, \at, \encrypt_zero
.else
	_next_round_key	\r, EVEN_RK, ODD_RK, \at, \encrypt_zero
.endif
.endr
.endm

/*
 * gemcrypt_aes256_setkey_aesni_sse, gemcrypt_aes256_setkey_aesni,
 * gemcrypt_aes256_setkey_vaes_avx2, gemcrypt_aes256_setkey_vaes_avx512
 * void (struct gemcrypt_aes_key *key, const u8 raw[32])
 */
SYM_FUNC_START(OP(aes256_setkey))
	_expand_aes256	at=0, encrypt_zero=0
	RET
SYM_FUNC_END(OP(aes256_setkey))
