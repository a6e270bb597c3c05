/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The body's AVX instructions, as macros that emit SSE.  The body keeps to three rules
 * for their sake, wherever VL is 16:
 *
 *  - SSE has no third operand, so "op a, b, dst" becomes a copy to dst and an operation
 *    on it.  Unless op commutes, a may be dst only if b is too.
 *  - Only a move may take memory that is not aligned to 16 bytes.  The key, the frame and
 *    most constants are aligned.  Other memory may be a only if op commutes and b is not
 *    dst, so that the copy is what reads it.  _unaligned covers the rest.
 *  - b and dst are names from _vector or _lane, since their numbers are compared.
 */

/* \dst = \a \insn \b, in either order */
.macro _sse_commuting insn, a, b, dst
.if \b\()_NR == \dst\()_NR
	\insn		\a, \dst
.else
	movdqu		\a, \dst
	\insn		\b, \dst
.endif
.endm

/* \dst = \b \insn \a.  \a includes any immediate. */
.macro _sse_ordered insn, a, b, dst
.if \b\()_NR != \dst\()_NR
.ifc "\a","\dst"
	.error "sse: the copy would overwrite an operand"
.endif
	movdqa		\b, \dst
.endif
	\insn		\a, \dst
.endm

/*
 * Define v\insn as \how.  The commas in an address split it into arguments, so count from
 * the end.  Recursion would be shorter, but clang nests macros only 20 deep.
 */
.macro _sse_define how, insn
.macro v\insn p1, p2, p3, p4, p5, p6
.ifb \p4
	\how		\insn, "\p1", \p2, \p3
.else
.ifb \p5
	\how		\insn, "\p1,\p2", \p3, \p4
.else
.ifb \p6
	\how		\insn, "\p1,\p2,\p3", \p4, \p5
.else
	\how		\insn, "\p1,\p2,\p3,\p4", \p5, \p6
.endif
.endif
.endif
.endm
.endm

.irp insn, paddb,paddd,paddq,pand,pxor
	_sse_define	_sse_commuting, \insn
.endr

.irp insn, aesenc,aesenclast,blendps,movhps,pclmulqdq,pinsrb,pinsrd,pshufb,shufpd
	_sse_define	_sse_ordered, \insn
.endr

.irp insn, pslldq,psllq,psrad,psrlq
	_sse_define	_sse_ordered, \insn
.endr

/* These have the same operands in both forms. */
.irp insn, movd,movddup,movdqa,movdqu,movq,pextrb,pshufd
.macro v\insn operands:vararg
	\insn		\operands
.endm
.endr
