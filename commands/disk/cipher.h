/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A cipher as dm-crypt or a LUKS2 header names it, and its key. A sector's "record" is what
 * dm-crypt stores beside it: its tag, and its IV if that is random.
 */
#ifndef GEMCRYPT_DISK_CIPHER_H
#define GEMCRYPT_DISK_CIPHER_H

#include "util/secret.h"
#include "gemcrypt.h"

enum iv_mode { IV_PLAIN, IV_PLAIN64, IV_PLAIN64BE, IV_BENBI, IV_NULL, IV_RANDOM };

struct cipher {
	const struct gemcrypt_algorithm *algorithm;	/* NULL for AES-XTS */
	enum iv_mode iv_mode;
	size_t iv_size;
	const struct evp_md_st *hmac;			/* or NULL */
	size_t hmac_key_size;
	size_t tag_size;				/* 0 if it does not authenticate */

	struct gemcrypt_key *key;
	struct gemcrypt_key *old_key;			/* while it is being replaced */
	struct evp_cipher_ctx_st *xts;
	struct secret hmac_key;
};

const struct gemcrypt_algorithm *cipher_find_algorithm(const char *spec);
const char *cipher_find_iv_mode(const char *spec);
bool cipher_is_ours(const char *spec);
const char *cipher_parse(struct cipher *cipher, const char *spec, const char *integrity);
bool cipher_has_records(const struct cipher *cipher);
bool cipher_suits_cryptsetup(const struct cipher *cipher);
size_t cipher_stored_iv_size(const struct cipher *cipher);
size_t cipher_record_size(const struct cipher *cipher);
size_t cipher_expected_record_size(const struct cipher *cipher, struct crypt_device *cd);
bool cipher_set_record_size(struct cipher *cipher, size_t size);
bool cipher_rules_out(const struct cipher *cipher, const uint8_t *record);
void cipher_set_key(struct cipher *cipher, const struct secret *key);
void cipher_free_key(struct cipher *cipher);
const char *cipher_bare_name(const struct gemcrypt_algorithm *algorithm);
char *cipher_header_spelling(const struct cipher *cipher);

#endif /* GEMCRYPT_DISK_CIPHER_H */
