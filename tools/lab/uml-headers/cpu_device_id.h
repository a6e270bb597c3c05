/* SPDX-License-Identifier: GPL-2.0-only */
/* Enough for a driver whose table lists one CPU feature. */
#ifndef _ASM_UM_CPU_DEVICE_ID_H
#define _ASM_UM_CPU_DEVICE_ID_H

#include <asm/cpufeature.h>
#include <linux/mod_devicetable.h>

#define X86_MATCH_FEATURE(bit, ...)	{ .feature = (bit) }
#define x86_match_cpu(table)		boot_cpu_has((table)->feature)

#endif /* _ASM_UM_CPU_DEVICE_ID_H */
