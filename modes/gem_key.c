// SPDX-License-Identifier: GPL-2.0-only
/* The subkeys of KohiNoor and DaryaiNoor, and all that is precomputed from them. */

#include "derive.h"
#include "gem.h"

const struct gemcrypt_gem_alg gemcrypt_gem_algs[GEMCRYPT_NR_GEMS] = {
#define GEM(name, butterknife) { name, butterknife },
#include <gemcrypt/algorithms.h>
};

/* KH || KF1 || KF2 || KS1 || KS2, at their longest */
#define MAX_SUBKEYS_SIZE (GEM_BLOCK_SIZE + 4 * AES_KEYSIZE_256)

/* Enter b = KH^power in the tables that keys.h describes. */
static noinline void set_power(struct gemcrypt_hash256_key *kh, unsigned int power,
			       const u8 b[GEM_BLOCK_SIZE])
{
	struct gemcrypt_elem b0 = gemcrypt_elem_load(b), b1 = gemcrypt_elem_load(b + 16);
	struct gemcrypt_elem u = gemcrypt_key_form(gemcrypt_elem_add(b0, b1));
	/* The key form of x * b1 is b1 itself. */
	struct gemcrypt_elem v = gemcrypt_elem_add(u, b1);
	struct gemcrypt_elem w = gemcrypt_key_form(b1);
	unsigned int i = GEM_POWERS - power;

	kh->words[i][0] = u;
	kh->words[i][1] = v;
	kh->sums[i] = w;
	kh->mids[2 * i].lo = u.lo ^ u.hi;
	kh->mids[2 * i + 1].lo = v.lo ^ v.hi;
	kh->mids[i].hi = w.lo ^ w.hi;
}

static void set_hash_key(struct gemcrypt_section *s, struct gemcrypt_gem *gem,
			 const u8 kh[GEM_BLOCK_SIZE])
{
	static const u8 int_257[GEM_BLOCK_SIZE] = { [30] = 1, [31] = 1 };
	static const u8 d_1[GEM_BLOCK_SIZE] = { 0x80 };
	u8 b[GEM_BLOCK_SIZE];
	unsigned int power;

	set_power(&gem->bulk.kh, 1, kh);
	memcpy(b, kh, sizeof(b));
	for (power = 2; power <= GEM_POWERS; power++) {
		gemcrypt_call(s, mul256, &gem->bulk, b, b, gemcrypt_zeros, 1);
		set_power(&gem->bulk.kh, power, b);
	}
	memzero_explicit(b, sizeof(b));

	/* domain[d] = (D || zeros(31)) * KH^2 ^ int(257, 32) * KH */
	gemcrypt_call(s, mul256, &gem->bulk, gem->domain[0], int_257, gemcrypt_zeros, 1);
	gemcrypt_call(s, mul256, &gem->bulk, gem->domain[1], d_1, gem->domain[0], 2);
}

/* SoCTR(key, key, label || 01 || zeros(4) || label || 02 || zeros(4))[0:len] */
static int derive_subkeys(const struct gemcrypt_gem_alg *alg, enum gemcrypt_impl impl,
			  struct crypto_cipher *aes, const u8 *raw,
			  unsigned int raw_len, u8 *subkeys, unsigned int len)
{
	u8 blocks[2 * MAX_SUBKEYS_SIZE] = {};
	unsigned int i;
	int err;

	for (i = 0; i < 2 * len / AES_BLOCK_SIZE; i++) {
		u8 *block = &blocks[i * AES_BLOCK_SIZE];

		memcpy(block, alg->name, sizeof(alg->name));
		block[11] = 1 + i % 2;
		block[15] = i / 2;
	}
	err = gemcrypt_derive(impl, aes, raw, raw_len, blocks, 2 * len);
	for (i = 0; i < len; i += AES_BLOCK_SIZE)
		crypto_xor_cpy(subkeys + i, &blocks[2 * i], &blocks[2 * i + AES_BLOCK_SIZE],
			       AES_BLOCK_SIZE);
	memzero_explicit(blocks, sizeof(blocks));
	return err;
}

static noinline void expand_subkeys(struct gemcrypt_gem *gem, const u8 *subkeys,
				    unsigned int k)
{
	const u8 *kf = subkeys + GEM_BLOCK_SIZE, *ks = kf + 2 * k;
	struct gemcrypt_section s;

	gemcrypt_section_begin(&s, gem->impl);
	set_hash_key(&s, gem, subkeys);
	gemcrypt_expand(&s, &gem->kf[0], kf, k);
	gemcrypt_expand(&s, &gem->kf[1], kf + k, k);
	if (gem->butterknife) {
		gemcrypt_butterknife_setkey(&gem->bulk.tctr, ks);
	} else {
		gemcrypt_expand(&s, &gem->bulk.soctr[0], ks, k);
		gemcrypt_expand(&s, &gem->bulk.soctr[1], ks + k, k);
	}
	gemcrypt_section_end(&s);
}

int gemcrypt_gem_setkey(struct gemcrypt_gem *gem, const struct gemcrypt_gem_alg *alg,
			enum gemcrypt_impl impl, struct crypto_cipher *aes,
			const u8 *raw, unsigned int len)
{
	unsigned int k = alg->butterknife ? AES_KEYSIZE_128 : len;
	u8 subkeys[MAX_SUBKEYS_SIZE];
	int err;

	if (aes_check_keylen(len))
		return -EINVAL;

	err = derive_subkeys(alg, impl, aes, raw, len, subkeys,
			     GEM_BLOCK_SIZE + (alg->butterknife ? 3 : 4) * k);
	if (!err) {
		/* A shorter key would leave some of the previous one behind. */
		memset(gem, 0, sizeof(*gem));
		gem->impl = impl;
		gem->butterknife = alg->butterknife;
		expand_subkeys(gem, subkeys, k);
	}
	memzero_explicit(subkeys, sizeof(subkeys));
	return err;
}
