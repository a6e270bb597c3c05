/* SPDX-License-Identifier: GPL-2.0-only */
/* The aesni_sse back end: aesni's code for a CPU without AVX.  It needs SSE4.1 instead. */

#define VL		16
#define LEGACY_SSE
#define OP(name)	gemcrypt_##name##_aesni_sse

#include "body/all.S"
