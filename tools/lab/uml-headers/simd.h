/* SPDX-License-Identifier: GPL-2.0-only */
/* The host saves the vector registers whenever it interrupts User-Mode Linux. */
#ifndef _ASM_UM_SIMD_H
#define _ASM_UM_SIMD_H

#include <asm/fpu/api.h>
#include <linux/irqflags.h>

/* They are always usable, but tests need some way to reach the fallback. */
static inline bool may_use_simd(void)
{
	return !irqs_disabled();
}

#endif /* _ASM_UM_SIMD_H */
