/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What dm-crypt does to a sector: cipher specifications, IVs, tags, encryption and
 * decryption. A segment is one line of dm-crypt's table. Sizes and positions are in bytes.
 */
#ifndef GEMCRYPT_CIPHER_H
#define GEMCRYPT_CIPHER_H

#include "gemcrypt.h"
#include "integrity.h"

#define TO_THE_END	UINT64_MAX

/* Every question about a sector has three answers. The last justifies no conclusion. */
enum verdict {
	SECTOR_PASSES,
	SECTOR_FAILS,		/* its tag, having been read */
	SECTOR_UNREADABLE,
};

static inline enum verdict verdict_best(enum verdict a, enum verdict b)
{
	return a < b ? a : b;
}

enum iv_mode { IV_PLAIN, IV_PLAIN64, IV_PLAIN64BE, IV_BENBI, IV_NULL, IV_RANDOM };

struct cipher {
	const struct gemcrypt_algorithm *algorithm;	/* NULL for AES-XTS */
	enum iv_mode iv_mode;
	size_t iv_size;
	const struct evp_md_st *hmac;			/* or NULL */
	size_t hmac_key_size;
	size_t tag_size;				/* 0 if it does not authenticate */

	struct gemcrypt_key *key;
	struct evp_cipher_ctx_st *xts;
	struct secret hmac_key;
};

enum segment_kind {
	SEGMENT_CRYPT,
	SEGMENT_CLEAR,	/* one side of an unfinished encryption or decryption in place */
	SEGMENT_TORN,	/* being reencrypted when the machine stopped */
};

struct segment {
	enum segment_kind kind;
	uint64_t offset;		/* on the device */
	uint64_t size;			/* of the plaintext, or TO_THE_END */
	uint64_t iv_offset;		/* in units of SECTOR_SIZE */
	size_t sector_size;
	bool iv_large_sectors;
	struct cipher cipher;
};

bool cipher_is_ours(const char *spec);
const char *cipher_parse(struct cipher *cipher, const char *spec, const char *integrity);
bool cipher_has_records(const struct cipher *cipher);
bool cipher_suits_cryptsetup(const struct cipher *cipher);
size_t cipher_record_size(const struct cipher *cipher);
size_t cipher_expected_record_size(const struct cipher *cipher, struct crypt_device *cd);
bool cipher_set_record_size(struct cipher *cipher, size_t size);
bool cipher_rules_out(const struct cipher *cipher, const uint8_t *record);
void cipher_set_key(struct cipher *cipher, const struct secret *key);
void cipher_free_key(struct cipher *cipher);

bool segment_decrypt(const struct segment *seg, uint8_t *sector, const uint8_t *record,
		     uint64_t pos);
void segment_seal_zeros(const struct segment *seg, uint8_t *data, uint8_t *records, uint64_t pos,
			size_t count);
void segment_make_end_mark(const struct segment *seg, uint8_t *record, uint64_t pos);
bool segment_is_end_mark(const struct segment *seg, const uint8_t *record, uint64_t pos);

#endif /* GEMCRYPT_CIPHER_H */
