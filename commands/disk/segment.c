// SPDX-License-Identifier: GPL-2.0-only

#include <openssl/hmac.h>

#include "disk/integrity.h"
#include "disk/segment.h"

#define MAX_IV_SIZE	32
#define AAD_SIZE	(sizeof(uint64_t) + MAX_IV_SIZE)

/* An end mark is sealed for a position that no sector has. */
#define END_MARK	(1ULL << 63)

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

/* @aad is followed by the sector and its tag. */
static bool unseal(const struct segment *seg, const struct gemcrypt_key *key, uint8_t *sector,
		   const uint8_t *aad)
{
	size_t size = seg->sector_size, iv_size = seg->cipher.iv_size;
	const uint8_t *iv = aad + sizeof(uint64_t), *sealed = iv + iv_size;

	return gemcrypt_open_with_nonce(key, sector, size, sealed, size + seg->cipher.tag_size, aad,
					sealed - aad, iv, iv_size) == (ssize_t)size;
}

/* Decrypt, in place, the sector from byte @pos. Its tag covers the AAD and the ciphertext. */
enum opening segment_decrypt(const struct segment *seg, uint8_t *sector, const uint8_t *record,
			     uint64_t pos)
{
	const struct cipher *cipher = &seg->cipher;
	uint8_t aad[AAD_SIZE + MAX_SECTOR_SIZE + MAX_RECORD_SIZE], mac[EVP_MAX_MD_SIZE];
	uint8_t *iv = aad + sizeof(uint64_t), *sealed = make_aad(seg, aad, record, pos);
	size_t size = seg->sector_size;

	if (cipher->tag_size) {
		memcpy(sealed, sector, size);
		memcpy(sealed + size, record, cipher->tag_size);
		if (cipher->old_key && unseal(seg, cipher->old_key, sector, aad))
			return OPENED_BY_OLD_KEY;
		if (!cipher->hmac)
			return unseal(seg, cipher->key, sector, aad) ? OPENED : NOT_OPENED;
		make_hmac(cipher, mac, aad, sealed + size - aad);
		if (CRYPTO_memcmp(mac, record, cipher->tag_size))
			return NOT_OPENED;
	}
	if (!decrypt(cipher, sector, size, iv))
		die("the cipher refused a sector");
	return OPENED;
}

/*
 * Encrypt @plain, or zeros if that is NULL, under the IV that @record has, and put the tag in
 * @record. @sector must have room for MAX_RECORD_SIZE bytes more.
 */
static void seal(const struct segment *seg, const struct gemcrypt_key *key, uint8_t *sector,
		 uint8_t *record, const uint8_t *plain, uint64_t pos)
{
	static const uint8_t zeros[MAX_SECTOR_SIZE];
	const struct cipher *cipher = &seg->cipher;
	uint8_t aad[AAD_SIZE + MAX_SECTOR_SIZE];
	uint8_t *iv = aad + sizeof(uint64_t), *end = make_aad(seg, aad, record, pos);
	size_t size = seg->sector_size;

	plain = plain ?: zeros;
	if (cipher->hmac ?
	    gemcrypt_encrypt(key, sector, size, plain, size, iv, cipher->iv_size) < 0 :
	    gemcrypt_seal_with_nonce(key, sector, size + cipher->tag_size, plain, size, aad,
				     end - aad, iv, cipher->iv_size) < 0)
		die("the cipher refused a sector");
	if (cipher->hmac) {
		memcpy(end, sector, size);
		make_hmac(cipher, sector + size, aad, end + size - aad);
	}
	memcpy(record, sector + size, cipher->tag_size);
}

/*
 * Encrypt @count sectors of @plain, or of zeros, for byte @pos on, and make their records, as
 * dm-crypt would. @data must have room for MAX_RECORD_SIZE bytes more.
 */
void segment_seal(const struct segment *seg, uint8_t *data, uint8_t *records, const uint8_t *plain,
		  uint64_t pos, size_t count)
{
	const struct cipher *cipher = &seg->cipher;
	size_t stored_iv = cipher_stored_iv_size(cipher);
	uint8_t ivs[128 * MAX_IV_SIZE];
	size_t left = 0;

	for (size_t i = 0, at = 0; i < count; i++, at += seg->sector_size) {
		if (left < stored_iv) {
			left = min_u64(sizeof(ivs), (count - i) * stored_iv);
			random_fill(ivs, left);
		}
		left -= stored_iv;
		memcpy(records + cipher->tag_size, ivs + left, stored_iv);
		seal(seg, cipher->key, data + at, records, plain ? plain + at : NULL, pos + at);
		records += cipher->tag_size + stored_iv;
	}
}

/* An end mark is a record with no sector. It says that the volume ends at @pos: see size.h. */
void segment_make_end_mark(const struct segment *seg, uint8_t *record, uint64_t pos)
{
	uint8_t unused[MAX_SECTOR_SIZE + MAX_RECORD_SIZE];

	segment_seal(seg, unused, record, NULL, END_MARK | pos, 1);
}

static bool is_end_mark(const struct segment *seg, const struct gemcrypt_key *key,
			const uint8_t *record, uint64_t pos)
{
	const struct cipher *cipher = &seg->cipher;
	uint8_t sector[MAX_SECTOR_SIZE + MAX_RECORD_SIZE], mark[MAX_RECORD_SIZE];
	bool same;

	memcpy(mark, record, cipher->tag_size + cipher_stored_iv_size(cipher));
	seal(seg, key, sector, mark, NULL, END_MARK | pos);
	same = !CRYPTO_memcmp(mark, record, cipher->tag_size);
	/* Under a real sector's nonce, these are its key stream and a second tag. */
	OPENSSL_cleanse(sector, sizeof(sector));
	OPENSSL_cleanse(mark, sizeof(mark));
	return same;
}

bool segment_is_end_mark(const struct segment *seg, const uint8_t *record, uint64_t pos)
{
	return is_end_mark(seg, seg->cipher.key, record, pos) ||
	       (seg->cipher.old_key && is_end_mark(seg, seg->cipher.old_key, record, pos));
}
