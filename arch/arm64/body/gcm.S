/* SPDX-License-Identifier: GPL-2.0-only */
/* AES-256-GCM under a key that serves one message.  A unit is also a group. */

.set LAST_POWER, GCM_KEY_POWERS + 16 * (GCM_POWERS - 1)
.set LAST_MID, GCM_KEY_MIDS + 16 * (GCM_POWERS - 1)

/* Between units, the hash so far is LO, MI and HI, not yet reduced. */
.macro _ghash_load
	.set WIDE, 0
	.set GROUP, GCM_POWERS
	_ld		HI, [PASS, #PASS_HASH]
	_permute	MI, HI, BSWAP
	_permute	HI, HI, BSWAP
	_zero		LO
	add		BLOCKS, LEN, #15
	lsr		BLOCKS, BLOCKS, #4
.endm

.macro _ghash_begin
.endm

.macro _ghash_block n, product
	_hash_input	A0, \n
.if \n == 0
	_h _xor		A0, A0, HI
.endif
	_mid		M0, A0, _h
	_h _ld		K0, [POWER, #GCM_KEY_POWERS+16*\n]
	_h _ld		K1, [POWER, #GCM_KEY_MIDS+16*\n]
	_cut
	\product	LO, MI, HI, A0, M0, lo, _h
	_cut
	.set .Lafter\n, .Lstep
.endm

/* The reduction comes first, as it need not wait for the unit to be stored. */
.macro _ghash_unit
	_reduce		LO, MI, HI, _h
	_cut
	_ghash_block	0, _product
.irp n, 1,2,3,4,5,6,7
	_ghash_block	\n, _add_product
.endr
.endm

/* Stop after the last block that has any data. */
.macro _ghash_last
.irp n, 0,1,2,3,4,5,6
	_hash_until	.Lafter\n
	cmp		GROUP_LEFT, #\n+1
	b.eq		9f
.endr
	_hash_until	.Lsteps
9:
.endm

.macro _ghash_end
	_reduce		LO, MI, HI
.endm

.macro _ghash_store
	_permute	HI, HI, BSWAP
	_st		HI, [PASS, #PASS_HASH]
.endm

.macro _aad_setup
.endm

.macro _aad_unit
	_copy_unit	0
.endm

/* void gemcrypt_gcm_aad(key, pass, unused, src, len, offset) */
SYM_FUNC_START(gemcrypt_gcm_aad_ce)
	_bulk		_ghash, _aad, 0, 0
SYM_FUNC_END(gemcrypt_gcm_aad_ce)

/* v10 is the last counter block used, with its bytes reversed, and v11 is 1. */
.macro _ctr_setup
	mov		w9, #1
	fmov		s11, w9
	add		OFFSET, w9, OFFSET, lsr #4
	_ld		10, [PASS, #PASS_IV]
	_permute	10, 10, BSWAP
	mov		v10.s[0], OFFSET
.endm

.macro _ctr_round round, r
	_s _ld		RK, [KEY, #GCM_KEY_AES+16*\r]
.irp state, 0,1,2,3,4,5,6,7
	_s \round	\state, RK
.endr
.endm

.macro _ctr_unit
.irp state, 0,1,2,3,4,5,6,7
	_s add		v10.4s, v10.4s, v11.4s
	_s _permute	\state, 10, BSWAP
.endr
.irp r, 0,1,2,3,4,5,6,7,8,9,10,11,12
	_ctr_round	_aes_round, \r
.endr
	_ctr_round	_aes_last, 13
	_s _ld		RK, [KEY, #GCM_KEY_AES+16*14]
.irp state, 0,1,2,3,4,5,6,7
	_s _xor		\state, \state, RK
	_crypt_block	\state, \state, DECRYPT
.endr
.endm

/* void gemcrypt_gcm_encrypt(key, pass, dst, src, len, offset) */
SYM_FUNC_START(gemcrypt_gcm_encrypt_ce)
	.set DECRYPT, 0
	_bulk		_ghash, _ctr
SYM_FUNC_END(gemcrypt_gcm_encrypt_ce)

/* void gemcrypt_gcm_decrypt(key, pass, dst, src, len, offset) */
SYM_FUNC_START(gemcrypt_gcm_decrypt_ce)
	.set DECRYPT, 1
	_bulk		_ghash, _ctr
SYM_FUNC_END(gemcrypt_gcm_decrypt_ce)

/* Register \n has H^(\n + 1). */
.macro _store_power n
	_mid		M0, \n
	_st		\n, [x0, #LAST_POWER-16*\n]
	_st		M0, [x0, #LAST_MID-16*\n]
.endm

/* Stop if \n + 1 powers are enough, or else prepare to multiply by the highest. */
.macro _double_powers n
	cmp		w2, #16*(\n+1)
	b.ls		1f
	mov		v28.16b, v\n\().16b
	_mid		K1, K0
.endm

.macro _next_power dst, src
	_mid		M0, \src
	_product	A0, A1, \dst, \src, M0, lo
	_reduce		A0, A1, \dst
	_store_power	\dst
.endm

/* void gemcrypt_gcm_init(key, const u8 raw[32], max_len) */
SYM_FUNC_START(gemcrypt_gcm_init_ce)
	_expand_aes256	GCM_KEY_AES, 1

	/* H in key form: shift left by one, and reduce if a bit fell off. */
	rev64		v5.16b, v5.16b
	mov		x10, v5.d[0]
	mov		x9, v5.d[1]
	asr		x11, x10, #63
	extr		x10, x10, x9, #63
	lsl		x9, x9, #1
	sub		x9, x9, x11
	mov		x12, #0xc2 << 56
	and		x11, x11, x12
	eor		x10, x10, x11
	fmov		d0, x9
	mov		v0.d[1], x10
	_store_power	0

	_double_powers	0
	_next_power	1, 0
	_double_powers	1
	_next_power	3, 1
	_next_power	2, 0
	_double_powers	3
	_next_power	7, 3
	_next_power	6, 2
	_next_power	5, 1
	_next_power	4, 0
1:	ret
SYM_FUNC_END(gemcrypt_gcm_init_ce)

/* void gemcrypt_gcm_final(key, pass, u8 tag[16], aad_len, len) */
SYM_FUNC_START(gemcrypt_gcm_final_ce)
	_ld		0, [x1, #PASS_IV]
	add		x11, x0, #GCM_KEY_AES
	mov		w10, #14
	_encrypt	x11, 0
	_xor		0, 0, T1

	_constant	2, .Lbswap
	fmov		s1, w4
	mov		v1.s[2], w3
	shl		v1.2d, v1.2d, #3
	_ld		3, [x1, #PASS_HASH]
	_permute	3, 3, 2
	_xor		1, 1, 3
	_mid		M0, 1
	_ld		K0, [x0, #LAST_POWER]
	_ld		K1, [x0, #LAST_MID]
	_product	3, 4, 5, 1, M0, lo
	_reduce		3, 4, 5
	_permute	5, 5, 2
	_xor		0, 0, 5
	_st		0, [x2]

	_zero		0
	_wipe		x0, 0, GCM_KEY_AES+AES_KEY_SIZEOF
	ret
SYM_FUNC_END(gemcrypt_gcm_final_ce)
