// SPDX-License-Identifier: GPL-2.0-only

#include <stdio.h>
#include <unistd.h>

#include "disk/draft.h"
#include "disk/fields.h"
#include "disk/rekey.h"
#include "unlock/keyslots.h"
#include "volume/new_key.h"

#define WIPE_SIZE	(1 << 20)

static json_object *slot_list(uint32_t slots)
{
	json_object *list = allocated(json_object_new_array());

	for (int slot = 0; slot < MAX_KEYSLOTS; slot++)
		if (slots & 1U << slot)
			json_object_array_add(list, json_object_new_string(text("%d", slot)));
	return list;
}

/* Add a keyslot for @key with the costs of @slot, and no segment. Return its number. */
static int add_twin(struct crypt_device *cd, int slot, const struct secret *key,
		    const struct secret *passphrase)
{
	uint32_t flags = CRYPT_VOLUME_KEY_NO_SEGMENT | CRYPT_VOLUME_KEY_DIGEST_REUSE;
	struct crypt_pbkdf_type pbkdf = {};
	int twin = crypt_keyslot_get_pbkdf(cd, slot, &pbkdf);

	pbkdf.flags |= CRYPT_PBKDF_NO_BENCHMARK;
	twin = twin ?: crypt_set_pbkdf_type(cd, &pbkdf) ?:
	       crypt_keyslot_add_by_key(cd, CRYPT_ANY_SLOT, key->data, key->size, passphrase->data,
					passphrase->size, flags);
	if (twin < 0)
		errx(STATUS_FAILED,
		     "cannot make a keyslot for the new key: the header must have room for a second copy of each that stays; nothing was changed");
	return twin;
}

/* The new key's digest takes the old one's segment, and each twin its keyslot's number. */
static void swap_keyslots(const struct header *draft, uint32_t kept, const int *twins)
{
	json_object *slots = field(draft->json, "keyslots");
	json_object *digests = field(draft->json, "digests");
	json_object *old = header_digest(draft, 0), *new = NULL;
	uint32_t all = keyslots_of(old);
	const char *old_id = NULL;
	json_object_iter digest;

	json_object_object_foreachC(digests, digest) {
		if (digest.val == old)
			old_id = text("%s", digest.key);
		if (keyslots_of(digest.val) & 1U << twins[__builtin_ctz(kept)])
			new = digest.val;
	}
	field_set(new, "segments", json_object_get(field(old, "segments")));
	field_set(new, "keyslots", slot_list(kept));
	json_object_object_del(digests, old_id);

	for (int slot = 0; slot < MAX_KEYSLOTS; slot++) {
		const char *id = text("%d", slot), *twin_id = text("%d", twins[slot]);
		json_object *twin = field(slots, twin_id);
		json_object *priority = field(field(slots, id), "priority");

		if (kept & 1U << slot) {
			json_object_object_del(twin, "priority");
			if (priority)
				field_set(twin, "priority", json_object_get(priority));
			field_set(slots, id, json_object_get(twin));
			json_object_object_del(slots, twin_id);
		} else if (all & 1U << slot) {
			printf("Keyslot %d will be removed.\n", slot);
			json_object_object_del(slots, id);
		}
	}
}

static const char *enrol_command(json_object *token, const char *device)
{
	const char *type = field_string(token, "type");

	if (!strcmp(type, "systemd-tpm2") || !strcmp(type, "systemd-fido2"))
		return text("systemd-cryptenroll --%s-device=auto %s", strchr(type, '-') + 1,
			    device);
	if (!strcmp(type, "systemd-pkcs11"))
		return text("systemd-cryptenroll --pkcs11-token-uri=auto %s", device);
	if (!strcmp(type, "systemd-recovery"))
		return text("systemd-cryptenroll --recovery-key %s", device);
	if (!strcmp(type, "clevis"))
		return text("clevis luks bind -d %s PIN CONFIG", device);
	if (!strcmp(type, "luks2-keyring"))
		return text("cryptsetup token add --key-description NAME %s", device);
	return "the program that made it";
}

/* A token knows its keyslot's passphrase, and is of no use once that is @gone. */
static void prune_tokens(json_object *tokens, uint32_t gone, const char *device)
{
	for (int number = 0; number < MAX_TOKENS; number++) {
		const char *id = text("%d", number);
		json_object *token = field(tokens, id);
		uint32_t slots = keyslots_of(token);

		if (slots & ~gone) {
			field_set(token, "keyslots", slot_list(slots & ~gone));
		} else if (slots) {
			printf("Token %d, %s, will be removed. Enrol it again with: %s\n", number,
			       json_object_to_json_string(field(token, "type")),
			       enrol_command(token, device));
			json_object_object_del(tokens, id);
		}
	}
}

