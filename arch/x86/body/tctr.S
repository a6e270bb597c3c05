/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * TCTR, as arch/tctr.S derives it.  The trunks run first, for the whole piece, with a
 * counter in each lane.  Each leaves F ^ RK[7] at F_TCTR_TRUNKS.  The loop then runs the
 * eight branches of a counter side by side, in the lanes of PER_COUNTER vectors.
 *
 * vaesenc adds its key after Round, so a state here is the definition's ^ the next round's
 * key.  ROW_AT indexes both the rows and the trunks, which have 16 bytes for each counter.
 */

#include "../../tctr.S"

.set PER_COUNTER, 128 / VL
.set TRUNK_BATCH, 4 * 16	/* The trunks run four at a time. */

.section .rodata
.p2align 6
/* B(1) to B(8) */
.Lbranches:
.irp b, 1,2,3,4,5,6,7,8
	.long		0, 0, \b * 0x01010101, 0
.endr

/* B(n) ^ B(n + LANES): what turns each vector of those into the next */
.Lbranch_steps:
.irp b, 1,2,3,4,5,6,7
	.long		0, 0, (\b ^ (\b + LANES)) * 0x01010101, 0
.endr
	.zero		16

#if VL == 64
/*
 * .Lrows, with each row in all four lanes.  Broadcasting a row from there would cost
 * Zen 4 an arithmetic port, and those are what the branches wait for.
 */
.p2align 6
	.zero		VL
.Lwide_rows:
.set .Lrow, 0
.rept GEMCRYPT_WINDOW / 128
	.quad		.Lrow, 0, .Lrow, 0, .Lrow, 0, .Lrow, 0
	.set .Lrow, .Lrow + 1
.endr
#endif

/* P, which is vpshufb's order for h */
.Lpermutation:
.rept LANES
	.byte		1, 6, 11, 12, 5, 10, 15, 0, 9, 14, 3, 4, 13, 2, 7, 8
.endr
.text

/*
 * The round keys of the window's first counter.  Writes TRUNK_RK<r> = RK[\r] and, if
 * \r < 7, BRANCH_RK(r) = RK[\r + 8] ^ [B(1), B(2), ...].
 * Updates TK1 from round \r to the next.  Clobbers STATE1.
 */
.macro _tctr_round_keys r
	VBCAST		TCTR_RK+16*\r(KEY), TRUNK_RK\r
	VXOR		TK1, TRUNK_RK\r, TRUNK_RK\r		/* RK[r] = rk[r] ^ TK1 */
.if \r < 7
	VBCAST		TCTR_RK+16*(\r+8)(KEY), STATE1
	VXOR		.Lbranches(%rip), STATE1, STATE1
	VXOR		TK1, STATE1, STATE1			/* rk[r + 8] ^ B ^ TK1 */
	VMOV		STATE1, BRANCH_RK(\r)
	vpshufb		.Lpermutation(%rip), TK1, TK1		/* TK1 = h(TK1) */
.endif
.endm

/*
 * Take four trunks as far as the XOR of RK[\r].  Reads TRUNK_RK<r>, ROWS and ROW_AT.
 * Updates the first four lanes of the states; round 0 writes them.  Clobbers TRUNK_TMP.
 */
.macro _trunk_round r
.irp n, 0,1,2,3
.if \n * VL >= TRUNK_BATCH
.elseif \r
	VXOR		(\n*VL)-PLACE\r(ROWS,ROW_AT), TRUNK_RK\r, TRUNK_TMP	/* RK[r] */
	vaesenc		TRUNK_TMP, STATE\n, STATE\n
.else
	VXOR		(\n*VL)-PLACE0(ROWS,ROW_AT), TRUNK_RK0, STATE\n	/* block ^ RK[0] */
.endif
.endr
.endm

/*
 * Reads OFFSET, LEN and pass->iv.  Writes ROWS, ROW_AT = 0, BRANCH_RK(), F_TCTR_TRUNKS and
 * BRANCH_STEP*.  Clobbers OFFSET, SCRATCH, STATE0 to STATE3, TRUNK_* and the flags.
 */
.macro _tctr_setup
	/* Split the first counter: j0 goes in the tweak, and i in ROWS. */
	mov		OFFSET, SCRATCH_32
	and		$(GEMCRYPT_WINDOW - 1), SCRATCH_32	/* 128 * i */
	sub		SCRATCH_32, OFFSET			/* 128 * j0 */
	shr		$3, SCRATCH_32
	lea		.Lrows(%rip), ROWS
	add		SCRATCH, ROWS
	shr		$7, OFFSET
	vmovd		OFFSET, TK1_XMM
	vpshufb		.Lbswap(%rip), TK1_XMM, TK1_XMM
	_spread		TK1
	VBCAST		PASS_IV+16(PASS), STATE1
	VXOR		STATE1, TK1, TK1			/* IV[16:32] ^ int(j0, 16) */

