// SPDX-License-Identifier: GPL-2.0-only
/* The parts of the shim that are not inline. */

#include <gemcrypt/compat.h>

__thread struct shim_simd shim_simd;

/* Weak, so that the constant-time test can declare the verdict public. */
#pragma weak crypto_memneq
int crypto_memneq(const void *a, const void *b, size_t len)
{
	const u8 *x = a, *y = b;
	u64 difference = 0;
	size_t i;

	for (i = 0; i + 8 <= len; i += 8)
		difference |= LOAD(u64, x + i) ^ LOAD(u64, y + i);
	for (; i < len; i++)
		difference |= x[i] ^ y[i];
	return difference != 0;
}
