/* SPDX-License-Identifier: GPL-2.0-only */
/* The module's wide-block ciphers for this project's own programs, on the best back end. */
#ifndef _LIBGEMCRYPT_H
#define _LIBGEMCRYPT_H

#include <stddef.h>

/* @name is "kohinoor" or "daryainoor".  On failure: NULL, with errno set. */
struct gemcrypt_cipher *gemcrypt_cipher_new(const char *name, const void *key, size_t key_size);
void gemcrypt_cipher_free(struct gemcrypt_cipher *cipher);

/* These return 0 or -errno.  @dst may be @src, and threads may share @cipher. */
int gemcrypt_cipher_encrypt(const struct gemcrypt_cipher *cipher, void *dst, const void *src,
			    size_t len, const unsigned char tweak[32]);
int gemcrypt_cipher_decrypt(const struct gemcrypt_cipher *cipher, void *dst, const void *src,
			    size_t len, const unsigned char tweak[32]);

const char *gemcrypt_impl_name(void);

#endif /* _LIBGEMCRYPT_H */