static void add_rekey_token(json_object *json, const struct luks *luks, const struct secret *key)
{
	json_object *requirements = json_object_new_object(), *mandatory = json_object_new_array();
	struct cipher cipher = { .algorithm = luks->seg->cipher.algorithm };
	json_object *tokens = field(json, "tokens");
	int number = 0;

	while (field(tokens, text("%d", number)))
		number++;
	if (number == MAX_TOKENS)
		die("the header has no room for another token; nothing was changed");
	cipher_set_key(&cipher, key);
	field_set(tokens, text("%d", number), rekey_make_token(&cipher, &luks->key));
	cipher_free_key(&cipher);

	json_object_array_add(allocated(mandatory), json_object_new_string(REKEY_REQUIREMENT));
	field_set(requirements, "mandatory", mandatory);
	field_set(field(json, "config"), "requirements", requirements);
}

/*
 * Return a draft of the header that has the new @key, for a volume of @size bytes, and say what
 * it lacks. The new keyslots lie beside the old ones, which so stay whole until it is published.
 */
int new_key_draft(const struct luks *luks, const struct device *home,
		  const struct passphrases *kept, const struct secret *key, uint64_t size)
{
	struct size_record record = { size, .layout = luks->vol.integrity->layout };
	int fd = draft_from(&luks->header, home), twins[MAX_KEYSLOTS] = {};
	uint32_t all = keyslots_of(header_digest(&luks->header, 0));
	struct header draft;

	draft_load(&draft, fd);
	if (record_write(&record, draft.cd))
		die("the header has no room for a size record; nothing was changed");
	for (int slot = 0; slot < MAX_KEYSLOTS; slot++)
		if (kept->slots & 1U << slot)
			twins[slot] = add_twin(draft.cd, slot, key, &kept->of[slot]);
	header_free(&draft);

	draft_load(&draft, fd);
	swap_keyslots(&draft, kept->slots, twins);
	prune_tokens(field(draft.json, "tokens"), all & ~kept->unchanged, luks->header.path);
	add_rekey_token(draft.json, luks, key);
	draft_set_json(fd, draft.json);
	header_free(&draft);
	return fd;
}

/* Another program may have added a keyslot since we loaded the header, just where ours go. */
static void require_same(const struct header *header)
{
	struct header now;

	if (header_load(&now, header->path) != HEADER_LUKS2 ||
	    !json_object_equal(now.json, header->json))
		die("%s has changed meanwhile: run this again", header->path);
	header_free(&now);
}

static json_object *area_of(const struct header *header, int slot)
{
	return field(field(field(header->json, "keyslots"), text("%d", slot)), "area");
}

void new_key_publish(const struct luks *luks, const struct device *home, int fd)
{
	struct header draft;
	uint32_t slots;

	draft_load(&draft, fd);
	slots = keyslots_of(header_digest(&draft, 0));
	require_same(&luks->header);
	for (int slot = 0; slot < MAX_KEYSLOTS; slot++)
		if (slots & 1U << slot)
			draft_write(fd, home, field_number(area_of(&draft, slot), "offset"),
				    field_number(area_of(&draft, slot), "size"));
	header_free(&draft);
	draft_publish(fd, home);
	close(fd);
}

/* Put zeros, as the draft @fd has them, wherever no keyslot is. */
static void wipe_unused_areas(const struct header *header, const struct device *home, int fd)
{
	uint64_t at = draft_metadata_size(fd), end = lseek(fd, 0, SEEK_END);

	while (at < end) {
		uint64_t stop = min_u64(at + WIPE_SIZE, end), next = stop;

		for (int slot = 0; slot < MAX_KEYSLOTS; slot++) {
			uint64_t offset = field_number(area_of(header, slot), "offset");

			if (offset >= at && offset < stop) {
				stop = offset;
				next = offset + field_number(area_of(header, slot), "size");
			}
		}
		if (stop > at)
			draft_write(fd, home, at, stop - at);
		at = next;
	}
}

/* Destroy the old keyslots and then the token, and with that let other programs in again. */
void new_key_finish(const struct luks *luks, const struct device *home)
{
	int fd = draft_from(&luks->header, home);
	struct header draft;

	require_same(&luks->header);
	wipe_unused_areas(&luks->header, home, fd);
	draft_load(&draft, fd);
	json_object_object_del(field(draft.json, "tokens"), text("%s", rekey_find_token(&draft)));
	json_object_object_del(field(draft.json, "config"), "requirements");
	draft_set_json(fd, draft.json);
	header_free(&draft);
	draft_publish(fd, home);
	close(fd);
}