.irp r, 0,1,2,3,4,5,6,7
	_tctr_round_keys \r
.endr
	VBCAST		PASS_IV(PASS), STATE1
	VXOR		STATE1, TRUNK_RK0, TRUNK_RK0		/* Every trunk has this block. */

	/* The last batch may run up to three counters past the piece.  A window is 8 batches. */
	xor		ROW_AT_32, ROW_AT_32
.Lbatch\@:
.irp r, 0,1,2,3,4,5,6,7
	_trunk_round	\r
.endr
.irp n, 0,1,2,3
.if \n * VL < TRUNK_BATCH
	VMOV		STATE\n, F_TCTR_TRUNKS+\n*VL(%rsp,ROW_AT)
.endif
.endr
	add		$TRUNK_BATCH, ROW_AT
	lea		(,ROW_AT,8), SCRATCH_32			/* the bytes that those serve */
	cmp		LEN, SCRATCH_32
	jb		.Lbatch\@
	xor		ROW_AT_32, ROW_AT_32

#if VL == 64
	/* ROWS = .Lwide_rows + LANES * (ROWS - .Lrows) */
	lea		.Lrows(%rip), SCRATCH
	sub		SCRATCH, ROWS
	lea		.Lwide_rows(%rip), SCRATCH
	lea		(SCRATCH,ROWS,LANES), ROWS
#endif
#if VL > 16
	VMOV		.Lbranch_steps(%rip), BRANCH_STEP1
#endif
#if VL == 32
	VMOV		.Lbranch_steps+VL(%rip), BRANCH_STEP2
#endif
.endm

/*
 * Writes \dst = \src, with the B of vector \n in place of those of vector \n - 1, which
 * has the same counter.  Reads BRANCH_STEP*.
 */
.macro _next_branches n, src, dst
.if VL == 16 || \n % PER_COUNTER == 3
	_stream vpxor	.Lbranch_steps+(\n-1)*VL(%rip), \src, \dst
.elseif \n % PER_COUNTER == 1
	_stream VXOR	BRANCH_STEP1, \src, \dst
.else
	_stream VXOR	BRANCH_STEP2, \src, \dst
.endif
.endm

/*
 * Writes RK = RK[\r + 8] ^ B, for the first vector of the unit's counter number \counter.
 * Reads ROWS, ROW_AT and BRANCH_RK(r).
 */
.macro _middle_key counter, r
#if VL == 64
	_stream VXOR	\counter*VL-PLACE\r(ROWS,ROW_AT,LANES), BRANCH_RK(\r), RK
#else
	_stream VBCAST	\counter*16-PLACE\r(ROWS,ROW_AT), RK
	_stream VXOR	BRANCH_RK(\r), RK, RK
#endif
.endm

/*
 * The same for RK[15] ^ B ^ F, which is the trunk's result ^ last[].
 * Reads ROW_AT and F_TCTR_TRUNKS.
 */
.macro _last_key counter, unused
	_stream VBCAST	F_TCTR_TRUNKS+\counter*16(%rsp,ROW_AT), RK
	_stream VXOR	TCTR_LAST(KEY), RK, RK
.endm

/*
 * One round of all the unit's branches.  \first_key is one of those two macros, and the keys
 * of a counter's other vectors follow from what it writes.
 * Reads what that does, and BRANCH_STEP*.  Updates the unit's states.  Clobbers RK.
 */
.macro _branch_round first_key, r
.irp n, 0,1,2,3,4,5,6,7
.if \n < UNIT / VL
.if \n % PER_COUNTER
	_next_branches	\n, RK, RK
.else
	\first_key	\n/PER_COUNTER, \r
.endif
	_stream vaesenc	RK, STATE\n, STATE\n
.endif
.endr
.endm

/*
 * Writes STATE<n> = F ^ RK[7] ^ B, if the unit has such a vector.
 * Reads STATE<previous> and BRANCH_STEP*, or ROW_AT and F_TCTR_TRUNKS.
 */
.macro _fork n, previous
.if \n >= UNIT / VL
.elseif \n % PER_COUNTER
	_next_branches	\n, STATE\previous, STATE\n
.else
	_stream VBCAST	F_TCTR_TRUNKS+\n/PER_COUNTER*16(%rsp,ROW_AT), STATE\n
	_stream VXOR	.Lbranches(%rip), STATE\n, STATE\n
.endif
.endm

/*
 * The weave's stream.  Writes a unit's key stream to STATE0 and up.  Reads ROWS,
 * BRANCH_STEP*, BRANCH_RK() and F_TCTR_TRUNKS.  Updates ROW_AT.  Clobbers RK and the flags.
 */
.macro _tctr_unit
	_fork		0
	_fork		1, 0
	_fork		2, 1
	_fork		3, 2
	_fork		4, 3
	_fork		5, 4
	_fork		6, 5
	_fork		7, 6
