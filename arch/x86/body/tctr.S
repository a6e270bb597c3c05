/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * TCTR's seven shared rounds, the "trunk", run first for the whole piece, with a
 * counter in each lane.  Each leaves F ^ RK[7] on the stack.  The loop then runs
 * the eight branches of a counter, side by side in the lanes.
 */

#include "../../tctr.S"

.set PER_COUNTER, 128 / VL		/* vectors */
.set TCTR_KEYS, 7 * VL			/* at F_STREAM: RK[8] to RK[14] */
.set TCTR_TRUNKS, GEMCRYPT_WINDOW / 8	/* after them */
.set TRUNK_STEP, 64			/* four counters, which serve 512 bytes */

#define ROWS	%r10	/* the row of the piece's first counter */
#define INDEX	%r11	/* 16 times the counters done */

.section .rodata
.p2align 6
/* B for each branch */
.Lbranches:
.irp b, 1,2,3,4,5,6,7,8
	.long		0, 0, \b * 0x01010101, 0
.endr

/* What turns each vector of those into the next */
.Lbranch_steps:
.irp b, 1,2,3,4,5,6,7
	.long		0, 0, (\b ^ (\b + LANES)) * 0x01010101, 0
.endr
	.zero		16

/* The permutation h */
.Lpermutation:
.rept LANES
	.byte		1, 6, 11, 12, 5, 10, 15, 0, 9, 14, 3, 4, 13, 2, 7, 8
.endr
.text

/* With TK1 in V0: RK[\r] to \key, and RK[\r + 8] ^ B to the stack. */
.macro _tctr_round_keys r, key
	VBCAST		TWEAKEY+16*\r(KEY), \key
	VXOR		V0, \key, \key
.if \r < 7
	VBCAST		TWEAKEY+128+16*\r(KEY), V1
	VXOR		.Lbranches(%rip), V1, V1
	VXOR		V0, V1, V1
	VMOV		V1, F_STREAM+\r*VL(%rsp)
	vpshufb		.Lpermutation(%rip), V0, V0
.endif
.endm

.macro _trunk_round r, key
.irp n, 0,1,2,3
.if \n * VL >= TRUNK_STEP
.elseif \r
	VXOR		\n*VL-PLACE\r(ROWS,INDEX), \key, V4
	vaesenc		V4, V\n, V\n
.else
	VXOR		\n*VL-PLACE0(ROWS,INDEX), \key, V\n
.endif
.endr
.endm

.macro _for_trunk_rounds do
	\do		0, V8
	\do		1, V9
	\do		2, V10
	\do		3, V11
	\do		4, V12
	\do		5, V13
	\do		6, V14
	\do		7, V15
.endm

.macro _tctr_setup
	/* The counter at the window's start goes in the tweak, and the rest in ROWS. */
	mov		OFFSET, %eax
	and		$(GEMCRYPT_WINDOW - 1), %eax
	sub		%eax, OFFSET
	shr		$3, %eax
	lea		.Lrows(%rip), ROWS
	add		%rax, ROWS
	shr		$7, OFFSET
	vmovd		OFFSET, X0
	vpshufb		.Lbswap(%rip), X0, X0
	_spread		0, V0
	VBCAST		PASS_IV+16(PASS), V1
	VXOR		V1, V0, V0

	_for_trunk_rounds _tctr_round_keys
	VBCAST		PASS_IV(PASS), V1
	VXOR		V1, V8, V8

	xor		%r11d, %r11d
1:	_for_trunk_rounds _trunk_round
.irp n, 0,1,2,3
.if \n * VL < TRUNK_STEP
	VMOV		V\n, F_STREAM+TCTR_KEYS+\n*VL(%rsp,INDEX)
.endif
.endr
	add		$TRUNK_STEP, INDEX
	lea		(,INDEX,8), %eax
	cmp		LEN, %eax
	jb		1b
	xor		%r11d, %r11d

#if VL > 16
	VMOV		.Lbranch_steps(%rip), V4
#endif
#if VL == 32
	VMOV		.Lbranch_steps+VL(%rip), V5
#endif
.endm

