/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What modes/, generic/ and arch/ take from the kernel, and every difference
 * between the kernels that we support.  Stable trees backport freely, so we
 * test for features and never for a version number.
 *
 * lib/shim/ replaces this header to build the same files in user space.
 */
#ifndef _GEMCRYPT_COMPAT_H
#define _GEMCRYPT_COMPAT_H

#include <asm/simd.h>
#include <crypto/aes.h>
#include <crypto/algapi.h>
#include <crypto/hash.h>
#include <crypto/internal/simd.h>
#include <crypto/skcipher.h>
#include <linux/bitops.h>
#include <linux/highmem.h>
#include <linux/kernel.h>
#include <linux/module.h>
#include <linux/scatterlist.h>
#include <linux/string.h>

/* sparse cannot look for a header, and is run on current kernels. */
#ifndef __has_include
#define __has_include(...) 1
#endif

#if __has_include("linux/unaligned.h")
#include <linux/unaligned.h>
#else
#include <asm/unaligned.h>
#endif

/* Linux 5.10 has this interface in algapi.h. */
#if __has_include("crypto/internal/cipher.h")
#include <crypto/internal/cipher.h>
#endif

#if __has_include("crypto/sha2.h")
#include <crypto/sha2.h>
#else
#include <crypto/sha.h>
#endif

/* The older way also stops preemption, and nothing of ours sleeps with a page mapped. */
#ifndef kunmap_local
#define kmap_local_page kmap_atomic
#define kunmap_local kunmap_atomic
#endif

/* MODULE_IMPORT_NS() takes a token in some kernels and a string in others. */
#define GEMCRYPT_IMPORT_NS(name) MODULE_INFO(import_ns, name)

#define gemcrypt_driver_name(cipher) crypto_tfm_alg_driver_name(crypto_cipher_tfm(cipher))

/*
 * Spares a variable from CONFIG_INIT_STACK_ALL_ZERO.  It is only for those that every sector
 * meets, where zeroing would slow each request, and for generic/ops.c, which wipes its own.
 */
#ifndef __uninitialized
#define __uninitialized
#endif

/* The request flags that mark a piece of a longer message. */
#ifdef CRYPTO_SKCIPHER_REQ_NOTFINAL
#define GEMCRYPT_REQ_PARTIAL \
	(CRYPTO_SKCIPHER_REQ_NOTFINAL | CRYPTO_SKCIPHER_REQ_CONT)
#else
#define GEMCRYPT_REQ_PARTIAL 0
#endif

#ifdef GEMCRYPT_X86
#include <asm/cpufeature.h>
#include <asm/fpu/xcr.h>
#include <linux/percpu.h>

/* Or a successor.  Only AMD has the first feature, and before Zen 5 it lacked the second. */
#define gemcrypt_cpu_is_zen5() \
	(boot_cpu_has(X86_FEATURE_CLZERO) && boot_cpu_has(X86_FEATURE_AVX512_VP2INTERSECT))
#endif

#ifdef GEMCRYPT_ARM64
#include <asm/cpufeature.h>
#include <asm/neon.h>

/* Newer kernels have the caller supply the space to save registers in. */
#ifdef scoped_ksimd
#define GEMCRYPT_NEON_STATE struct user_fpsimd_state
#define gemcrypt_neon_begin(state) kernel_neon_begin(state)
#define gemcrypt_neon_end(state) kernel_neon_end(state)
#else
#define GEMCRYPT_NEON_STATE char
#define gemcrypt_neon_begin(...) kernel_neon_begin()
#define gemcrypt_neon_end(...) kernel_neon_end()
#endif
#endif /* GEMCRYPT_ARM64 */

#endif /* _GEMCRYPT_COMPAT_H */