.irp r, 0,1,2,3,4,5,6
	_branch_round	_middle_key, \r		/* Round(state) ^ RK[r + 8] ^ B */
.endr
	_branch_round	_last_key		/* Round(state) ^ RK[15] ^ B ^ F */
	add		$(UNIT / 128 * 16), ROW_AT
.endm

/*
 * Wipe each batch of trunks that the piece has used.
 * Reads WIPE and ROW_AT.  Clobbers ROW_AT, SCRATCH and the flags.
 */
.macro _tctr_cleanup
	lea		F_TCTR_TRUNKS(%rsp), SCRATCH
.Lbatch\@:
	_wipe		0, TRUNK_BATCH, SCRATCH
	add		$TRUNK_BATCH, SCRATCH
	sub		$TRUNK_BATCH, ROW_AT
	ja		.Lbatch\@
.endm

/*
 * gemcrypt_tctr_aesni_sse, gemcrypt_tctr_aesni, gemcrypt_tctr_vaes_avx2,
 * gemcrypt_tctr_vaes_avx512
 * void (const struct gemcrypt_gem_key *key, struct gemcrypt_pass *pass, u8 *dst,
 *	 const u8 *src, unsigned int len, unsigned int offset)
 */
SYM_FUNC_START(OP(tctr))
	_bulk		hash=_hash256, stream=_tctr, action=XOR_HASH_DST, spares_states=1, \
			stream_bytes=TCTR_RK_BYTES+TCTR_TRUNK_BYTES, secret_bytes=TCTR_RK_BYTES
SYM_FUNC_END(OP(tctr))

	_lane	HEAD_STATE0, 0	/* branch 1 */
	_lane	HEAD_STATE1, 1	/* branch 2 */
	_lane	HEAD_TK1, 2
	_lane	HEAD_RK, 3
	_lane	HEAD_TRUNK, 4
	_lane	HEAD_B1, 5
	_lane	HEAD_B2, 6
	_lane	HEAD_RK_B1, 7

/*
 * gemcrypt_tctr_head_aesni_sse, gemcrypt_tctr_head_aesni, gemcrypt_tctr_head_vaes_avx2,
 * gemcrypt_tctr_head_vaes_avx512
 * void (const struct gemcrypt_gem_key *key, u8 dst[32], const u8 iv[32], const u8 mask[32])
 *
 * dst = TCTR(K, iv)[0:32] ^ mask, which is two branches of counter 0
 */
SYM_FUNC_START(OP(tctr_head))
	vmovdqu		16(IN), HEAD_TK1
	vmovdqu		TCTR_RK(KEY), HEAD_TRUNK
	_unaligned	vpxor, HEAD_TRUNK, HEAD_TRUNK, HEAD_RK, (IN)
	vpxor		HEAD_TK1, HEAD_TRUNK, HEAD_TRUNK		/* block ^ RK[0] */
.irp r, 1,2,3,4,5,6,7
	vpshufb		.Lpermutation(%rip), HEAD_TK1, HEAD_TK1
	vpxor		TCTR_RK+16*\r(KEY), HEAD_TK1, HEAD_RK		/* RK[r] */
	vaesenc		HEAD_RK, HEAD_TRUNK, HEAD_TRUNK
.endr
	vmovdqu		.Lbranches(%rip), HEAD_B1
	vmovdqu		.Lbranches+16(%rip), HEAD_B2
	vpxor		HEAD_B1, HEAD_TRUNK, HEAD_STATE0		/* F ^ RK[7] ^ B */
	vpxor		HEAD_B2, HEAD_TRUNK, HEAD_STATE1
.irp r, 8,9,10,11,12,13,14
	vpshufb		.Lpermutation(%rip), HEAD_TK1, HEAD_TK1
	vpxor		TCTR_RK+16*\r(KEY), HEAD_TK1, HEAD_RK
	vpxor		HEAD_B1, HEAD_RK, HEAD_RK_B1			/* RK[r] ^ B */
	vpxor		HEAD_B2, HEAD_RK, HEAD_RK
	vaesenc		HEAD_RK_B1, HEAD_STATE0, HEAD_STATE0
	vaesenc		HEAD_RK, HEAD_STATE1, HEAD_STATE1
.endr
.irp n, 0,1
	vpxor		TCTR_LAST+16*\n(KEY), HEAD_TRUNK, HEAD_RK	/* RK[15] ^ B ^ F */
	_unaligned	vpxor, HEAD_RK, HEAD_RK, HEAD_RK_B1, 16*\n(MASK)
	vaesenc		HEAD_RK, HEAD_STATE\n, HEAD_STATE\n
	vmovdqu		HEAD_STATE\n, 16*\n(OUT)
.endr
	RET
SYM_FUNC_END(OP(tctr_head))
