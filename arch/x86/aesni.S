/* SPDX-License-Identifier: GPL-2.0-only */
/* The aesni back end: 128-bit vectors, with AES-NI, PCLMULQDQ and AVX. */

#define VL		16
#define OP(name)	gemcrypt_##name##_aesni

#include "body/all.S"
