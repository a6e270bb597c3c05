/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * SoCTR: block j = AES(K1, IV[0:16] ^ int(j, 16)) ^ AES(K2, IV[16:32] ^ int(j, 16))
 *
 * STATE0 to STATE3 run under K1 and STATE4 to STATE7 under K2, on the same counters.  The
 * first result serves as the second's last round key, so the sum costs nothing.  With one
 * lane a unit is eight vectors, so all the states run under K1, and then under K2.
 *
 * A piece's first j is a multiple of 16, since it starts on a stride.  So XOR can add any
 * number below 16 to it.  A window has 256 blocks, so only j's last byte ever changes.
 */

/* The two schedules in struct gemcrypt_gem_key.  ROUNDS is set for each function. */
.set K1, GEM_KEY_STREAM
.set K2, GEM_KEY_STREAM + AES_KEY_SIZEOF

.section .rodata
.p2align 6
.Lcounter_steps:
.irp n, 1,2,3,4,5,6,7,8
.rept LANES
	.quad		0, (\n * LANES) << 56
.endr
.endr
.text

/* int(n * LANES, 16) in every lane, which is n vectors' worth of counters, for n from 1 to 8 */
#define COUNTER_STEP(n)	.Lcounter_steps+((n)-1)*VL(%rip)

/*
 * Reads OFFSET and pass->iv.  Writes COUNTERS, WHITENED1, WHITENED2 and LAST_RKS.
 * Clobbers OFFSET, STATE0, STATE1 and the flags.
 */
.macro _soctr_setup
	shr		$4, OFFSET				/* j */
	vmovd		OFFSET, STATE0_XMM
	vpshufb		.Lbswap(%rip), STATE0_XMM, STATE0_XMM	/* int(j, 16) */
	_spread		STATE0
	VXOR		INTS_FROM(0), STATE0, STATE1		/* + the lane's number */
	VMOV		STATE1, COUNTERS

	VBCAST		PASS_IV(PASS), STATE0
	VBCAST		K1(KEY), STATE1
	VXOR		STATE1, STATE0, STATE0
	VMOV		STATE0, WHITENED1
	VBCAST		PASS_IV+16(PASS), STATE0
	VBCAST		K2(KEY), STATE1
	VXOR		STATE1, STATE0, STATE0
	VMOV		STATE0, WHITENED2

	VBCAST		K1+16*ROUNDS(KEY), STATE0
	VBCAST		K2+16*ROUNDS(KEY), STATE1
	VXOR		STATE1, STATE0, STATE0
	VMOV		STATE0, LAST_RKS
.endm

#if VL == 16
/*
 * Writes the states = the unit's counters under \key, but for the last round.  The first is
 * a multiple of 8, so XOR adds to it.  Reads COUNTERS and \whitened.  Clobbers RK.
 */
.macro _soctr_rounds key, whitened
	_stream vmovdqa	COUNTERS, STATE0
	_stream vpxor	\whitened, STATE0, STATE0
.irp n, 1,2,3,4,5,6,7
	_stream vpxor	COUNTER_STEP(\n), STATE0, STATE\n
.endr
.irp r, 1,2,3,4,5,6,7,8,9,10,11,12,13
.if \r < ROUNDS
	_stream vmovdqa	\key+16*\r(KEY), RK
.irp n, 0,1,2,3,4,5,6,7
	_stream vaesenc	RK, STATE\n, STATE\n
.endr
.endif
.endr
.endm

/*
 * The weave's stream.  Writes a unit's key stream to the states.  Reads WHITENED* and
 * LAST_RKS.  Updates COUNTERS.  Clobbers RK and F_SOCTR_FIRST.
 */
.macro _soctr_unit
	_soctr_rounds	K1, WHITENED1
	_stream vmovdqa	LAST_RKS, RK
.irp n, 0,1,2,3,4,5,6,7
	_stream vaesenclast RK, STATE\n, STATE\n	/* AES(K1, ...) ^ K2's last round key */
	_stream vmovdqa	STATE\n, F_SOCTR_FIRST+\n*VL(%rsp)
