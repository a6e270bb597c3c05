/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the execution ports allow vaes_avx2: its instructions for 128 bytes, evenly
 * mixed, with no loads or stores and nothing waiting for anything but AES's own
 * eight states.
 */

#include <linux/linkage.h>

/* Pass 1 or 2: 18 multiplies, \rounds AES rounds and \others other instructions */
.macro _pass rounds, others
	mov		%edi, %eax
	.p2align	6
1:	.set .Lrounds, 0
	.set .Lothers, 0
.irp pair, 1,2,3,4,5,6,7,8,9
	vpclmulqdq	$0, %ymm15, %ymm14, %ymm13
	vpclmulqdq	$0, %ymm15, %ymm14, %ymm12
.rept 16
.if .Lrounds < \rounds * \pair / 9
.irp n, 0,1,2,3,4,5,6,7
.if \n == .Lrounds % 8
	vaesenc		%ymm15, %ymm\n, %ymm\n
.endif
.endr
	.set .Lrounds, .Lrounds + 1
.endif
.if .Lothers < \others * \pair / 9
	vpxor		%ymm15, %ymm14, %ymm11
	.set .Lothers, .Lothers + 1
.endif
.endr
.endr
	dec		%eax
	jnz		1b
.endm

/* void name(unsigned int units): the hash has 37 other instructions. */
.macro _both_passes name, rounds, others
SYM_FUNC_START(\name)
	_pass		0, 37
	_pass		\rounds, (37+\others)
	vzeroupper
	RET
SYM_FUNC_END(\name)
.endm

.text
_both_passes ports_kohinoor, 36, 44
_both_passes ports_daryainoor_128, 80, 13
_both_passes ports_daryainoor_256, 112, 13