/* dst = src, with the branches of vector \n in place of those of \n - 1 */
.macro _next_branches n, src, dst
.if VL == 16 || \n % PER_COUNTER == 3
	_s vpxor	.Lbranch_steps-VL+\n*VL(%rip), \src, \dst
.elseif \n % PER_COUNTER == 1
	_s VXOR		V4, \src, \dst
.else
	_s VXOR		V5, \src, \dst
.endif
.endm

/* One round of all branches.  Its key is \fixed ^ the row at \varying(\base). */
.macro _branch_round varying, base, fixed
.irp n, 0,1,2,3,4,5,6,7
.if \n < UNIT / VL
.if \n % PER_COUNTER
	_next_branches	\n, RK, RK
.else
	_s VBCAST	\varying+\n*16/PER_COUNTER(\base,INDEX), RK
	_s VXOR		\fixed, RK, RK
.endif
	_s vaesenc	RK, V\n, V\n
.endif
.endr
.endm

/* Vector \n starts as F ^ RK[7] ^ B. */
.macro _fork n, previous
.if \n >= UNIT / VL
.elseif \n % PER_COUNTER
	_next_branches	\n, V\previous, V\n
.else
	_s VBCAST	F_STREAM+TCTR_KEYS+\n*16/PER_COUNTER(%rsp,INDEX), V\n
	_s VXOR		.Lbranches(%rip), V\n, V\n
.endif
.endm

.macro _tctr_unit
	_fork		0, 0
	_fork		1, 0
	_fork		2, 1
	_fork		3, 2
	_fork		4, 3
	_fork		5, 4
	_fork		6, 5
	_fork		7, 6
.irp r, 0,1,2,3,4,5,6
	_branch_round	-PLACE\r, ROWS, F_STREAM+\r*VL(%rsp)
.endr
	/* The last key, RK[15] ^ B ^ F, is the trunk's result ^ a constant. */
	_branch_round	F_STREAM+TCTR_KEYS, %rsp, LAST_KEY(KEY)
	add		$(UNIT / 8), INDEX
.endm

.macro _tctr_cleanup
	lea		F_STREAM+TCTR_KEYS(%rsp), %rax
1:	_wipe		0, TRUNK_STEP, %rax
	add		$TRUNK_STEP, %rax
	sub		$TRUNK_STEP, INDEX
	ja		1b
.endm

/* void gemcrypt_tctr(key, pass, dst, src, len, offset) */
SYM_FUNC_START(OP(tctr))
	_bulk		_hash256, _tctr, HASH_DST, 1, TCTR_KEYS+TCTR_TRUNKS, TCTR_KEYS
SYM_FUNC_END(OP(tctr))

/* void gemcrypt_tctr_head(key, u8 dst[32], const u8 iv[32], const u8 mask[32]) */
SYM_FUNC_START(OP(tctr_head))
	/* X0 and X1 are branches 1 and 2, X2 is TK1, and X4 is F ^ RK[7]. */
	vmovdqu		16(%rdx), X2
	vmovdqu		TWEAKEY(%rdi), X4
	vpxor		(%rdx), X4, X4
	vpxor		X2, X4, X4
.irp r, 1,2,3,4,5,6,7
	vpshufb		.Lpermutation(%rip), X2, X2
	vpxor		TWEAKEY+16*\r(%rdi), X2, X3
	vaesenc		X3, X4, X4
.endr
	vmovdqu		.Lbranches(%rip), X5
	vmovdqu		.Lbranches+16(%rip), X6
	vpxor		X5, X4, X0
	vpxor		X6, X4, X1
.irp r, 8,9,10,11,12,13,14
	vpshufb		.Lpermutation(%rip), X2, X2
	vpxor		TWEAKEY+16*\r(%rdi), X2, X3
	vpxor		X5, X3, X7
	vpxor		X6, X3, X3
	vaesenc		X7, X0, X0
	vaesenc		X3, X1, X1
.endr
.irp n, 0,1
	vpxor		LAST_KEY+16*\n(%rdi), X4, X3
	vpxor		16*\n(%rcx), X3, X3
	vaesenc		X3, X\n, X\n
	vmovdqu		X\n, 16*\n(%rsi)
.endr
	RET
SYM_FUNC_END(OP(tctr_head))