.endr
	_soctr_rounds	K2, WHITENED2
	_stream vmovdqa	COUNTERS, RK
	_stream vpaddb	COUNTER_STEP(8), RK, RK		/* wraps only at the window's end */
	_stream vmovdqa	RK, COUNTERS
.irp n, 0,1,2,3,4,5,6,7		/* AES(K1, ...) ^ AES(K2, ...) */
	_stream vaesenclast F_SOCTR_FIRST+\n*VL(%rsp), STATE\n, STATE\n
.endr
.endm
#else
/*
 * Writes four states = \whitened ^ the next four vectors of counters.  Reads the first of
 * those in RK.  They are a multiple of 4 * LANES, plus the lane, so XOR adds to them.
 */
.macro _soctr_start whitened, first, second, third, fourth
	_stream VXOR	\whitened, RK, \first
	_stream VXOR	COUNTER_STEP(1), \first, \second
	_stream VXOR	COUNTER_STEP(2), \first, \third
	_stream VXOR	COUNTER_STEP(3), \first, \fourth
.endm

/* The last round of both ciphers.  Reads \second, and LAST_RKS in RK.  Updates \first. */
.macro _soctr_finish first, second
	_stream vaesenclast RK, \first, \first		/* AES(K1, ...) ^ K2's last round key */
	_stream vaesenclast \first, \second, \first	/* AES(K1, ...) ^ AES(K2, ...) */
.endm

/*
 * The weave's stream.  Writes a unit's key stream to STATE0 to STATE3.  Reads WHITENED* and
 * LAST_RKS.  Updates COUNTERS.  Clobbers the other states and RK.
 */
.macro _soctr_unit
	_stream VMOV	COUNTERS, RK
	_soctr_start	WHITENED1, STATE0, STATE1, STATE2, STATE3
	_soctr_start	WHITENED2, STATE4, STATE5, STATE6, STATE7
	_stream vpaddb	COUNTER_STEP(4), RK, RK		/* wraps only at the window's end */
	_stream VMOV	RK, COUNTERS

.irp r, 1,2,3,4,5,6,7,8,9,10,11,12,13
.if \r < ROUNDS
	_stream VBCAST	K1+16*\r(KEY), RK
.irp state, STATE0,STATE1,STATE2,STATE3
	_stream vaesenc	RK, \state, \state
.endr
	_stream VBCAST	K2+16*\r(KEY), RK
.irp state, STATE4,STATE5,STATE6,STATE7
	_stream vaesenc	RK, \state, \state
.endr
.endif
.endr

	_stream VMOV	LAST_RKS, RK
	_soctr_finish	STATE0, STATE4
	_soctr_finish	STATE1, STATE5
	_soctr_finish	STATE2, STATE6
	_soctr_finish	STATE3, STATE7
.endm
#endif

/* Emits nothing: _bulk wipes all that is secret. */
.macro _soctr_cleanup
.endm

/* As _bulk.  The weave depends on the number of rounds, so each key size has its own loop. */
.macro _soctr_bulk rounds
	.set ROUNDS, \rounds
	_bulk		hash=_hash256, stream=_soctr, action=XOR_HASH_DST, \
			stream_bytes=SOCTR_SECRET_BYTES+VL, secret_bytes=SOCTR_SECRET_BYTES
.endm

/*
 * gemcrypt_soctr128_aesni_sse, gemcrypt_soctr128_aesni, gemcrypt_soctr128_vaes_avx2,
 * gemcrypt_soctr128_vaes_avx512
 */
SYM_FUNC_START_LOCAL(OP(soctr128))
	_soctr_bulk	rounds=10
SYM_FUNC_END(OP(soctr128))

/*
 * gemcrypt_soctr192_aesni_sse, gemcrypt_soctr192_aesni, gemcrypt_soctr192_vaes_avx2,
 * gemcrypt_soctr192_vaes_avx512
 */
SYM_FUNC_START_LOCAL(OP(soctr192))
	_soctr_bulk	rounds=12
SYM_FUNC_END(OP(soctr192))

