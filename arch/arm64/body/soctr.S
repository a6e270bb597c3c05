/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * SoCTR: block j = AES(K1, IV[0:16] ^ int(j, 16)) ^ AES(K2, IV[16:32] ^ int(j, 16))
 *
 * STATE0 to STATE3 run under K1 and STATE4 to STATE7 under K2, on the same counters.
 * A window has 256 blocks, so within a piece only j's last byte ever changes.
 */

/* The two schedules in struct gemcrypt_gem_key.  ROUNDS is set for each loop. */
.set K1, GEM_KEY_STREAM
.set K2, GEM_KEY_STREAM + AES_KEY_SIZEOF

/*
 * Reads OFFSET, pass->iv and BSWAP.  Writes COUNTER, ONE, IV1 and IV2.
 * Clobbers OFFSET, SCRATCH and STATE0.
 */
.macro _soctr_setup
	lsr		OFFSET, OFFSET, #4		/* j */
	fmov		STATE0_S, OFFSET
	_permute	COUNTER, STATE0, BSWAP		/* int(j, 16) */
	_constant	ONE, .Lone
	_ld		IV1, [PASS, #PASS_IV]
	_ld		IV2, [PASS, #PASS_IV+16]
.endm

/* Writes the two ciphers' inputs for the next block.  Reads IV1, IV2 and ONE.  Updates COUNTER. */
.macro _soctr_start first, second
	_stream _xor	\first, IV1, COUNTER
	_stream _xor	\second, IV2, COUNTER
	_stream add	COUNTER.16b, COUNTER.16b, ONE.16b	/* wraps only at the window's end */
.endm

/* Updates all states by the macro \round, with round key \r.  Clobbers RK and OPERAND. */
.macro _soctr_round round, r
	_stream _ld	RK, [KEY, #K1+16*\r]
	_stream _ld	OPERAND, [KEY, #K2+16*\r]
.irp n, 0,1,2,3
	_stream \round	STATE\n, RK
.endr
.irp n, 4,5,6,7
	_stream \round	STATE\n, OPERAND
.endr
.endm

/*
 * As _apply_vector, with the two ciphers' sum as the key stream.  Reads \first, \second,
 * and the XOR of their last round keys in RK.  Clobbers \first and OPERAND.
 */
.macro _soctr_finish first, second, n
	_stream _xor	\first, \first, RK
	_stream _xor	\first, \first, \second		/* AES(K1, ...) ^ AES(K2, ...) */
	_apply_vector	\first, \n
.endm

/* As _soctr_unit, for vectors \a to \d of the unit */
.macro _soctr_vectors a, b, c, d
	_soctr_start	STATE0, STATE4
	_soctr_start	STATE1, STATE5
	_soctr_start	STATE2, STATE6
	_soctr_start	STATE3, STATE7
.irp r, 0,1,2,3,4,5,6,7,8,9,10,11,12,13
.if \r < ROUNDS - 1
	_soctr_round	_aes_round, \r
.elseif \r == ROUNDS - 1
	_soctr_round	_aes_last, \r
.endif
.endr
	_stream _ld	RK, [KEY, #K1+16*ROUNDS]
	_stream _ld	OPERAND, [KEY, #K2+16*ROUNDS]
	_stream _xor	RK, RK, OPERAND
	_soctr_finish	STATE0, STATE4, \a
	_soctr_finish	STATE1, STATE5, \b
	_soctr_finish	STATE2, STATE6, \c
	_soctr_finish	STATE3, STATE7, \d
.endm

/*
 * The weave's stream.  Reads SRC, DST, IV1, IV2 and ONE.  Updates COUNTER.
 * Writes dst and the pending unit.  Clobbers the states, RK and OPERAND.
 */
.macro _soctr_unit
	_soctr_vectors	0, 1, 2, 3
	_soctr_vectors	4, 5, 6, 7
.endm

/* As _bulk.  The weave depends on the number of rounds, so each key size has its own loop. */
.macro _soctr_bulk rounds
	.set ROUNDS, \rounds
	_bulk		hash=_hash256, stream=_soctr, action=XOR_HASH_DST
.endm

/*
 * void gemcrypt_soctr_ce(const struct gemcrypt_gem_key *key, struct gemcrypt_pass *pass,
 *			  u8 *dst, const u8 *src, unsigned int len, unsigned int offset)
 */
SYM_FUNC_START(gemcrypt_soctr_ce)
	ldr		SCRATCH_32, [KEY, #K1+AES_KEY_ROUNDS]
	cmp		SCRATCH_32, #12
	b.hi		.Lsoctr256
	b.eq		.Lsoctr192
	_soctr_bulk	rounds=10
.Lsoctr192:
	_soctr_bulk	rounds=12
.Lsoctr256:
	_soctr_bulk	rounds=14
SYM_FUNC_END(gemcrypt_soctr_ce)

	_vector	SHARE0, 0	/* one cipher's states, for j = 0 and 1 */
	_vector	SHARE1, 1
	_vector	RESULT0, 2
	_vector	RESULT1, 3
	_vector	HEAD_ONE, 4

/*
 * RESULT<j> ^= AES(the key at [KEY, \key], the 16 bytes at [IN, \iv] ^ int(j, 16))
 * Reads IN, NR_ROUNDS and HEAD_ONE.  Clobbers SCHEDULE, SCRATCH, SHARE*, TMP* and the flags.
 */
.macro _soctr_share key, iv
	_ld		SHARE0, [IN, #\iv]
	_xor		SHARE1, SHARE0, HEAD_ONE
	add		SCHEDULE, KEY, #\key
	_encrypt	SCHEDULE, SHARE0, SHARE1
	_xor		RESULT0, RESULT0, TMP1
	_xor		RESULT1, RESULT1, TMP1
	_xor		RESULT0, RESULT0, SHARE0
	_xor		RESULT1, RESULT1, SHARE1
.endm

/*
 * void gemcrypt_soctr_head_ce(const struct gemcrypt_gem_key *key, u8 dst[32], const u8 iv[32],
 *			       const u8 mask[32])
 *
 * dst = SoCTR(K1, K2, iv)[0:32] ^ mask
 */
SYM_FUNC_START(gemcrypt_soctr_head_ce)
	ldr		NR_ROUNDS, [KEY, #K1+AES_KEY_ROUNDS]
	_constant	HEAD_ONE, .Lone
	_ldp		RESULT0, RESULT1, [MASK]
	_soctr_share	key=K1, iv=0
	_soctr_share	key=K2, iv=16
	_stp		RESULT0, RESULT1, [OUT]
	ret
SYM_FUNC_END(gemcrypt_soctr_head_ce)
