/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's shash interface, where every hash is SHA-512. */
#ifndef _GEMCRYPT_SHIM_SHA512_H
#define _GEMCRYPT_SHIM_SHA512_H

#define SHA512_DIGEST_SIZE	64
#define SHA512_BLOCK_SIZE	128

struct shash_desc {
	struct crypto_shash *tfm;
	u64 state[8], count;
	u8 block[SHA512_BLOCK_SIZE];
};

#define SHASH_DESC_ON_STACK(name, ...)	struct shash_desc name[1]
#define shash_desc_zero(desc)		memzero_explicit(desc, sizeof(struct shash_desc))

/* Portable C, unless the benchmark puts the kernel's assembly here. */
extern void (*shim_sha512_compress)(u64 state[8], const u8 *data, int blocks);

int crypto_shash_init(struct shash_desc *desc);
int crypto_shash_update(struct shash_desc *desc, const u8 *data, unsigned int len);
int crypto_shash_finup(struct shash_desc *desc, const u8 *data, unsigned int len, u8 *out);

static inline int crypto_shash_digest(struct shash_desc *desc, const u8 *data,
				      unsigned int len, u8 *out)
{
	return crypto_shash_init(desc) ?: crypto_shash_finup(desc, data, len, out);
}

#endif /* _GEMCRYPT_SHIM_SHA512_H */