/*
 * gemcrypt_soctr256_aesni_sse, gemcrypt_soctr256_aesni, gemcrypt_soctr256_vaes_avx2,
 * gemcrypt_soctr256_vaes_avx512
 */
SYM_FUNC_START_LOCAL(OP(soctr256))
	_soctr_bulk	rounds=14
SYM_FUNC_END(OP(soctr256))

/*
 * gemcrypt_soctr_aesni_sse, gemcrypt_soctr_aesni, gemcrypt_soctr_vaes_avx2,
 * gemcrypt_soctr_vaes_avx512
 * void (const struct gemcrypt_gem_key *key, struct gemcrypt_pass *pass, u8 *dst,
 *	 const u8 *src, unsigned int len, unsigned int offset)
 */
SYM_FUNC_START(OP(soctr))
	cmpl		$12, K1+AES_KEY_ROUNDS(KEY)
	jb		OP(soctr128)
	je		OP(soctr192)
	jmp		OP(soctr256)
SYM_FUNC_END(OP(soctr))

	_lane	K1_STATE0, 0	/* by key, and by j */
	_lane	K1_STATE1, 1
	_lane	K2_STATE0, 2
	_lane	K2_STATE1, 3
	_lane	K1_LAST_RK, 4
	_lane	MASKED_RK0, 5	/* that ^ each block of the mask */
	_lane	MASKED_RK1, 6
	_lane	K1_RK0, 7
	_lane	K2_RK0, 8

/* Updates those four states by one round. */
.macro _soctr_head_round at
	vaesenc		K1+\at(KEY), K1_STATE0, K1_STATE0
	vaesenc		K2+\at(KEY), K2_STATE0, K2_STATE0
	vaesenc		K1+\at(KEY), K1_STATE1, K1_STATE1
	vaesenc		K2+\at(KEY), K2_STATE1, K2_STATE1
.endm

/*
 * gemcrypt_soctr_head_aesni_sse, gemcrypt_soctr_head_aesni, gemcrypt_soctr_head_vaes_avx2,
 * gemcrypt_soctr_head_vaes_avx512
 * void (const struct gemcrypt_gem_key *key, u8 dst[32], const u8 iv[32], const u8 mask[32])
 *
 * dst = SoCTR(K1, K2, iv)[0:32] ^ mask
 */
SYM_FUNC_START(OP(soctr_head))
	/* Each state = round key 0 ^ int(j, 16) ^ its half of the IV */
	vmovdqu		K1(KEY), K1_RK0
	vmovdqu		K2(KEY), K2_RK0
	vpxor		(IN), K1_RK0, K1_STATE0
	vpxor		16(IN), K2_RK0, K2_STATE0
	vpxor		INTS_FROM(1), K1_RK0, K1_STATE1
	vpxor		INTS_FROM(1), K2_RK0, K2_STATE1
	_unaligned	vpxor, K1_STATE1, K1_STATE1, K1_RK0, (IN)
	_unaligned	vpxor, K2_STATE1, K2_STATE1, K2_RK0, 16(IN)
	_middle_rounds	K1+AES_KEY_ROUNDS(KEY), _soctr_head_round

	vmovdqu		K1(KEY,LAST_RK_AT), K1_LAST_RK
	vpxor		(MASK), K1_LAST_RK, MASKED_RK0
	vpxor		16(MASK), K1_LAST_RK, MASKED_RK1
	vaesenclast	MASKED_RK0, K1_STATE0, K1_STATE0
	vaesenclast	K2(KEY,LAST_RK_AT), K2_STATE0, K2_STATE0
	vaesenclast	MASKED_RK1, K1_STATE1, K1_STATE1
	vaesenclast	K2(KEY,LAST_RK_AT), K2_STATE1, K2_STATE1
	vpxor		K2_STATE0, K1_STATE0, K1_STATE0
	vpxor		K2_STATE1, K1_STATE1, K1_STATE1
	vmovdqu		K1_STATE0, (OUT)
	vmovdqu		K1_STATE1, 16(OUT)
	RET
SYM_FUNC_END(OP(soctr_head))
