/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * TCTR, as arch/tctr.S derives it.  The trunks run first, for the whole piece, four
 * counters at a time.  Each leaves F ^ RK[7] at F_TCTR_TRUNKS.  A unit is then the eight
 * branches of one counter: branch n + 1 in STATE<n>.
 */

#include "../../tctr.S"

	.section	.rodata
	.p2align	4
.Lpermutation:		/* P, which is _permute's order for h */
	.byte		1, 6, 11, 12, 5, 10, 15, 0, 9, 14, 3, 4, 13, 2, 7, 8
.irp b, 1,3,7,15
.Lbranch\b:		/* B(b) */
	.long		0, 0, \b * 0x01010101, 0
.endr

/*
 * Row i is the byte i and 15 zeros, so a load from p bytes before it has i at byte p.
 * There is a row for each counter in a window, and more for the trunks to run over into.
 */
	.zero		16
.Lrows:
.set .Lrow, 0
.rept GEMCRYPT_WINDOW / 128 + 4
	.quad		.Lrow, 0
	.set .Lrow, .Lrow + 1
.endr
	.text

/*
 * The round keys of the window's first counter.  Writes TRUNK_RK<r> = RK[\r] and, if
 * \r < 7, vector \r of F_TCTR_RKS = RK[\r + 8] ^ B(1).  Reads B_OF_1 and PERMUTATION.
 * Updates TK1 from round \r to the next.  Clobbers STATE2.
 */
