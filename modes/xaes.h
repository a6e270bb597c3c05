/* SPDX-License-Identifier: GPL-2.0-only */
/* XAES's key derivation, for the schemes that are built on it. */
#ifndef _GEMCRYPT_XAES_H
#define _GEMCRYPT_XAES_H

#include "message.h"

int gemcrypt_xaes_setkey(struct gemcrypt_aead *aead, struct crypto_cipher *aes, const u8 *raw);
void gemcrypt_xaes_derive(struct gemcrypt_section *s, const struct gemcrypt_aead *aead,
			  const struct gemcrypt_message *m, u8 ku[AEAD_KEY_SIZE]);

#endif /* _GEMCRYPT_XAES_H */
