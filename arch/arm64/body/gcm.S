/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * AES-256-GCM under a key that serves one message.  A unit is also a group.
 *
 * Between units, the hash so far is left as the parts ACC_*, for the next unit to reduce.
 */

/* The tables' last entries: H, and mid(H) in both halves.  H^n is n - 1 entries earlier. */
.set LAST_POWER, GCM_KEY_POWERS + 16 * (GCM_POWERS - 1)
.set LAST_MID, GCM_KEY_MIDS + 16 * (GCM_POWERS - 1)

/*
 * Reads LEN, BSWAP, and S in pass->hash.  Writes BLOCKS, and ACC_* = (0, S, S), which are
 * parts that reduce to S.
 */
.macro _ghash_load
	.set IS_GHASH256, 0
	.set GROUP_BLOCKS, GCM_POWERS
	_ld		ACC_HI, [PASS, #PASS_HASH]
	_permute	ACC_MI, ACC_HI, BSWAP
	_permute	ACC_HI, ACC_HI, BSWAP
	_zero		ACC_LO
	add		BLOCKS, LEN, #15
	lsr		BLOCKS, BLOCKS, #4
.endm

/* Emits nothing: _ghash_unit begins its own group. */
.macro _ghash_begin
.endm

/*
 * As _ghash_unit, for pending block \n times its power.  Block 0 takes in the reduced hash
 * from ACC_HI, and its \product is _product, which starts the parts anew.
 */
.macro _ghash_block n, product
	_load_pending	WORD0, \n
.if \n == 0
	_hash _xor	WORD0, WORD0, ACC_HI		/* X[0] ^= S */
.endif
	_mid		WORD0_MID, WORD0, _hash
	_hash _ld	FACTOR, [POWER, #GCM_KEY_POWERS+16*\n]
	_hash _ld	FACTOR_MID, [POWER, #GCM_KEY_MIDS+16*\n]
	_hash_step
	/* X[n] * H^(GROUP_LEFT - n) */
	\product	ACC_LO, ACC_MI, ACC_HI, WORD0, WORD0_MID, lo, _hash
	_hash_step
	_name_step	.Lstep_after_block\n
.endm

/*
 * The weave's hash.  The last group's reduction comes first, as it need not wait for the
 * unit to be stored.  Reads the pending unit, POWER and BSWAP.  Updates ACC_*.
 * Clobbers WORD0, WORD0_MID, FACTOR, FACTOR_MID, TMP0 and TMP1.
 */
.macro _ghash_unit
	_reduce		ACC_LO, ACC_MI, ACC_HI, _hash
	_hash_step
	_ghash_block	0, _product
.irp n, 1,2,3,4,5,6,7
	_ghash_block	\n, _add_product
.endr
.endm

/* The same, but stop after GROUP_LEFT blocks, where the tables end.  Also clobbers the flags. */
.macro _ghash_last
.irp n, 0,1,2,3,4,5,6
	_hash_until	.Lstep_after_block\n
	cmp		GROUP_LEFT, #\n+1
	b.eq		.Lhashed\@
.endr
	_hash_rest
.Lhashed\@:
.endm

/* Reads ACC_*.  Writes the reduced hash to ACC_HI.  Clobbers ACC_LO, ACC_MI, TMP0 and TMP1. */
.macro _ghash_end
	_reduce		ACC_LO, ACC_MI, ACC_HI
.endm

/* Reads that and BSWAP.  Writes pass->hash.  Clobbers ACC_HI. */
.macro _ghash_store
	_permute	ACC_HI, ACC_HI, BSWAP
	_st		ACC_HI, [PASS, #PASS_HASH]
.endm

/*
 * void gemcrypt_gcm_aad_ce(struct gemcrypt_gcm_key *key, struct gemcrypt_pass *pass,
 *			    u8 *unused, const u8 *src, unsigned int len, unsigned int offset)
 */
SYM_FUNC_START(gemcrypt_gcm_aad_ce)
	_bulk		hash=_ghash, stream=_none, action=HASH_ONLY
SYM_FUNC_END(gemcrypt_gcm_aad_ce)

/*
 * Write CB(c) for the counter block J0[0:12] || int(c, 4).  J0 is CB(1), and block i of the
 * message takes CB(i + 2).  COUNTER is the one before the next block's, with its bytes
 * reversed so that c can be added to.  A message is shorter than 2^32 bytes, so no c wraps.
 *
 * Reads OFFSET, pass->iv and BSWAP.  Writes COUNTER and ONE.  Clobbers OFFSET and SCRATCH.
 */
.macro _ctr_setup
	mov		SCRATCH_32, #1
	fmov		ONE_S, SCRATCH_32
	add		OFFSET, SCRATCH_32, OFFSET, lsr #4	/* i + 1 */
	_ld		COUNTER, [PASS, #PASS_IV]
	_permute	COUNTER, COUNTER, BSWAP
	mov		COUNTER.s[0], OFFSET			/* in place of J0's 1 */
.endm

/* Updates all states by the macro \round, with round key \r.  Clobbers RK. */
.macro _ctr_round round, r
	_stream _ld	RK, [KEY, #GCM_KEY_AES+16*\r]
.irp n, 0,1,2,3,4,5,6,7
	_stream \round	STATE\n, RK
.endr
.endm

/*
 * The weave's stream.  Reads SRC, DST, ONE and BSWAP.  Updates COUNTER.
 * Writes dst and the pending unit.  Clobbers the states, RK and OPERAND.
 */
.macro _ctr_unit
.irp n, 0,1,2,3,4,5,6,7
	_stream add	COUNTER.4s, COUNTER.4s, ONE.4s
	_stream _permute STATE\n, COUNTER, BSWAP
.endr
.irp r, 0,1,2,3,4,5,6,7,8,9,10,11,12
	_ctr_round	_aes_round, \r
.endr
	_ctr_round	_aes_last, 13
	_stream _ld	RK, [KEY, #GCM_KEY_AES+16*14]
.irp n, 0,1,2,3,4,5,6,7
	_stream _xor	STATE\n, STATE\n, RK
	_apply_vector	STATE\n, \n
.endr
.endm

/*
 * void gemcrypt_gcm_encrypt_ce(struct gemcrypt_gcm_key *key, struct gemcrypt_pass *pass,
 *				u8 *dst, const u8 *src, unsigned int len, unsigned int offset)
 */
SYM_FUNC_START(gemcrypt_gcm_encrypt_ce)
	_bulk		hash=_ghash, stream=_ctr, action=XOR_HASH_DST
SYM_FUNC_END(gemcrypt_gcm_encrypt_ce)

/* gemcrypt_gcm_decrypt_ce has the same arguments. */
SYM_FUNC_START(gemcrypt_gcm_decrypt_ce)
	_bulk		hash=_ghash, stream=_ctr, action=XOR_HASH_SRC
SYM_FUNC_END(gemcrypt_gcm_decrypt_ce)

/* After _expand_aes256.  H_TO_<n> is H^n, in key form. */
#define MAX_LEN		w2
#define H_LO		x9
#define H_HI		x10
#define OVERFLOW	x11
#define MODULUS_G	x12
	_vector	H_TO_1, 0
	_vector	H_TO_2, 1
	_vector	H_TO_3, 2
	_vector	H_TO_4, 3
	_vector	H_TO_5, 4
	_vector	H_TO_6, 5
	_vector	H_TO_7, 6
	_vector	H_TO_8, 7
	_vector	INIT_LO, 24
	_vector	INIT_MI, 25
	_vector	INIT_MID, 26	/* mid() of a power */

/* Writes H_TO_<n> and its mid() to the key.  Clobbers INIT_MID. */
.macro _store_power n
	_mid		INIT_MID, H_TO_\n
	_st		H_TO_\n, [KEY, #LAST_POWER-16*(\n-1)]
	_st		INIT_MID, [KEY, #LAST_MID-16*(\n-1)]
.endm

/*
 * Go to \enough if no piece has more than \n blocks.  Reads MAX_LEN.  Otherwise writes
 * FACTOR = H_TO_<n>, and FACTOR_MID.  Clobbers the flags.
 */
.macro _set_multiplier n, enough
	cmp		MAX_LEN, #16*\n
	b.ls		\enough
	_mov		FACTOR, H_TO_\n
	_mid		FACTOR_MID, FACTOR
.endm

/*
 * Writes H_TO_<n> = H_TO_<from> * FACTOR, and that to the key.  Reads FACTOR_MID too.
 * Clobbers INIT_*, TMP0 and TMP1.
 */
.macro _next_power n, from
	_mid		INIT_MID, H_TO_\from
	_product	INIT_LO, INIT_MI, H_TO_\n, H_TO_\from, INIT_MID, lo
	_reduce		INIT_LO, INIT_MI, H_TO_\n
	_store_power	\n
.endm

/*
 * void gemcrypt_gcm_init_ce(struct gemcrypt_gcm_key *key, const u8 raw[32], unsigned int max_len)
 *
 * Expand the AES key, and double the powers of H until they suffice for max_len bytes.
 */
SYM_FUNC_START(gemcrypt_gcm_init_ce)
	_expand_aes256	at=GCM_KEY_AES, encrypt_zero=1

	/* The key form is H * z: shift left by one, and add the modulus if a bit fell off. */
	rev64		AES_OF_ZERO.16b, AES_OF_ZERO.16b
	mov		H_HI, AES_OF_ZERO.d[0]
	mov		H_LO, AES_OF_ZERO.d[1]
	asr		OVERFLOW, H_HI, #63		/* bit 127, in every bit */
	extr		H_HI, H_HI, H_LO, #63
	lsl		H_LO, H_LO, #1
	sub		H_LO, H_LO, OVERFLOW		/* lo ^= 1, if it fell */
	mov		MODULUS_G, #G_TOP_BYTE << 56
	and		OVERFLOW, OVERFLOW, MODULUS_G
	eor		H_HI, H_HI, OVERFLOW		/* hi ^= g, if it fell */
	fmov		H_TO_1_D, H_LO
	mov		H_TO_1.d[1], H_HI
	_store_power	1

	_set_multiplier	1, enough=.Lenough_powers
	_next_power	2, from=1			/* H^2 = H * H */
	_set_multiplier	2, enough=.Lenough_powers
	_next_power	4, from=2			/* H^n = H^(n - 2) * H^2 */
	_next_power	3, from=1
	_set_multiplier	4, enough=.Lenough_powers
	_next_power	8, from=4			/* H^n = H^(n - 4) * H^4 */
	_next_power	7, from=3
	_next_power	6, from=2
	_next_power	5, from=1
.Lenough_powers:
	ret
SYM_FUNC_END(gemcrypt_gcm_init_ce)

#define TAG_OUT		x2
#define AAD_LEN		w3
	_vector	TAG, 0
	_vector	LENGTHS, 1
	_vector	FINAL_BSWAP, 2
	_vector	FINAL_HASH, 3	/* until it is added to LENGTHS */
	_vector	FINAL_LO, 3
	_vector	FINAL_MI, 4
	_vector	FINAL_HI, 5
	_vector	LENGTHS_MID, 26

/*
 * void gemcrypt_gcm_final_ce(struct gemcrypt_gcm_key *key, const struct gemcrypt_pass *pass,
 *			      u8 tag[16], unsigned int aad_len, unsigned int len)
 *
 * tag = AES(key, J0) ^ (hash ^ (int(8 * aad_len, 8) || int(8 * len, 8))) * H
 * PASS, LEN and WIPE are as in a bulk function.
 */
SYM_FUNC_START(gemcrypt_gcm_final_ce)
	_ld		TAG, [PASS, #PASS_IV]
	add		SCHEDULE, KEY, #GCM_KEY_AES
	mov		NR_ROUNDS, #14
	_encrypt	SCHEDULE, TAG
	_xor		TAG, TAG, TMP1			/* AES(key, J0) */

	_constant	FINAL_BSWAP, .Lbswap
	fmov		LENGTHS_S, LEN
	mov		LENGTHS.s[2], AAD_LEN
	shl		LENGTHS.2d, LENGTHS.2d, #3	/* lo = 8 * len, hi = 8 * aad_len */
	_ld		FINAL_HASH, [PASS, #PASS_HASH]
	_permute	FINAL_HASH, FINAL_HASH, FINAL_BSWAP
	_xor		LENGTHS, LENGTHS, FINAL_HASH
	_mid		LENGTHS_MID, LENGTHS
	_ld		FACTOR, [KEY, #LAST_POWER]
	_ld		FACTOR_MID, [KEY, #LAST_MID]
	_product	FINAL_LO, FINAL_MI, FINAL_HI, LENGTHS, LENGTHS_MID, lo
	_reduce		FINAL_LO, FINAL_MI, FINAL_HI	/* (hash ^ lengths) * H */
	_permute	FINAL_HI, FINAL_HI, FINAL_BSWAP
	_xor		TAG, TAG, FINAL_HI
	_st		TAG, [TAG_OUT]

	_zero		WIPE
	_wipe		KEY, 0, GCM_KEY_AES+AES_KEY_SIZEOF
	ret
SYM_FUNC_END(gemcrypt_gcm_final_ce)
