// SPDX-License-Identifier: GPL-2.0-only

#include <argon2.h>
#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <unistd.h>

#include "derive.h"
#include "protector.h"
#include "util/secret.h"

#define KEY_SIZE	32	/* of every key but the master key */
#define IV_SIZE		16
#define TAG_SIZE	32

/* Far beyond what the tool chooses. A damaged count of passes could otherwise take years. */
#define MAX_ARGON2_KIB_PASSES	(1LL << 32)

static bool is_whole(const Sealed *sealed, size_t min_size, size_t max_size)
{
	return sealed && sealed->iv.len == IV_SIZE && sealed->tag.len == TAG_SIZE &&
	       sealed->ciphertext.len >= min_size && sealed->ciphertext.len <= max_size;
}

/* Return no data unless @key is the one that sealed it. */
static struct secret unseal(const Sealed *sealed, const struct secret *key)
{
	uint8_t tagged[IV_SIZE + MAX_MASTER_KEY_SIZE], tag[TAG_SIZE];
	struct { uint8_t cipher[KEY_SIZE], mac[KEY_SIZE]; } keys;
	size_t size = sealed->ciphertext.len;
	struct secret plain = {};

	hkdf(&keys, sizeof(keys), EVP_sha256(), key, NULL, 0);
	memcpy(mempcpy(tagged, sealed->iv.data, IV_SIZE), sealed->ciphertext.data, size);
	openssl_check(HMAC(EVP_sha256(), keys.mac, KEY_SIZE, tagged, IV_SIZE + size, tag, NULL));
	if (!CRYPTO_memcmp(tag, sealed->tag.data, TAG_SIZE)) {
		EVP_CIPHER_CTX *ctx = EVP_CIPHER_CTX_new();
		int written;

		plain = secret_new(size);
		openssl_check(ctx && EVP_DecryptInit_ex(ctx, EVP_aes_256_ctr(), NULL, keys.cipher,
							sealed->iv.data) &&
			      EVP_DecryptUpdate(ctx, (uint8_t *)plain.data, &written,
						sealed->ciphertext.data, size));
		EVP_CIPHER_CTX_free(ctx);
	}
	explicit_bzero(&keys, sizeof(keys));
	return plain;
}

/* Return a problem, or NULL. */
static const char *hash_passphrase(struct secret *key, const ProtectorFile *protector,
				   const struct secret *given)
{
	const ProtectorFile__Argon2 *cost = protector->argon2;
	size_t size = given->size;
	int error;

	if (!cost || cost->passes < 1 || cost->kibibytes < 1 ||
	    cost->passes >= MAX_ARGON2_KIB_PASSES / cost->kibibytes)
		return "its costs are damaged";
	if (cost->kibibytes / (sysconf(_SC_PAGESIZE) / 1024) > sysconf(_SC_PHYS_PAGES))
		return "it needs more memory than this machine has";
	/* The tool reads a passphrase as a line, so a file's last newline cannot be part of it. */
	if (size && given->data[size - 1] == '\n')
		size--;
	/* The tool has only ever used the low byte of the number of lanes. */
	error = argon2id_hash_raw(cost->passes, cost->kibibytes, (uint8_t)cost->lanes, given->data,
				  size, protector->salt.data, protector->salt.len, key->data,
				  key->size);
	return error ? argon2_error_message(error) : NULL;
}

/* Leave @key without data if @given is wrong, or if this returns a problem. */
static const char *open_own_key(struct secret *key, const ProtectorFile *protector,
				const struct secret *given)
{
	struct secret hashed;
	const char *problem;

	if (!is_whole(protector->key, KEY_SIZE, KEY_SIZE))
		return "its key is damaged";
	switch (protector->kind) {
	case PROTECTOR_FILE__KIND__RAW_KEY:
		if (given->size == KEY_SIZE)
			*key = unseal(protector->key, given);
		return NULL;
	case PROTECTOR_FILE__KIND__LOGIN:
	case PROTECTOR_FILE__KIND__PASSPHRASE:
		hashed = secret_new(KEY_SIZE);
		problem = hash_passphrase(&hashed, protector, given);
		if (!problem)
			*key = unseal(protector->key, &hashed);
		crypt_safe_free(hashed.data);
		return problem;
	default:
		return "it is of an unknown kind";
	}
}

enum verdict protector_open(struct secret *master, const ProtectorFile *protector,
			    const PolicyFile__Slot *slot, const struct secret *given)
{
	struct secret key = {};
	const char *problem = open_own_key(&key, protector, given);

	if (!problem && !key.data)
		return KEY_WRONG;
	if (!problem && is_whole(slot->master_key, MIN_MASTER_KEY_SIZE, MAX_MASTER_KEY_SIZE))
		*master = unseal(slot->master_key, &key);
	crypt_safe_free(key.data);
	if (master->data)
		return KEY_RIGHT;
	warnx("cannot use the protector %s: %s", slot->protector,
	      problem ?: "it opens, but the policy's file is damaged");
	return KEY_UNTESTED;
}
