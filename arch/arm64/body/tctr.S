/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * TCTR's seven shared rounds, the "trunk", run first for the whole piece, four
 * counters at a time.  Each leaves F ^ RK[7] on the stack.  The loop then runs
 * the eight branches of one counter in v0 to v7.
 */

#include "../../tctr.S"

.set TCTR_KEYS, 128			/* at F_STREAM: RK[8] to RK[14], for branch 1 */
.set TCTR_TRUNKS, GEMCRYPT_WINDOW / 8	/* after them */

#define ROW	x14
#define TRUNK	x15

/* B of 1, 3, 7 and 15.  One of them always leads from a branch to the next. */
#define B1	10
#define B3	11
#define B7	12
#define B15	13

	.section	.rodata
	.p2align	4
.Lpermutation:		/* h */
	.byte		1, 6, 11, 12, 5, 10, 15, 0, 9, 14, 3, 4, 13, 2, 7, 8
.irp b, 1,3,7,15
.Lbranch\b:
	.long		0, 0, \b * 0x01010101, 0
.endr

/* Row j is the byte j and 15 zeros, so a load from p bytes before has j at byte p. */
	.zero		16
.Lrows:
.set .Lrow, 0
.rept GEMCRYPT_WINDOW / 128 + 4
	.quad		.Lrow, 0
	.set .Lrow, .Lrow + 1
.endr
	.text

/* With TK1 in v0 and h in v1: RK[\r] to \key, and RK[\r + 8] ^ B to the stack. */
.macro _tctr_round_keys r, key
	_ld		\key, [KEY, #TWEAKEY+16*\r]
	_xor		\key, \key, 0
.if \r < 7
	_ld		2, [KEY, #TWEAKEY+128+16*\r]
	_xor		2, 2, B1
	_xor		2, 2, 0
	_st		2, [sp, #F_STREAM+16*\r]
	_permute	0, 0, 1
.endif
.endm

/* Round 0 starts from the block in v5, and round 7 only adds its key. */
.macro _trunk_round r, key
.irp n, 0,1,2,3
	ldur		q4, [x10, #16*\n-PLACE\r]
.if \r == 0
	_xor		\n, 4, \key
	_aes_round	\n, 5
.else
	_xor		4, 4, \key
.if \r < 7
	_aes_round	\n, 4
.else
	_xor		\n, \n, 4
.endif
.endif
.endr
.endm

.macro _for_trunk_rounds do
	\do		0, 16
	\do		1, 17
	\do		2, 18
	\do		3, 19
	\do		4, 20
	\do		5, 21
	\do		6, 22
	\do		7, 23
.endm

.macro _tctr_setup
	_constant	B1, .Lbranch1
	_constant	B3, .Lbranch3
	_constant	B7, .Lbranch7
	_constant	B15, .Lbranch15
	_constant	1, .Lpermutation

	/* The counter at the window's start goes in the tweak, and the rest in ROW. */
	and		w9, OFFSET, #GEMCRYPT_WINDOW-1
	sub		OFFSET, OFFSET, w9
	_address	ROW, .Lrows
	add		ROW, ROW, x9, lsr #3
	lsr		OFFSET, OFFSET, #7
	fmov		s0, OFFSET
	_permute	0, 0, BSWAP
	ldp		q5, q2, [PASS, #PASS_IV]
	_xor		0, 0, 2
	_for_trunk_rounds _tctr_round_keys

	mov		w9, LEN
	mov		x10, ROW
	add		TRUNK, sp, #F_STREAM+TCTR_KEYS
1:	_for_trunk_rounds _trunk_round
	st1		{v0.16b-v3.16b}, [TRUNK], #64
	add		x10, x10, #64
	subs		w9, w9, #4*128
	b.gt		1b
	add		TRUNK, sp, #F_STREAM+TCTR_KEYS
.endm

/* Expand \do for each state after the first, with the one before and what parts them. */
.macro _for_later_branches do
	\do		1, 0, B3
	\do		2, 1, B1
	\do		3, 2, B7
	\do		4, 3, B1
	\do		5, 4, B3
	\do		6, 5, B1
	\do		7, 6, B15
.endm

.macro _fork state, previous, step
	_s _xor		\state, \previous, \step
.endm

.macro _branch_round state, previous, step
	_s _xor		RK, RK, \step
	_s _aes_round	\state, RK
.endm

.macro _branch_output state, previous, step
	_s _xor		RK, RK, \step
	_s _xor		\state, \state, RK
	_crypt_block	\state, \state
.endm

.macro _tctr_unit
	/* The states start without branch 1's B, which goes in as the first key. */
	_s _ld		0, [TRUNK]
	_for_later_branches _fork
.irp state, 0,1,2,3,4,5,6,7
	_s _aes_round	\state, B1
.endr
.irp r, 0,1,2,3,4,5,6
	_s ldur		q8, [ROW, #-PLACE\r]
	_s _ld		DATA, [sp, #F_STREAM+16*\r]
	_branch_round	0, 0, DATA
	_for_later_branches _branch_round
.endr
	/* The last key, RK[15] ^ B ^ F, is the trunk's result ^ a constant. */
	_s _ld		RK, [TRUNK], #16
	_s _ld		DATA, [KEY, #LAST_KEY]
	_branch_output	0, 0, DATA
	_for_later_branches _branch_output
	add		ROW, ROW, #16
.endm

/* void gemcrypt_tctr(key, pass, dst, src, len, offset) */
SYM_FUNC_START(gemcrypt_tctr_ce)
	_bulk		_hash256, _tctr, TCTR_KEYS+TCTR_TRUNKS
SYM_FUNC_END(gemcrypt_tctr_ce)

/* void gemcrypt_tctr_head(key, u8 dst[32], const u8 iv[32], const u8 mask[32]) */
SYM_FUNC_START(gemcrypt_tctr_head_ce)
	/* v0 and v1 are branches 1 and 2, v2 is TK1, and v4 becomes F. */
	_constant	5, .Lpermutation
	_constant	6, .Lbranch1
	_constant	7, .Lbranch3
	ldp		q4, q2, [x2]
.irp r, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
	_ld		3, [x0, #TWEAKEY+16*\r]
	_xor		3, 3, 2
	_permute	2, 2, 5
.if \r < 7
	_aes_round	4, 3
.else
	_xor		3, 3, 6
	_xor		T0, 3, 7
.if \r == 7
	mov		v0.16b, v4.16b
	mov		v1.16b, v4.16b
.endif
.if \r < 15
	_aes_round	0, 3
	_aes_round	1, T0
.endif
.endif
.endr
	ldp		q6, q7, [x3]
	_xor		3, 3, 4
	_xor		T0, T0, 4
	_xor		6, 6, 3
	_xor		7, 7, T0
	_xor		0, 0, 6
	_xor		1, 1, 7
	stp		q0, q1, [x1]
	ret
SYM_FUNC_END(gemcrypt_tctr_head_ce)
