/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the execution ports allow the AVX back ends: their instructions for four
 * vectors, evenly mixed, with no loads or stores and nothing waiting for anything
 * but AES's own eight states.
 */

#include <linux/linkage.h>

/* Pass 1 or 2: 18 multiplies, \rounds AES rounds and \others other instructions */
.macro _pass v, units, rounds, others
	imul		$\units, %edi, %eax
	.p2align	6
1:	.set .Lrounds, 0
	.set .Lothers, 0
.irp pair, 1,2,3,4,5,6,7,8,9
	vpclmulqdq	$0, %\v\()15, %\v\()14, %\v\()13
	vpclmulqdq	$0, %\v\()15, %\v\()14, %\v\()12
.rept 16
.if .Lrounds < \rounds * \pair / 9
.irp n, 0,1,2,3,4,5,6,7
.if \n == .Lrounds % 8
	vaesenc		%\v\()15, %\v\n, %\v\n
.endif
.endr
	.set .Lrounds, .Lrounds + 1
.endif
.if .Lothers < \others * \pair / 9
	vxorps		%\v\()15, %\v\()14, %\v\()11
	.set .Lothers, .Lothers + 1
.endif
.endr
.endr
	dec		%eax
	jnz		1b
.endm

/* void name(unsigned int messages): the hash has \hash other instructions. */
.macro _both_passes name, v, units, hash, rounds, others
SYM_FUNC_START_LOCAL(\name)
	_pass		\v, \units, 0, \hash
	_pass		\v, \units, \rounds, (\hash+\others)
	vzeroupper
	RET
SYM_FUNC_END(\name)
.endm

.macro _ciphers table, v, units, hash
	.text
	_both_passes	kohinoor_\v, \v, \units, \hash, 36, 44
	_both_passes	daryainoor_128_\v, \v, \units, \hash, 80, 13
	_both_passes	daryainoor_256_\v, \v, \units, \hash, 112, 13

	.section	.data.rel.ro
	.p2align	3
	.globl		\table
\table:
	.quad		kohinoor_\v, daryainoor_128_\v, daryainoor_256_\v
.endm

_ciphers ports_aesni, xmm, 64, 33
_ciphers ports_vaes_avx2, ymm, 32, 37
_ciphers ports_vaes_avx512, zmm, 16, 28
