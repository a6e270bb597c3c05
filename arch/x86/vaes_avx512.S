/* SPDX-License-Identifier: GPL-2.0-only */
/* The vaes_avx512 back end: 512-bit vectors, with VAES, VPCLMULQDQ and AVX-512. */

#define VL		64
#define OP(name)	gemcrypt_##name##_vaes_avx512

#include "body/all.S"
