/* SPDX-License-Identifier: GPL-2.0-only */
/* The wide-block ciphers. */
#ifndef _GEMCRYPT_GEM_H
#define _GEMCRYPT_GEM_H

#include <gemcrypt/backend.h>
#include <gemcrypt/rows.h>

#define GEM_TWEAK_SIZE	32
#define GEM_MIN_SIZE	64

/* A row of algorithms.h */
struct gemcrypt_gem_alg {
	char name[11];		/* padded with zeros, it also labels the subkeys */
	bool butterknife;	/* TCTR and 128-bit subkeys, or else SoCTR */
};

extern const struct gemcrypt_gem_alg gemcrypt_gem_algs[GEMCRYPT_NR_GEMS];

struct gemcrypt_gem {
	struct gemcrypt_gem_key bulk;
	struct gemcrypt_aes_key kf[2];
	/* The share of vilF's hash that its two fixed blocks make, for each d. */
	u8 domain[2][GEM_BLOCK_SIZE];
	enum gemcrypt_impl impl;
	bool butterknife;
};

/* Both return 0 or -EINVAL.  @aes is as for gemcrypt_derive(). */
int gemcrypt_gem_setkey(struct gemcrypt_gem *gem, const struct gemcrypt_gem_alg *alg,
			enum gemcrypt_impl impl, struct crypto_cipher *aes,
			const u8 *raw, unsigned int len);
int gemcrypt_gem_crypt(const struct gemcrypt_gem *gem, struct scatterlist *dst,
		       struct scatterlist *src, unsigned int len, const u8 *tweak,
		       bool decrypt);

#endif /* _GEMCRYPT_GEM_H */
