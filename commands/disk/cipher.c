// SPDX-License-Identifier: GPL-2.0-only

#include <stdio.h>

#include <openssl/evp.h>

#include "disk/cipher.h"

#define XTS_IV_SIZE	16
#define GCM_TAG_SIZE	16
#define COMMITMENT_SIZE	32

/*
 * dm-crypt refuses essiv, eboiv and elephant with our ciphers. lmk and tcw assume
 * CBC and its 16-byte IV, and with any other they have no format to read.
 */
static const char *const iv_names[] = {
	[IV_PLAIN]	= "plain",
	[IV_PLAIN64]	= "plain64",
	[IV_PLAIN64BE]	= "plain64be",
	[IV_BENBI]	= "benbi",
	[IV_NULL]	= "null",
	[IV_RANDOM]	= "random",
};

/* Return the algorithm of ours that @spec mentions, in any spelling, or NULL. */
const struct gemcrypt_algorithm *cipher_find_algorithm(const char *spec)
{
	const struct gemcrypt_algorithm *each, *found = NULL;

	/* One name may hold another, as kcxaes20 holds xaes. */
	for (size_t i = 0; (each = gemcrypt_algorithm_by_index(i)); i++)
		if (strstr(spec, each->name) &&
		    (!found || strlen(each->name) > strlen(found->name)))
			found = each;
	return found;
}

bool cipher_is_ours(const char *spec)
{
	return cipher_find_algorithm(spec);
}

static char *skip_prefix(char *string, const char *prefix)
{
	return starts_with(string, prefix) ? string + strlen(prefix) : string;
}

/* Cut @string at its last @separator, and return what followed. */
static const char *cut_last(char *string, char separator)
{
	char *rest = strrchr(string, separator);

	if (!rest)
		return "";
	*rest = '\0';
	return rest + 1;
}

/* Cut the IV mode off @spec, which has no "capi:", and return its name. */
static const char *cut_iv_mode(char *spec)
{
	/* Ours ignore the options that follow a colon. An earlier colon counts keys. */
	cut_last(strchrnul(spec, '-'), ':');
	return cut_last(spec, '-');
}

/* Return the name of the IV mode that dm-crypt finds in @spec, known or not, or "". */
const char *cipher_find_iv_mode(const char *spec)
{
	const char *iv = cut_iv_mode(skip_prefix(text("%s", spec), "capi:"));

	/* With no IV mode, the last hyphen is one in the cipher's name. */
	return cipher_is_ours(iv) || strchr(iv, ')') ? "" : iv;
}

static const char *parse_integrity(struct cipher *cipher, const char *integrity)
{
	bool aead = cipher->algorithm->type == GEMCRYPT_AEAD;
	char hash[32];

	if (!integrity || !strcmp(integrity, aead ? "aead" : "none"))
		return NULL;
	if (!aead && sscanf(integrity, "hmac(%31[^)])", hash) == 1)
		cipher->hmac = EVP_get_digestbyname(hash);
	if (!cipher->hmac)
		return "that kind of integrity is not supported with it";
	cipher->hmac_key_size = EVP_MD_size(cipher->hmac);
	return NULL;
}

/*
 * @spec is aes-NAME-IV, [capi:]NAME(aes)-IV or capi:authenc(hmac(HASH),NAME(aes))-IV,
 * and @integrity is a LUKS2 header's word for the tags, or NULL. Returns why we cannot
 * run that, or NULL.
 */
const char *cipher_parse(struct cipher *cipher, const char *spec, const char *integrity)
{
	char copy[128], *name, *inner;
	const char *iv;

	if (!strcmp(spec, "aes-xts-plain64") || !strcmp(spec, "capi:xts(aes)-plain64")) {
		cipher->iv_mode = IV_PLAIN64;
		cipher->iv_size = XTS_IV_SIZE;
		return NULL;
	}
	snprintf(copy, sizeof(copy), "%s", spec);
	name = skip_prefix(copy, "capi:");
	iv = cut_iv_mode(name);
	inner = skip_prefix(name, "authenc(");
	if (inner != name && !integrity) {
		cut_last(inner, ')');
		integrity = strsep(&inner, ",");
		name = inner ?: "";
	}

	cipher->algorithm = gemcrypt_algorithm_by_name(skip_prefix(name, "aes-"));
	if (!cipher->algorithm)
		return "it is not one of gemcrypt's, followed by an IV mode";
	cipher->iv_size = cipher->algorithm->iv_size;
	for (cipher->iv_mode = 0; cipher->iv_mode < COUNT(iv_names); cipher->iv_mode++)
		if (!strcmp(iv, iv_names[cipher->iv_mode]))
			return parse_integrity(cipher, integrity);
	return "the IV modes are plain64, plain, plain64be, benbi, null and random";
}

/* A sector's record is its tag, if any, and then its IV, if that is random. */
bool cipher_has_records(const struct cipher *cipher)
{
	return cipher->hmac || cipher->iv_mode == IV_RANDOM ||
	       (cipher->algorithm && cipher->algorithm->type == GEMCRYPT_AEAD);
}

