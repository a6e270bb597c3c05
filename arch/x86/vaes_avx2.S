/* SPDX-License-Identifier: GPL-2.0-only */
/* The vaes_avx2 back end: 256-bit vectors, with VAES, VPCLMULQDQ and AVX2. */

#define VL		32
#define OP(name)	gemcrypt_##name##_vaes_avx2

#include "body/all.S"
