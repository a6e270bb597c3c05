// SPDX-License-Identifier: GPL-2.0-only

#include <unistd.h>

#include "disk/fields.h"
#include "unlock/keyslots.h"
#include "util/lock.h"

/*
 * Argon2 may take a gigabyte, so systemd has its volumes take turns by this lock of
 * libcryptsetup's. The library holds it only while it activates a volume, so we take it ourselves.
 */
#define MEMORY_LOCK	"LN_memory-hard-access"

/* Try one keyslot. Return 0 with its @key, -EPERM for a wrong passphrase, or another error. */
int keyslot_open(const struct header *header, int slot, struct secret passphrase,
		 struct secret *key)
{
	int lock = lock_named(MEMORY_LOCK), result;

	*key = secret_new(MAX_KEY_SIZE);
	result = crypt_volume_key_get(header->cd, slot, key->data, &key->size, passphrase.data,
				      passphrase.size);
	close(lock);
	if (result >= 0)
		return 0;
	crypt_safe_free(key->data);
	key->data = NULL;
	return result;
}

/* Turn the JSON list of a digest's or a token's keyslots into a bit for each. */
uint32_t keyslots_of(json_object *owner)
{
	uint32_t slots = 0;

	for (int slot = 0; slot < MAX_KEYSLOTS; slot++)
		if (field_lists(field(owner, "keyslots"), text("%d", slot)))
			slots |= 1U << slot;
	return slots;
}

static bool is_usable(const struct attempt *attempt, int slot)
{
	size_t size;
	const char *cipher = crypt_keyslot_get_encryption(attempt->header->cd, slot, &size) ?: "";

	if (attempt->rescuing && cipher_is_ours(cipher))
		warnx("keyslot %d is encrypted with %s, and needs the module", slot, cipher);
	else if (header_keyslot_is_unprotected(attempt->header, slot))
		warnx("keyslot %d is not encrypted, so anyone may have made it: ignoring it", slot);
	else
		return true;
	return false;
}

/* Try @slots in the order of their priorities. The result is as keyslot_open()'s. */
static int open_any(const struct attempt *attempt, uint32_t slots, struct secret passphrase,
		    struct secret *key)
{
	bool even_ignored = attempt->rescuing || attempt->opt->keyslot != ANY_KEYSLOT;
	int last = even_ignored ? CRYPT_SLOT_PRIORITY_IGNORE : CRYPT_SLOT_PRIORITY_NORMAL;
	int result = -ENOENT;

	for (int priority = CRYPT_SLOT_PRIORITY_PREFER; priority >= last; priority--) {
		for (int slot = 0; slot < MAX_KEYSLOTS; slot++) {
			int error;

			if (!(slots & 1U << slot) ||
			    crypt_keyslot_get_priority(attempt->header->cd, slot) != priority ||
			    !is_usable(attempt, slot))
				continue;
			error = keyslot_open(attempt->header, slot, passphrase, key);
			if (!error)
				return 0;
			if (error != -EPERM)
				warnx("cannot try keyslot %d: %s", slot, strerror(-error));
			if (result != -EPERM)
				result = error;
		}
	}
	return result;
}

/*
 * Try @passphrase on those of @slots that hold a key which a segment still lacks. Return 0 once
 * every segment has its key, -EPERM if the passphrase is wrong, and -ENOENT if there is no
 * keyslot to try.
 */
int keyslots_try(struct attempt *attempt, struct secret passphrase, uint32_t slots)
{
	struct segment *seg = attempt->vol->segments, *end = seg + attempt->vol->count;

	for (; seg < end; seg++) {
		json_object *digest = header_digest(attempt->header, seg->number);
		struct secret key;
		int error;

		if (seg->kind != SEGMENT_CRYPT || seg->cipher.key || seg->cipher.xts)
			continue;
		error = open_any(attempt, slots & keyslots_of(digest), passphrase, &key);
		if (error)
			return error;
		for (struct segment *other = seg; other < end; other++)
			if (other->kind == SEGMENT_CRYPT &&
			    header_digest(attempt->header, other->number) == digest)
				cipher_set_key(&other->cipher, &key);
		crypt_safe_free(attempt->key.data);
		attempt->key = key;
	}
	return 0;
}
