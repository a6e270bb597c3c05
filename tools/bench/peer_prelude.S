/* SPDX-License-Identifier: GPL-2.0-only */
/* Stands in for every header that the kernel's own assembly includes. */

#include "../../lib/shim/linkage.S"

#define SYM_TYPED_FUNC_START(name)		SYM_FUNC_START(name)
#define SYM_FUNC_ALIAS_LOCAL(alias, name)	.set alias, name
#define ANNOTATE_NOENDBR
#define FRAME_BEGIN
#define FRAME_END
#define FRAME_OFFSET				0

/* Without these, Linux 6.12 leaves out its VAES code. */
#define CONFIG_AS_VAES
#define CONFIG_AS_VPCLMULQDQ

#ifdef __aarch64__
#define CPU_LE(...) __VA_ARGS__
#define IS_ENABLED(option) 0

.macro adr_l dst, symbol
	adrp		\dst, \symbol
	add		\dst, \dst, :lo12:\symbol
.endm

.macro mov_q dst, value
	ldr		\dst, =\value
.endm

.macro cond_yield ignored:vararg
.endm

/* A frame record and x19, which is the most that these files save; then \extra bytes. */
.macro frame_push registers, extra=0
	.set .Lframe_local_offset, 32
	.set .Lframe_size, 32 + \extra
	stp		x29, x30, [sp, #-.Lframe_size]!
	str		x19, [sp, #16]
.if \registers > 1
	.error "this frame needs more than x19"
.endif
.endm

.macro frame_pop
	ldr		x19, [sp, #16]
	ldp		x29, x30, [sp], #.Lframe_size
.endm
#endif
