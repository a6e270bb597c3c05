/* SPDX-License-Identifier: GPL-2.0-only */
/* What x86's asm/fpu/api.h says about the registers that may be used. */
#ifndef _ASM_UM_XFEATURES_H
#define _ASM_UM_XFEATURES_H

#include <asm/cpufeature.h>

#define XFEATURE_MASK_SSE	0x02
#define XFEATURE_MASK_YMM	0x04
#define XFEATURE_MASK_AVX512	0xe0

/* The CPU's features come from the host's /proc/cpuinfo, which lists only usable ones. */
#define cpu_has_xfeatures(...)	true

#endif /* _ASM_UM_XFEATURES_H */
