// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <stdio.h>

#include <openssl/hmac.h>

#include "cipher.h"

#define MAX_IV_SIZE	32
#define XTS_IV_SIZE	16
#define GCM_TAG_SIZE	16
#define COMMITMENT_SIZE	32
#define AAD_SIZE	(sizeof(uint64_t) + MAX_IV_SIZE)

/* An end mark is sealed for a position that no sector has. */
#define END_MARK	(1ULL << 63)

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

/* Whether @spec mentions one of our algorithms, in any spelling */
bool cipher_is_ours(const char *spec)
{
	for (size_t i = 0; gemcrypt_algorithm_by_index(i); i++)
		if (strstr(spec, gemcrypt_algorithm_by_index(i)->name))
			return true;
	return false;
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
	cut_last(name, ':');	/* our IV modes ignore their options */
	iv = cut_last(name, '-');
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

static size_t stored_iv_size(const struct cipher *cipher)
{
	return cipher->iv_mode == IV_RANDOM ? cipher->iv_size : 0;
}

/* The size of a record with the whole tag */
size_t cipher_record_size(const struct cipher *cipher)
{
	return (cipher->hmac ? (size_t)EVP_MD_size(cipher->hmac) : cipher->algorithm->tag_size) +
	       stored_iv_size(cipher);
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
	size_t stored_iv = stored_iv_size(cipher);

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
	EVP_CIPHER_CTX_free(cipher->xts);
	crypt_safe_free(cipher->hmac_key.data);
	cipher->key = NULL;
	cipher->xts = NULL;
	cipher->hmac_key.data = NULL;
}

/* The IV counts 512-byte units whatever the sector's size, unless told otherwise. */
static void make_iv(const struct segment *seg, uint8_t *iv, const uint8_t *record, uint64_t pos)
{
	const struct cipher *cipher = &seg->cipher;
	uint64_t n = seg->iv_offset + pos / SECTOR_SIZE;
	uint8_t *field = iv;

	if (seg->iv_large_sectors)
		n /= seg->sector_size / SECTOR_SIZE;
	memset(iv, 0, cipher->iv_size);

	switch (cipher->iv_mode) {
	case IV_RANDOM:
		memcpy(iv, record + cipher->tag_size, cipher->iv_size);
		return;
	case IV_NULL:
		return;
	case IV_PLAIN:
		n = htole64(n & UINT32_MAX);
		break;
	case IV_PLAIN64:
		n = htole64(n);
		break;
	case IV_BENBI:
	case IV_PLAIN64BE:
		/* benbi counts the cipher's blocks from 1, and ours declare a block of one byte. */
		n = htobe64(cipher->iv_mode == IV_BENBI ? n * SECTOR_SIZE + 1 : n);
		field += cipher->iv_size - sizeof(n);
		break;
	}
	memcpy(field, &n, sizeof(n));
}

/*
 * Write the associated data of the sector at byte @pos, and return where it ends:
 *
 *	AAD = le64(@pos / 512) || IV
 */
static uint8_t *make_aad(const struct segment *seg, uint8_t *aad, const uint8_t *record,
			 uint64_t pos)
{
	le_put(aad, sizeof(uint64_t), pos / SECTOR_SIZE);
	make_iv(seg, aad + sizeof(uint64_t), record, pos);
	return aad + sizeof(uint64_t) + seg->cipher.iv_size;
}

static void make_hmac(const struct cipher *cipher, uint8_t *mac, const uint8_t *message,
		      size_t size)
{
	if (!HMAC(cipher->hmac, cipher->hmac_key.data, cipher->hmac_key.size, message, size, mac,
		  NULL))
		die("OpenSSL cannot compute the volume's HMAC");
}

static bool decrypt(const struct cipher *cipher, uint8_t *sector, int size, const uint8_t *iv)
{
	if (cipher->algorithm)
		return gemcrypt_decrypt(cipher->key, sector, size, sector, size, iv,
					cipher->iv_size) == size;
	return EVP_DecryptInit_ex(cipher->xts, NULL, NULL, NULL, iv) &&
	       EVP_DecryptUpdate(cipher->xts, sector, &size, sector, size);
}

/*
 * Decrypt, in place, the sector from byte @pos of the segment. Returns false if
 * it fails its tag, which covers the AAD and the ciphertext.
 */
bool segment_decrypt(const struct segment *seg, uint8_t *sector, const uint8_t *record,
		     uint64_t pos)
{
	const struct cipher *cipher = &seg->cipher;
	uint8_t aad[AAD_SIZE + MAX_SECTOR_SIZE + MAX_RECORD_SIZE], mac[EVP_MAX_MD_SIZE];
	uint8_t *iv = aad + sizeof(uint64_t), *sealed = make_aad(seg, aad, record, pos);
	size_t size = seg->sector_size;

	if (cipher->tag_size) {
		memcpy(sealed, sector, size);
		memcpy(sealed + size, record, cipher->tag_size);
		if (!cipher->hmac)
			return gemcrypt_open_with_nonce(cipher->key, sector, size, sealed,
							size + cipher->tag_size, aad, sealed - aad,
							iv, cipher->iv_size) == (ssize_t)size;
		make_hmac(cipher, mac, aad, sealed + size - aad);
		if (CRYPTO_memcmp(mac, record, cipher->tag_size))
			return false;
	}
	if (!decrypt(cipher, sector, size, iv))
		die("the cipher refused a sector");
	return true;
}

/*
 * Encrypt a sector of zeros under the IV that @record has, and put the tag in @record.
 * @sector must have room for MAX_RECORD_SIZE bytes more.
 */
static void seal_zeros(const struct segment *seg, uint8_t *sector, uint8_t *record, uint64_t pos)
{
	static const uint8_t zeros[MAX_SECTOR_SIZE];
	const struct cipher *cipher = &seg->cipher;
	uint8_t aad[AAD_SIZE + MAX_SECTOR_SIZE];
	uint8_t *iv = aad + sizeof(uint64_t), *end = make_aad(seg, aad, record, pos);
	size_t size = seg->sector_size;

	if (cipher->hmac ?
	    gemcrypt_encrypt(cipher->key, sector, size, zeros, size, iv, cipher->iv_size) < 0 :
	    gemcrypt_seal_with_nonce(cipher->key, sector, size + cipher->tag_size, zeros, size, aad,
				     end - aad, iv, cipher->iv_size) < 0)
		die("the cipher refused a sector");
	if (cipher->hmac) {
		memcpy(end, sector, size);
		make_hmac(cipher, sector + size, aad, end + size - aad);
	}
	memcpy(record, sector + size, cipher->tag_size);
}

/*
 * Make @count sectors of zeros for byte @pos on, and their records, as dm-crypt would write
 * them. @data must have room for MAX_RECORD_SIZE bytes more.
 */
void segment_seal_zeros(const struct segment *seg, uint8_t *data, uint8_t *records, uint64_t pos,
			size_t count)
{
	const struct cipher *cipher = &seg->cipher;
	size_t stored_iv = stored_iv_size(cipher), record_size = cipher->tag_size + stored_iv;
	uint8_t ivs[128 * MAX_IV_SIZE];
	size_t left = 0;

	for (size_t i = 0; i < count; i++) {
		if (left < stored_iv) {
			left = min_u64(sizeof(ivs), (count - i) * stored_iv);
			random_fill(ivs, left);
		}
		left -= stored_iv;
		memcpy(records + cipher->tag_size, ivs + left, stored_iv);
		seal_zeros(seg, data, records, pos);
		data += seg->sector_size;
		pos += seg->sector_size;
		records += record_size;
	}
}

/* An end mark is a record with no sector. It says that the volume ends at @pos: see size.c. */
void segment_make_end_mark(const struct segment *seg, uint8_t *record, uint64_t pos)
{
	uint8_t unused[MAX_SECTOR_SIZE + MAX_RECORD_SIZE];

	segment_seal_zeros(seg, unused, record, END_MARK | pos, 1);
}

bool segment_is_end_mark(const struct segment *seg, const uint8_t *record, uint64_t pos)
{
	const struct cipher *cipher = &seg->cipher;
	uint8_t sector[MAX_SECTOR_SIZE + MAX_RECORD_SIZE], mark[MAX_RECORD_SIZE];
	bool same;

	memcpy(mark, record, cipher->tag_size + stored_iv_size(cipher));
	seal_zeros(seg, sector, mark, END_MARK | pos);
	same = !CRYPTO_memcmp(mark, record, cipher->tag_size);
	/* Under a real sector's nonce, these are its key stream and a second tag. */
	OPENSSL_cleanse(sector, sizeof(sector));
	OPENSSL_cleanse(mark, sizeof(mark));
	return same;
}
