// SPDX-License-Identifier: GPL-2.0-only
/* The choice of a back end. */

#include <gemcrypt/backend.h>

const char *const gemcrypt_impl_names[GEMCRYPT_NR_IMPLS] = {
	[GEMCRYPT_GENERIC] = "generic",
	[GEMCRYPT_AESNI_SSE] = "aesni_sse",
	[GEMCRYPT_AESNI] = "aesni",
	[GEMCRYPT_VAES_AVX2] = "vaes_avx2",
	[GEMCRYPT_VAES_AVX512] = "vaes_avx512",
	[GEMCRYPT_CE] = "ce",
};

/**
 * gemcrypt_choose_impl() - find a back end that this CPU can run
 * @name: its name, or "" for the one with the longest vectors
 *
 * Return: an enum gemcrypt_impl, -EINVAL if there is no such name, or -ENODEV if
 *	   the CPU lacks the instructions.
 */
int gemcrypt_choose_impl(const char *name)
{
	bool any = !*name;
	int impl;

	for (impl = GEMCRYPT_NR_IMPLS - 1; impl > GEMCRYPT_GENERIC; impl--) {
		if (!strcmp(name, gemcrypt_impl_names[impl]))
			return gemcrypt_arch_supports(impl) ? impl : -ENODEV;
		if (any && gemcrypt_arch_supports(impl))
			return impl;
	}
	if (!any && strcmp(name, gemcrypt_impl_names[GEMCRYPT_GENERIC]))
		return -EINVAL;
	return GEMCRYPT_GENERIC;
}
