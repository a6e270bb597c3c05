/* SPDX-License-Identifier: GPL-2.0-only */
/* How assembly declares a function, for user space. */

#define SYM_FUNC_START_LOCAL(name)	.type name, %function; .p2align 4; name:
#define SYM_FUNC_START(name)		.globl name; SYM_FUNC_START_LOCAL(name)
#define SYM_FUNC_END(name)		.size name, . - name
#define RET				ret
