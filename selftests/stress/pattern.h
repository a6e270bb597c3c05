/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef GEMCRYPT_STRESS_PATTERN_H
#define GEMCRYPT_STRESS_PATTERN_H

#include <linux/types.h>

/* Word @index of the data for @seed.  No two words of it are equal. */
static inline __u64 pattern(__u64 seed, __u64 index)
{
	return ((seed << 32) + index + 1) * 0x9e3779b97f4a7c15ULL;
}

#endif