/* Stock cryptsetup opens those with HMAC, and an AEAD that has the sizes that it assumes. */
bool cipher_suits_cryptsetup(const struct cipher *cipher)
{
	return cipher->hmac || (cipher->iv_size == 16 && cipher->algorithm->tag_size == 16);
}

size_t cipher_stored_iv_size(const struct cipher *cipher)
{
	return cipher->iv_mode == IV_RANDOM ? cipher->iv_size : 0;
}

/* The size of a record with the whole tag */
size_t cipher_record_size(const struct cipher *cipher)
{
	return (cipher->hmac ? (size_t)EVP_MD_size(cipher->hmac) : cipher->algorithm->tag_size) +
	       cipher_stored_iv_size(cipher);
}

/* Its size on a LUKS2 volume. cryptsetup leaves 16 bytes for the IV, and so cuts an HMAC. */
size_t cipher_expected_record_size(const struct cipher *cipher, struct crypt_device *cd)
{
	struct crypt_params_integrity params = {};

	if (cipher->hmac && !crypt_get_integrity_info(cd, &params))
		return params.tag_size;
	return cipher_record_size(cipher);
}

/* Returns false if the cipher cannot have written records of this size. */
bool cipher_set_record_size(struct cipher *cipher, size_t size)
{
	size_t stored_iv = cipher_stored_iv_size(cipher);

	if (size < stored_iv)
		return false;
	cipher->tag_size = size - stored_iv;
	/* HMAC is cut to whatever room the IV leaves. */
	if (cipher->hmac)
		return cipher->tag_size <= (size_t)EVP_MD_size(cipher->hmac);
	return cipher->tag_size == cipher->algorithm->tag_size;
}

/*
 * Whether a sector with this record must fail, whatever its data. No write leaves a record
 * of zeros. And KC-XAES ends its tag with a commitment that depends only on the key and the
 * nonce, so an empty message shows what that has to be.
 */
bool cipher_rules_out(const struct cipher *cipher, const uint8_t *record)
{
	uint8_t tag[GCM_TAG_SIZE + COMMITMENT_SIZE];
	bool differs;

	if (is_zero(record, cipher->tag_size))
		return true;
	if (cipher->hmac || cipher->iv_mode != IV_RANDOM ||
	    !starts_with(cipher->algorithm->name, "kc") ||
	    gemcrypt_seal_with_nonce(cipher->key, tag, sizeof(tag), NULL, 0, NULL, 0,
				     record + cipher->tag_size, cipher->iv_size) != sizeof(tag))
		return false;
	differs = CRYPTO_memcmp(tag + GCM_TAG_SIZE, record + GCM_TAG_SIZE, COMMITMENT_SIZE);
	OPENSSL_cleanse(tag, sizeof(tag));
	return differs;
}

static void set_xts_key(struct cipher *cipher, const struct secret *key)
{
	cipher->xts = EVP_CIPHER_CTX_new();
	if (!cipher->xts || (key->size != 32 && key->size != 64) ||
	    !EVP_DecryptInit_ex(cipher->xts,
				key->size == 32 ? EVP_aes_128_xts() : EVP_aes_256_xts(),
				NULL, (const uint8_t *)key->data, NULL))
		die("cannot use a %zu-bit key with AES-XTS", 8 * key->size);
}

/* HMAC's key follows the cipher's. */
void cipher_set_key(struct cipher *cipher, const struct secret *key)
{
	size_t size = key->size - min_u64(key->size, cipher->hmac_key_size);

	cipher_free_key(cipher);
	if (!cipher->algorithm) {
		set_xts_key(cipher, key);
		return;
	}
	errno = -gemcrypt_key_new(&cipher->key, cipher->algorithm->name, key->data, size);
	if (errno)
		die_errno("cannot use a %zu-bit key with %s", 8 * size, cipher->algorithm->name);
	if (cipher->hmac) {
		cipher->hmac_key = secret_new(cipher->hmac_key_size);
		memcpy(cipher->hmac_key.data, key->data + size, cipher->hmac_key_size);
	}
}

void cipher_free_key(struct cipher *cipher)
{
	gemcrypt_key_free(cipher->key);
	gemcrypt_key_free(cipher->old_key);
	EVP_CIPHER_CTX_free(cipher->xts);
	crypt_safe_free(cipher->hmac_key.data);
	cipher->key = NULL;
	cipher->old_key = NULL;
	cipher->xts = NULL;
	cipher->hmac_key.data = NULL;
}

/* cryptsetup cuts a name at a hyphen, so the module has each such name without it too. */
const char *cipher_bare_name(const struct gemcrypt_algorithm *algorithm)
{
	const char *name = algorithm->name, *dash = strchr(name, '-');

	return dash ? text("%.*s%s", (int)(dash - name), name, dash + 1) : name;
}

/* For an AEAD. Given the first spelling, stock cryptsetup assumes the right sizes for it. */
char *cipher_header_spelling(const struct cipher *cipher)
{
	return text(cipher_suits_cryptsetup(cipher) ? "%s(aes)-random" : "aes-%s-random",
		    cipher_bare_name(cipher->algorithm));
}
