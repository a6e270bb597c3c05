// SPDX-License-Identifier: GPL-2.0-only

#include <stdio.h>

#include <openssl/crypto.h>

#include "disk/fields.h"
#include "disk/rekey.h"
#include "util/io.h"

/* No sector's AAD is this short. */
#define AAD		REKEY_TOKEN
#define SEALED_SIZE	256

/* The sign lies in the last sector of the superblock, which the kernel leaves as it is. */
#define SIGN_AT		(SUPERBLOCK_SIZE - SECTOR_SIZE)
#define AT_DONE		24

bool rekey_is_under_way(const struct header *header)
{
	return field_lists(header_requirements(header), REKEY_REQUIREMENT);
}

/* Return the number of the token, as the header's JSON spells it, or NULL. */
const char *rekey_find_token(const struct header *header)
{
	json_object_iter token;

	json_object_object_foreachC(field(header->json, "tokens"), token)
		if (!strcmp(field_string(token.val, "type"), REKEY_TOKEN))
			return token.key;
	return NULL;
}

/* @cipher has the new key. */
json_object *rekey_make_token(const struct cipher *cipher, const struct secret *old_key)
{
	json_object *token = json_object_new_object();
	uint8_t sealed[SEALED_SIZE];
	ssize_t size = gemcrypt_seal(cipher->key, sealed, sizeof(sealed), old_key->data,
				     old_key->size, AAD, strlen(AAD));
	char hex[2 * SEALED_SIZE + 1];

	if (size < 0)
		die("cannot seal the old key");
	for (ssize_t i = 0; i < size; i++)
		sprintf(hex + 2 * i, "%02x", sealed[i]);
	field_set_string(token, "type", REKEY_TOKEN);
	field_set(token, "keyslots", json_object_new_array());
	field_set_string(token, "old_key", hex);
	return token;
}

/* If the key is being changed, give @cipher, which has the new one, the old one too. */
void rekey_load_old_key(const struct header *header, struct cipher *cipher)
{
	json_object *token = field(field(header->json, "tokens"), rekey_find_token(header) ?: "");
	struct secret key;
	uint8_t *sealed;
	long length = 0;
	ssize_t size;

	if (!rekey_is_under_way(header))
		return;
	key = secret_new(SEALED_SIZE);
	sealed = OPENSSL_hexstr2buf(field_string(token, "old_key"), &length);
	size = gemcrypt_open(cipher->key, key.data, key.size, sealed, length, AAD, strlen(AAD));
	OPENSSL_free(sealed);
	if (size < 0 || gemcrypt_key_new(&cipher->old_key, cipher->algorithm->name, key.data, size))
		errx(STATUS_FAILED,
		     "%s is being reencrypted, and its token with the old key is damaged: copy out the rest with gemcrypt-rescue and an older header",
		     header->path);
	crypt_safe_free(key.data);
}

/* Return whether the device bears the sign, and how many bytes are @done by that. */
bool rekey_read_sign(const struct integrity *in, uint64_t *done)
{
	uint8_t sector[SECTOR_SIZE];
	bool found = !read_at(in->fd, sector, sizeof(sector), in->offset + SIGN_AT) &&
		     !memcmp(sector, REKEY_TOKEN, sizeof(REKEY_TOKEN));

	*done = found ? le_at(sector + AT_DONE, 8) : 0;
	return found;
}

/* Add the sign to a new superblock, of SUPERBLOCK_SIZE bytes. */
void rekey_put_sign(uint8_t *super, uint64_t done)
{
	memcpy(super + SIGN_AT, REKEY_TOKEN, sizeof(REKEY_TOKEN));
	le_put(super + SIGN_AT + AT_DONE, 8, done);
}

/* Put up the sign, or with no @done take it down. Return 0 or an errno. */
int rekey_write_sign(const struct integrity *in, const uint64_t *done)
{
	uint8_t super[SUPERBLOCK_SIZE] = {};

	if (done)
		rekey_put_sign(super, *done);
	return write_at(in->fd, super + SIGN_AT, SECTOR_SIZE, in->offset + SIGN_AT);
}

/* About how far the change has got. This is only ever shown, and needs no key. */
uint64_t rekey_progress(const struct replay *replay)
{
	const struct integrity *in = replay->journal.in;
	uint64_t done, logged = 0;

	/* Until the sign is up, the journal's entries are the kernel's. */
	if (rekey_read_sign(in, &done) && replay->count)
		logged = (replay->fates[replay->count - 1].block + 1) * in->layout.block_size;
	return logged > done ? logged : done;
}
