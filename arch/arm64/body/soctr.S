/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * SoCTR: block j = AES(K1, IV[0:16] ^ j) ^ AES(K2, IV[16:32] ^ j).
 * v0 to v3 run under K1 and v4 to v7 under K2, on the same counters.
 */

.set KEY1, GEM_KEY_STREAM
.set KEY2, GEM_KEY_STREAM + AES_KEY_SIZEOF

#define COUNTER		10	/* int(j, 16) */
#define ONE		11
#define IV1		12
#define IV2		13

.macro _soctr_setup
	lsr		OFFSET, OFFSET, #4
	fmov		s0, OFFSET
	_permute	COUNTER, 0, BSWAP
	_constant	ONE, .Lone
	_ld		IV1, [PASS, #PASS_IV]
	_ld		IV2, [PASS, #PASS_IV+16]
.endm

/* A window has 256 blocks, so within a piece only the last byte counts. */
.macro _soctr_start first, second
	_s _xor		\first, IV1, COUNTER
	_s _xor		\second, IV2, COUNTER
	_s add		v10.16b, v10.16b, v11.16b
.endm

.macro _soctr_round round, r
	_s _ld		RK, [KEY, #KEY1+16*\r]
	_s _ld		DATA, [KEY, #KEY2+16*\r]
.irp state, 0,1,2,3
	_s \round	\state, RK
.endr
.irp state, 4,5,6,7
	_s \round	\state, DATA
.endr
.endm

.macro _soctr_finish first, second, n
	_s _xor		\first, \first, RK
	_s _xor		\first, \first, \second
	_crypt_block	\first, \n
.endm

/* Blocks \a to \d of the unit */
.macro _soctr_blocks a, b, c, d
	_soctr_start	0, 4
	_soctr_start	1, 5
	_soctr_start	2, 6
	_soctr_start	3, 7
.irp r, 0,1,2,3,4,5,6,7,8,9,10,11,12,13
.if \r < ROUNDS - 1
	_soctr_round	_aes_round, \r
.elseif \r == ROUNDS - 1
	_soctr_round	_aes_last, \r
.endif
.endr
	_s _ld		RK, [KEY, #KEY1+16*ROUNDS]
	_s _ld		DATA, [KEY, #KEY2+16*ROUNDS]
	_s _xor		RK, RK, DATA
	_soctr_finish	0, 4, \a
	_soctr_finish	1, 5, \b
	_soctr_finish	2, 6, \c
	_soctr_finish	3, 7, \d
.endm

.macro _soctr_unit
	_soctr_blocks	0, 1, 2, 3
	_soctr_blocks	4, 5, 6, 7
.endm

/*
 * void gemcrypt_soctr(key, pass, dst, src, len, offset)
 *
 * The weave depends on the number of rounds, so each key size has its own loop.
 */
SYM_FUNC_START(gemcrypt_soctr_ce)
	ldr		w9, [KEY, #KEY1+AES_KEY_ROUNDS]
	cmp		w9, #12
	b.hi		.Lsoctr256
	b.eq		.Lsoctr192
	.set ROUNDS, 10
	_bulk		_hash256, _soctr
.Lsoctr192:
	.set ROUNDS, 12
	_bulk		_hash256, _soctr
.Lsoctr256:
	.set ROUNDS, 14
	_bulk		_hash256, _soctr
SYM_FUNC_END(gemcrypt_soctr_ce)

/* Add one key's share of the first two blocks to v2 and v3. */
.macro _soctr_share key, iv
	_ld		0, [x2, #\iv]
	_xor		1, 0, 4
	add		x11, x0, #\key
	_encrypt	x11, 0, 1
	_xor		2, 2, T1
	_xor		3, 3, T1
	_xor		2, 2, 0
	_xor		3, 3, 1
.endm

/* void gemcrypt_soctr_head(key, u8 dst[32], const u8 iv[32], const u8 mask[32]) */
SYM_FUNC_START(gemcrypt_soctr_head_ce)
	ldr		w10, [x0, #KEY1+AES_KEY_ROUNDS]
	_constant	4, .Lone
	ldp		q2, q3, [x3]
	_soctr_share	KEY1, 0
	_soctr_share	KEY2, 16
	stp		q2, q3, [x1]
	ret
SYM_FUNC_END(gemcrypt_soctr_head_ce)
