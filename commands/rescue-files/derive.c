// SPDX-License-Identifier: GPL-2.0-only

#include <openssl/err.h>
#include <openssl/kdf.h>

#include "derive.h"

#define LABEL		"fscrypt"
#define MAX_DETAIL_SIZE	17

void openssl_check(bool succeeded)
{
	if (!succeeded)
		die("OpenSSL failed: %s", ERR_error_string(ERR_get_error(), NULL));
}

void hkdf(void *out, size_t size, const EVP_MD *hash, const struct secret *key, const void *info,
	  size_t info_size)
{
	EVP_PKEY_CTX *ctx = EVP_PKEY_CTX_new_id(EVP_PKEY_HKDF, NULL);

	openssl_check(ctx && EVP_PKEY_derive_init(ctx) > 0 &&
		      EVP_PKEY_CTX_set_hkdf_md(ctx, hash) > 0 &&
		      EVP_PKEY_CTX_set1_hkdf_key(ctx, (uint8_t *)key->data, key->size) > 0 &&
		      (!info_size || EVP_PKEY_CTX_add1_hkdf_info(ctx, info, info_size) > 0) &&
		      EVP_PKEY_derive(ctx, out, &size) > 0);
	EVP_PKEY_CTX_free(ctx);
}

void derive(void *out, size_t size, const struct secret *master, enum purpose purpose,
	    const void *detail, size_t detail_size)
{
	uint8_t info[sizeof(LABEL) + 1 + MAX_DETAIL_SIZE] = LABEL;

	info[sizeof(LABEL)] = purpose;
	if (detail_size)
		memcpy(info + sizeof(LABEL) + 1, detail, detail_size);
	hkdf(out, size, EVP_sha512(), master, info, sizeof(LABEL) + 1 + detail_size);
}
