// SPDX-License-Identifier: GPL-2.0-only
/* AES under the user's own key, once per key. */

#include "derive.h"

const u8 gemcrypt_zeros[GEM_BLOCK_SIZE];

/* Only AES-256 is expanded per message, so only it has vector code. */
void gemcrypt_expand(struct gemcrypt_section *s, struct gemcrypt_aes_key *key,
		     const u8 *raw, unsigned int len)
{
	if (len == AES_KEYSIZE_256)
		gemcrypt_call(s, aes256_setkey, key, raw);
	else
		gemcrypt_aes_setkey(key, raw, len);
}

/*
 * The inner cipher may see a key only where it is sure to use the CPU's AES.  Any
 * user can have our templates instantiated over a driver that uses tables, and
 * later volumes get that instance.  Without SIMD, the right driver uses tables too.
 */
static bool inner_is_constant_time(enum gemcrypt_impl impl, struct crypto_cipher *aes)
{
	return aes && gemcrypt_simd_usable(impl) &&
	       !strcmp(gemcrypt_driver_name(aes), GEMCRYPT_ARCH_AES_DRIVER);
}

/**
 * gemcrypt_derive() - encrypt some blocks in place, outside any section
 * @impl: the back end
 * @aes: the template's inner cipher, or NULL where there is none
 * @raw: the key, of which nothing is kept
 * @raw_len: 16, 24 or 32
 * @blocks: the blocks
 * @len: their length in bytes
 *
 * Return: 0, or the inner cipher's error.
 */
int gemcrypt_derive(enum gemcrypt_impl impl, struct crypto_cipher *aes,
		    const u8 *raw, unsigned int raw_len, u8 *blocks, unsigned int len)
{
	struct gemcrypt_aes_key key;
	struct gemcrypt_section s;
	unsigned int i;
	int err;

	if (inner_is_constant_time(impl, aes)) {
		err = crypto_cipher_setkey(aes, raw, raw_len);
		for (i = 0; i < len && !err; i += AES_BLOCK_SIZE)
			crypto_cipher_encrypt_one(aes, blocks + i, blocks + i);
		/* The longest key overwrites every round key of the user's. */
		return crypto_cipher_setkey(aes, gemcrypt_zeros, AES_KEYSIZE_256) ?: err;
	}

	gemcrypt_section_begin(&s, impl);
	gemcrypt_expand(&s, &key, raw, raw_len);
	for (i = 0; i < len; i += AES_BLOCK_SIZE)
		gemcrypt_call(&s, aes, &key, blocks + i, blocks + i, gemcrypt_zeros);
	gemcrypt_section_end(&s);
	memzero_explicit(&key, sizeof(key));
	return 0;
}
