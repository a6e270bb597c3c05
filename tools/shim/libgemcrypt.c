// SPDX-License-Identifier: GPL-2.0-only
/* Flat buffers in front of modes/gem.c. */

#include <limits.h>
#include <stdlib.h>

#include "libgemcrypt.h"
#include "modes/gem.h"

struct gemcrypt_cipher {
	struct gemcrypt_gem gem __aligned(GEMCRYPT_KEY_ALIGN);
};

struct gemcrypt_cipher *gemcrypt_cipher_new(const char *name, const void *key, size_t key_size)
{
	struct gemcrypt_cipher *cipher;
	int i;

	for (i = 0; i < GEMCRYPT_NR_GEMS && strcmp(name, gemcrypt_gem_algs[i].name); i++)
		;
	if (i == GEMCRYPT_NR_GEMS) {
		errno = ENOENT;
		return NULL;
	}

	cipher = aligned_alloc(GEMCRYPT_KEY_ALIGN, sizeof(*cipher));
	if (cipher && gemcrypt_gem_setkey(&cipher->gem, &gemcrypt_gem_algs[i],
					  gemcrypt_choose_impl(""), NULL, key,
					  min_t(size_t, key_size, UINT_MAX))) {
		free(cipher);
		errno = EINVAL;
		return NULL;
	}
	return cipher;
}

void gemcrypt_cipher_free(struct gemcrypt_cipher *cipher)
{
	if (cipher)
		memzero_explicit(cipher, sizeof(*cipher));
	free(cipher);
}

static int crypt_flat(const struct gemcrypt_cipher *cipher, void *dst, const void *src,
		      size_t len, const u8 *tweak, bool decrypt)
{
	struct scatterlist to, from;

	if (len != (unsigned int)len)
		return -EINVAL;
	sg_set_buf(&to, dst, len);
	sg_set_buf(&from, src, len);
	return gemcrypt_gem_crypt(&cipher->gem, &to, &from, len, tweak, decrypt);
}

int gemcrypt_cipher_encrypt(const struct gemcrypt_cipher *cipher, void *dst, const void *src,
			    size_t len, const unsigned char tweak[32])
{
	return crypt_flat(cipher, dst, src, len, tweak, false);
}

int gemcrypt_cipher_decrypt(const struct gemcrypt_cipher *cipher, void *dst, const void *src,
			    size_t len, const unsigned char tweak[32])
{
	return crypt_flat(cipher, dst, src, len, tweak, true);
}

const char *gemcrypt_impl_name(void)
{
	return gemcrypt_impl_names[gemcrypt_choose_impl("")];
}
