// SPDX-License-Identifier: GPL-2.0-only
/* What dm-crypt does to one segment: cipher specifications, IVs and decryption */

#include <endian.h>
#include <errno.h>
#include <string.h>

#include <openssl/evp.h>

#include "gemcrypt.h"
#include "rescue.h"

#define IV_SIZE		32
#define COUNT(array)	(sizeof(array) / sizeof(*(array)))

static const struct {
	const char *prefix, *name;
} gem_spellings[] = {
	{ "capi:daryainoor(aes)-",	"daryainoor" },
	{ "aes-daryainoor-",		"daryainoor" },
	{ "capi:kohinoor(aes)-",	"kohinoor" },
	{ "aes-kohinoor-",		"kohinoor" },
};

static const char *const iv_names[] = {
	[IV_PLAIN]	= "plain",
	[IV_PLAIN64]	= "plain64",
	[IV_PLAIN64BE]	= "plain64be",
};

/* Returns false if @spec names a cipher or an IV mode that we cannot run. */
bool segment_set_cipher(struct segment *seg, const char *spec)
{
	if (!strcmp(spec, "aes-xts-plain64") || !strcmp(spec, "capi:xts(aes)-plain64")) {
		seg->kind = SEGMENT_XTS;
		seg->iv_mode = IV_PLAIN64;
		return true;
	}
	for (size_t i = 0; i < COUNT(gem_spellings); i++) {
		size_t len = strlen(gem_spellings[i].prefix);

		if (strncmp(spec, gem_spellings[i].prefix, len))
			continue;
		for (size_t mode = 0; mode < COUNT(iv_names); mode++) {
			if (strcmp(spec + len, iv_names[mode]))
				continue;
			seg->kind = SEGMENT_GEM;
			seg->gem_name = gem_spellings[i].name;
			seg->iv_mode = mode;
			return true;
		}
	}
	return false;
}

void segment_set_key(struct segment *seg, const struct secret *key)
{
	if (seg->kind == SEGMENT_GEM) {
		errno = -gemcrypt_key_new(&seg->gem, seg->gem_name, key->data, key->size);
		if (errno)
			die_errno("cannot use a %zu-bit key with %s", 8 * key->size, seg->gem_name);
		return;
	}
	seg->xts = EVP_CIPHER_CTX_new();
	if (!seg->xts || (key->size != 32 && key->size != 64) ||
	    !EVP_DecryptInit_ex(seg->xts, key->size == 32 ? EVP_aes_128_xts() : EVP_aes_256_xts(),
				NULL, (const uint8_t *)key->data, NULL))
		die("cannot use a %zu-bit key with AES-XTS", 8 * key->size);
}

/* The IV counts 512-byte units whatever the sector's size, unless told otherwise. */
static void make_iv(const struct segment *seg, uint8_t iv[IV_SIZE], uint64_t pos)
{
	uint64_t n = seg->iv_offset + pos / SECTOR_SIZE;
	bool big_endian = seg->iv_mode == IV_PLAIN64BE;

	if (seg->iv_large_sectors)
		n /= seg->sector_size / SECTOR_SIZE;
	if (seg->iv_mode == IV_PLAIN)
		n &= UINT32_MAX;
	n = big_endian ? htobe64(n) : htole64(n);
	memset(iv, 0, IV_SIZE);
	memcpy(big_endian ? iv + IV_SIZE - sizeof(n) : iv, &n, sizeof(n));
}

static bool decrypt_sector(const struct segment *seg, uint8_t *sector, const uint8_t *iv)
{
	int len = seg->sector_size;

	if (seg->kind == SEGMENT_GEM)
		return gemcrypt_decrypt(seg->gem, sector, len, sector, len, iv, 32) > 0;
	return EVP_DecryptInit_ex(seg->xts, NULL, NULL, NULL, iv) &&
	       EVP_DecryptUpdate(seg->xts, sector, &len, sector, len);
}

/* Decrypt, in place, whole sectors that come from byte @pos of the segment. */
void segment_decrypt(const struct segment *seg, uint8_t *buf, size_t len, uint64_t pos)
{
	uint8_t iv[IV_SIZE];

	if (seg->kind == SEGMENT_CLEAR)
		return;
	for (size_t i = 0; i < len; i += seg->sector_size) {
		make_iv(seg, iv, pos + i);
		if (!decrypt_sector(seg, buf + i, iv))
			die("the cipher refused a sector");
	}
}

void segment_free(struct segment *seg)
{
	if (seg->gem)
		gemcrypt_key_free(seg->gem);
	EVP_CIPHER_CTX_free(seg->xts);
}
