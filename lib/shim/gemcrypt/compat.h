/* SPDX-License-Identifier: GPL-2.0-only */
/* Enough of the kernel for modes/, generic/ and arch/ to build in user space. */
#ifndef _GEMCRYPT_COMPAT_H
#define _GEMCRYPT_COMPAT_H

#include <endian.h>
#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;

#define __aligned(n)		__attribute__((__aligned__(n)))
#define noinline		__attribute__((__noinline__))
#define BIT_ULL(n)		(1ULL << (n))
#if __has_attribute(__uninitialized__)
#define __uninitialized		__attribute__((__uninitialized__))
#else
#define __uninitialized
#endif
#undef static_assert
#define static_assert(e)	_Static_assert(e, "")
#define barrier()		({ __asm__ __volatile__("" : : : "memory"); })

#define DECLARE_PER_CPU(type_t, name)	extern __thread type_t name
#define DEFINE_PER_CPU(type_t, name)	__thread type_t name
#define raw_cpu_read(name)		(name)
#define raw_cpu_write(name, value)	((name) = (value))

#define ARRAY_SIZE(a)		(sizeof(a) / sizeof(*(a)))
#define min(a, b)		({ typeof(a) _a = (a); typeof(b) _b = (b); _a < _b ? _a : _b; })
#define max(a, b)		({ typeof(a) _c = (a); typeof(b) _d = (b); _c > _d ? _c : _d; })
#define min_t(type, a, b)	min((type)(a), (type)(b))
#define round_down(x, n)	((x) & -(typeof(x))(n))
#define round_up(x, n)		((((x) - 1) | ((n) - 1)) + 1)
#define PTR_ALIGN(p, n)		((typeof(p))round_up((uintptr_t)(p), n))

#define AES_BLOCK_SIZE		16
#define AES_KEYSIZE_128		16
#define AES_KEYSIZE_256		32

static inline int aes_check_keylen(unsigned int len)
{
	return len == 16 || len == 24 || len == 32 ? 0 : -EINVAL;
}

static inline u32 ror32(u32 x, unsigned int n)
{
	return x >> n | x << (32 - n);
}

static inline u64 ror64(u64 x, unsigned int n)
{
	return x >> n | x << (-n & 63);
}

#define swab64 __builtin_bswap64

#define LOAD(type, p)		({ type _v; memcpy(&_v, p, sizeof(_v)); _v; })
#define STORE(type, v, p)	({ type _w = (v); memcpy(p, &_w, sizeof(_w)); })
#define get_unaligned_le32(p)	le32toh(LOAD(u32, p))
#define get_unaligned_be32(p)	be32toh(LOAD(u32, p))
#define get_unaligned_le64(p)	le64toh(LOAD(u64, p))
#define get_unaligned_be64(p)	be64toh(LOAD(u64, p))
#define put_unaligned_le32(v, p) STORE(u32, htole32(v), p)
#define put_unaligned_be32(v, p) STORE(u32, htobe32(v), p)
#define put_unaligned_le64(v, p) STORE(u64, htole64(v), p)
#define put_unaligned_be64(v, p) STORE(u64, htobe64(v), p)

static inline void memzero_explicit(void *p, size_t len)
{
	memset(p, 0, len);
	__asm__ __volatile__("" : : "r"(p) : "memory");
}

static inline void crypto_xor_cpy(u8 *dst, const u8 *a, const u8 *b, unsigned int len)
{
	unsigned int i;

	for (i = 0; i + 8 <= len; i += 8)
		STORE(u64, LOAD(u64, a + i) ^ LOAD(u64, b + i), dst + i);
	for (; i < len; i++)
		dst[i] = a[i] ^ b[i];
}

static inline void crypto_xor(u8 *dst, const u8 *src, unsigned int len)
{
	crypto_xor_cpy(dst, dst, src, len);
}

int crypto_memneq(const void *a, const void *b, size_t len);

/* There is no inner cipher here: gemcrypt_derive() is always given NULL. */
struct crypto_cipher;

#define gemcrypt_driver_name(...) "none"

static inline int crypto_cipher_setkey(struct crypto_cipher *tfm, const u8 *key,
				       unsigned int len)
{
	return -EOPNOTSUPP;
}

static inline void crypto_cipher_encrypt_one(struct crypto_cipher *tfm, u8 *dst,
					     const u8 *src)
{
}

#include "../scatterlist.h"
#include "../sha512.h"
#include "../simd.h"

#endif /* _GEMCRYPT_COMPAT_H */