.macro _tctr_round_keys r
	_ld		TRUNK_RK\r, [KEY, #TCTR_RK+16*\r]
	_xor		TRUNK_RK\r, TRUNK_RK\r, TK1	/* RK[r] = rk[r] ^ TK1 */
.if \r < 7
	_ld		STATE2, [KEY, #TCTR_RK+16*(\r+8)]
	_xor		STATE2, STATE2, B_OF_1
	_xor		STATE2, STATE2, TK1		/* rk[r + 8] ^ B(1) ^ TK1 */
	_st		STATE2, [sp, #F_TCTR_RKS+16*\r]
	_permute	TK1, TK1, PERMUTATION		/* TK1 = h(TK1) */
.endif
.endm

/*
 * Round \r of four trunks; round 7 only adds its key.  Reads TRUNK_RK<r>, BATCH_ROW and
 * TRUNK_BLOCK.  Updates STATE0 to STATE3; round 0 writes them.  Clobbers TRUNK_TMP.
 */
.macro _trunk_round r
.irp n, 0,1,2,3
	ldur		TRUNK_TMP_Q, [BATCH_ROW, #16*\n-PLACE\r]
.if \r == 0
	_xor		STATE\n, TRUNK_TMP, TRUNK_RK0
	_aes_round	STATE\n, TRUNK_BLOCK		/* F = Round(RK[0] ^ block) */
.else
	_xor		TRUNK_TMP, TRUNK_TMP, TRUNK_RK\r
.if \r < 7
	_aes_round	STATE\n, TRUNK_TMP		/* F = Round(F ^ RK[r]) */
.else
	_xor		STATE\n, STATE\n, TRUNK_TMP	/* F ^ RK[7] */
.endif
.endif
.endr
.endm

/*
 * Reads OFFSET, LEN, pass->iv and BSWAP.  Writes ROW, TRUNK, B_OF_*, F_TCTR_RKS and
 * F_TCTR_TRUNKS.  Clobbers OFFSET, SCRATCH, BATCH_ROW, STATE0 to STATE3, TRUNK_TMP,
 * TRUNK_BLOCK, TRUNK_RK* and the flags.
 */
.macro _tctr_setup
	_constant	B_OF_1, .Lbranch1
	_constant	B_OF_3, .Lbranch3
	_constant	B_OF_7, .Lbranch7
	_constant	B_OF_15, .Lbranch15
	_constant	PERMUTATION, .Lpermutation

	/* Split the first counter: j0 goes in the tweak, and i in ROW. */
	and		SCRATCH_32, OFFSET, #GEMCRYPT_WINDOW-1	/* 128 * i */
	sub		OFFSET, OFFSET, SCRATCH_32		/* 128 * j0 */
	adrp		ROW, .Lrows
	add		ROW, ROW, :lo12:.Lrows
	add		ROW, ROW, SCRATCH, lsr #3
	lsr		OFFSET, OFFSET, #7
	fmov		TK1_S, OFFSET
	_permute	TK1, TK1, BSWAP
	_ldp		TRUNK_BLOCK, STATE2, [PASS, #PASS_IV]
	_xor		TK1, TK1, STATE2			/* IV[16:32] ^ int(j0, 16) */
.irp r, 0,1,2,3,4,5,6,7
	_tctr_round_keys \r
.endr

	/* The last batch may run up to three counters past the piece.  A window is 8 batches. */
	mov		SCRATCH_32, LEN
	mov		BATCH_ROW, ROW
	add		TRUNK, sp, #F_TCTR_TRUNKS
.Lbatch\@:
.irp r, 0,1,2,3,4,5,6,7
	_trunk_round	\r
.endr
	st1		{STATE0.16b-STATE3.16b}, [TRUNK], #4*16
	add		BATCH_ROW, BATCH_ROW, #4*16
	subs		SCRATCH_32, SCRATCH_32, #4*128
	b.gt		.Lbatch\@
	add		TRUNK, sp, #F_TCTR_TRUNKS
.endm

/*
 * Expand \do for each state n after the first, with n - 1, and B(n) ^ B(n + 1), which
 * leads from that one's branch to its own.  Emits nothing else.
 */
.macro _for_later_branches do
	\do		1, 0, B_OF_3
	\do		2, 1, B_OF_1
	\do		3, 2, B_OF_7
	\do		4, 3, B_OF_1
	\do		5, 4, B_OF_3
	\do		6, 5, B_OF_1
	\do		7, 6, B_OF_15
.endm

/* Writes STATE<n> = STATE<previous> ^ \change. */
.macro _fork n, previous, change
	_stream _xor	STATE\n, STATE\previous, \change
.endm

/* RK ^= \change, which makes it this branch's.  Updates STATE<n> by a round with that. */
.macro _branch_round n, previous, change
	_stream _xor	RK, RK, \change
	_stream _aes_round STATE\n, RK
.endm

/* RK ^= \change likewise.  Then as _apply_vector, with STATE<n> ^ RK as the key stream. */
.macro _branch_output n, previous, change
	_stream _xor	RK, RK, \change
	_stream _xor	STATE\n, STATE\n, RK
	_apply_vector	STATE\n, \n
.endm

/*
 * The weave's stream.  Reads SRC, DST, B_OF_* and F_TCTR_*.  Updates ROW and TRUNK.
 * Writes dst and the pending unit.  Clobbers the states, RK and OPERAND.
 */
.macro _tctr_unit
	/* STATE<n> = F ^ RK[7] ^ B(n + 1) ^ B(1), and B(1) cancels by going in as the key. */
	_stream _ld	STATE0, [TRUNK]
	_for_later_branches _fork
.irp n, 0,1,2,3,4,5,6,7
	_stream _aes_round STATE\n, B_OF_1
.endr

.irp r, 0,1,2,3,4,5,6
	/* S = Round(S ^ RK[r + 8] ^ B) */
	_stream ldur	RK_Q, [ROW, #-PLACE\r]
	_stream _ld	OPERAND, [sp, #F_TCTR_RKS+16*\r]
	_branch_round	0, change=OPERAND
	_for_later_branches _branch_round
.endr

	/* S ^ RK[15] ^ B ^ F, where those three are the trunk's result ^ last[] */
	_stream _ld	RK, [TRUNK], #16
	_stream _ld	OPERAND, [KEY, #TCTR_LAST]
	_branch_output	0, change=OPERAND
	_for_later_branches _branch_output
	add		ROW, ROW, #16
.endm

/*
 * void gemcrypt_tctr_ce(const struct gemcrypt_gem_key *key, struct gemcrypt_pass *pass,
 *			 u8 *dst, const u8 *src, unsigned int len, unsigned int offset)
 */
SYM_FUNC_START(gemcrypt_tctr_ce)
	_bulk		hash=_hash256, stream=_tctr, action=XOR_HASH_DST, frame_end=F_TCTR_END
SYM_FUNC_END(gemcrypt_tctr_ce)

	_vector	HEAD_STATE0, 0	/* branch 1 */
	_vector	HEAD_STATE1, 1	/* branch 2 */
	_vector	HEAD_TK1, 2
	_vector	HEAD_RK0, 3	/* the trunk's round key, and then branch 1's */
	_vector	HEAD_RK1, 30	/* branch 2's */
	_vector	HEAD_F, 4
	_vector	HEAD_PERMUTATION, 5
	_vector	HEAD_B_OF_1, 6	/* until the rounds are over */
	_vector	HEAD_B_OF_3, 7
	_vector	HEAD_MASK0, 6
	_vector	HEAD_MASK1, 7

/*
 * void gemcrypt_tctr_head_ce(const struct gemcrypt_gem_key *key, u8 dst[32], const u8 iv[32],
 *			      const u8 mask[32])
 *
 * dst = TCTR(K, iv)[0:32] ^ mask, which is two branches of counter 0
 */
SYM_FUNC_START(gemcrypt_tctr_head_ce)
	_constant	HEAD_PERMUTATION, .Lpermutation
	_constant	HEAD_B_OF_1, .Lbranch1
	_constant	HEAD_B_OF_3, .Lbranch3
	_ldp		HEAD_F, HEAD_TK1, [IN]
.irp r, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
	_ld		HEAD_RK0, [KEY, #TCTR_RK+16*\r]
	_xor		HEAD_RK0, HEAD_RK0, HEAD_TK1		/* RK[r] */
	_permute	HEAD_TK1, HEAD_TK1, HEAD_PERMUTATION
.if \r < 7
	_aes_round	HEAD_F, HEAD_RK0			/* F = Round(F ^ RK[r]) */
.else
	_xor		HEAD_RK0, HEAD_RK0, HEAD_B_OF_1		/* RK[r] ^ B(1) */
	_xor		HEAD_RK1, HEAD_RK0, HEAD_B_OF_3		/* RK[r] ^ B(2) */
.if \r == 7
	_mov		HEAD_STATE0, HEAD_F
	_mov		HEAD_STATE1, HEAD_F
.endif
.if \r < 15
	_aes_round	HEAD_STATE0, HEAD_RK0			/* S = Round(S ^ RK[r] ^ B) */
	_aes_round	HEAD_STATE1, HEAD_RK1
.endif
.endif
.endr
	_ldp		HEAD_MASK0, HEAD_MASK1, [MASK]
	_xor		HEAD_RK0, HEAD_RK0, HEAD_F		/* RK[15] ^ B ^ F */
	_xor		HEAD_RK1, HEAD_RK1, HEAD_F
	_xor		HEAD_MASK0, HEAD_MASK0, HEAD_RK0
	_xor		HEAD_MASK1, HEAD_MASK1, HEAD_RK1
	_xor		HEAD_STATE0, HEAD_STATE0, HEAD_MASK0
	_xor		HEAD_STATE1, HEAD_STATE1, HEAD_MASK1
	_stp		HEAD_STATE0, HEAD_STATE1, [OUT]
	ret
SYM_FUNC_END(gemcrypt_tctr_head_ce)
