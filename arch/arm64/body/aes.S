/* SPDX-License-Identifier: GPL-2.0-only */
/* AES on one or two blocks, and the key schedule of AES-256. */

	.section	.rodata
	.p2align	4
.Lrot_word:		/* RotWord of the last column, in all four */
	.fill		4, 4, 0x0c0f0e0d
	.text

/*
 * Encrypt the registers \states under the key at \key, which has w10 rounds, up
 * to the XOR of the last round key.  That is left in T1.  Clobbers \key and x9.
 */
.macro _encrypt key, states:vararg
	sub		w9, w10, #2
	ldp		q30, q31, [\key], #32
1:
.irp s, \states
	_aes_round	\s, T0
	_aes_round	\s, T1
.endr
	ldp		q30, q31, [\key], #32
	subs		w9, w9, #2
	b.ne		1b
.irp s, \states
	_aes_round	\s, T0
	_aes_last	\s, T1
.endr
	_ld		T1, [\key]
.endm

/* void gemcrypt_aes(key, u8 dst[16], const u8 src[16], const u8 mask[16]) */
SYM_FUNC_START(gemcrypt_aes_ce)
	ldr		w10, [x0, #AES_KEY_ROUNDS]
	_ld		0, [x2]
	_ld		1, [x3]
	_encrypt	x0, 0
	_xor		1, 1, T1
	_xor		0, 0, 1
	_st		0, [x1]
	ret
SYM_FUNC_END(gemcrypt_aes_ce)

/* void gemcrypt_aes_pair(key, u8 dst[32], const u8 src[32], const u8 mask[32]) */
SYM_FUNC_START(gemcrypt_aes_pair_ce)
	ldr		w10, [x0, #AES_KEY_ROUNDS]
	ldp		q0, q1, [x2]
	ldp		q2, q3, [x3]
	_encrypt	x0, 0, 1
	_xor		2, 2, T1
	_xor		3, 3, T1
	_xor		0, 0, 2
	_xor		1, 1, 3
	stp		q0, q1, [x1]
	ret
SYM_FUNC_END(gemcrypt_aes_pair_ce)

/* \half ^= AES(\key, \other) */
.macro _feistel_round key, half, other
	mov		v0.16b, v\other\().16b
	_encrypt	\key, 0
	_xor		\half, \half, T1
	_xor		\half, \half, 0
.endm

/* void gemcrypt_feistel(first, second, u8 dst[32], const u8 src[32], at) */
SYM_FUNC_START(gemcrypt_feistel_ce)
	ldr		w10, [x0, #AES_KEY_ROUNDS]
	eor		x5, x4, #16
	_ld		1, [x3, x4]
	_ld		2, [x3, x5]
	_feistel_round	x0, 2, 1
	_feistel_round	x1, 1, 2
	_st		1, [x2, x4]
	_st		2, [x2, x5]
	ret
SYM_FUNC_END(gemcrypt_feistel_ce)

/*
 * Turn round key \r - 2 in \key into round key \r, with \r - 1 in \previous.  When
 * all four columns are equal, ShiftRows does nothing, and AESE is SubWord.
 */
.macro _next_round_key r, key, previous, at
.if \r % 2
	dup		v3.4s, v\previous\().s[3]
.else
	_permute	3, \previous, 6
.endif
	_aes_last	3, 7
	_ext		2, 7, \key, 12
	_xor		\key, \key, 2
	_ext		2, 7, \key, 8
	_xor		\key, \key, 2
.if \r % 2 == 0
	movi		v2.4s, #(1 << (\r / 2 - 1))
	_xor		\key, \key, 2
.endif
	_xor		\key, \key, 3
	_st		\key, [x0, #\at+16*\r]
.endm

/* Expand [x1] to [x0, \at].  With \zero_block, also leave AES(key, 0) in v5. */
.macro _expand_aes256 at, zero_block
	_constant	6, .Lrot_word
	_zero		7
	_zero		5
	ldp		q0, q1, [x1]
	stp		q0, q1, [x0, #\at]
	mov		w9, #14
	str		w9, [x0, #\at+AES_KEY_ROUNDS]
.irp r, 2,3,4,5,6,7,8,9,10,11,12,13,14
.if \r % 2
.if \zero_block
	_aes_round	5, 1
.endif
	_next_round_key	\r, 1, 0, \at
.else
.if \zero_block
	_aes_round	5, 0
.endif
	_next_round_key	\r, 0, 1, \at
.endif
.endr
.if \zero_block
	_aes_last	5, 1
	_xor		5, 5, 0
.endif
.endm

/* void gemcrypt_aes256_setkey(key, const u8 raw[32]) */
SYM_FUNC_START(gemcrypt_aes256_setkey_ce)
	_expand_aes256	0, 0
	ret
SYM_FUNC_END(gemcrypt_aes256_setkey_ce)
