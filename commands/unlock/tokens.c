// SPDX-License-Identifier: GPL-2.0-only

#include <dlfcn.h>
#include <unistd.h>

#include "disk/fields.h"
#include "unlock/keyring.h"
#include "unlock/tokens.h"

#define TYPE_CHARACTERS	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"

static void *symbol(void *plugin, const char *name)
{
	return plugin ? dlvsym(plugin, name, CRYPT_TOKEN_ABI_VERSION1) : NULL;
}

/* The type comes from the disk, and must not lead out of the plugins' directory. */
static void *load_plugin(const char *type)
{
	const char *directory = crypt_token_external_path();

	if (!directory || type[strspn(type, TYPE_CHARACTERS)])
		return NULL;
	return dlopen(text("%s/libcryptsetup-token-%s.so", directory, type), RTLD_LAZY);
}

/* Return 0, -ENOANO if the token wants a PIN, -EAGAIN if its device is absent, or another error. */
static int ask_plugin(struct crypt_device *cd, int id, json_object *token, const struct secret *pin,
		      struct secret *passphrase)
{
	void *plugin = load_plugin(field_string(token, "type"));
	crypt_token_validate_func validate = symbol(plugin, CRYPT_TOKEN_ABI_VALIDATE);
	crypt_token_open_func open_plain = symbol(plugin, CRYPT_TOKEN_ABI_OPEN);
	crypt_token_open_pin_func open_pin = symbol(plugin, CRYPT_TOKEN_ABI_OPEN_PIN);
	crypt_token_buffer_free_func release = symbol(plugin, CRYPT_TOKEN_ABI_BUFFER_FREE);
	struct secret given;
	int result;

	if (!open_plain || (pin && !open_pin) ||
	    (validate && validate(cd, json_object_to_json_string(token))))
		return -ENOENT;
	result = pin ? open_pin(cd, id, pin->data, pin->size, &given.data, &given.size, NULL) :
		       open_plain(cd, id, &given.data, &given.size, NULL);
	if (result)
		return result;
	*passphrase = secret_copy(given.data, given.size);
	if (release) {
		release(given.data, given.size);
	} else {
		explicit_bzero(given.data, given.size);
		free(given.data);
	}
	return 0;
}

/* Try the tokens in *@ids, and leave there those whose devices are absent. @pin may be NULL. */
static bool try_each(struct attempt *attempt, uint32_t *ids, const struct secret *pin)
{
	const struct key_options *opt = attempt->opt;
	uint32_t allowed = opt->at_boot || opt->keyslot == ANY_KEYSLOT ? ~0U : 1U << opt->keyslot;
	bool unlocked = false;

	for (int id = 0; id < MAX_TOKENS && !unlocked; id++) {
		json_object *token = field(field(attempt->header->json, "tokens"), text("%d", id));
		uint32_t bit = 1U << id, slots = keyslots_of(token) & allowed;
		struct secret passphrase = {};
		int error = -ENOENT;

		if (!(*ids & bit))
			continue;
		if (slots && !strcmp(field_string(token, "type"), "luks2-keyring"))
			passphrase = keyring_read(field_string(token, "key_description"));
		else if (slots)
			error = ask_plugin(attempt->header->cd, id, token, pin, &passphrase);
		if (error != -EAGAIN)
			*ids &= ~bit;
		if (error == -ENOANO)
			attempt->want_pin |= bit;
		if (!passphrase.data)
			continue;
		/* It has given its passphrase, so no other PIN could do better. */
		attempt->want_pin &= ~bit;
		unlocked = !keyslots_try(attempt, passphrase, slots);
		crypt_safe_free(passphrase.data);
	}
	return unlocked;
}

/* Try each token once, with no PIN. If none can go on, wait for those whose devices are absent. */
bool tokens_try(struct attempt *attempt)
{
	uint32_t left = ~0U;

	for (uint64_t waited = 0; !try_each(attempt, &left, NULL); waited++) {
		if (!left || attempt->want_pin || waited >= attempt->opt->token_seconds ||
		    attempt_is_moot(attempt))
			return false;
		if (!waited)
			warnx("waiting for the security token of %s", attempt->name);
		sleep(1);
	}
	return true;
}

bool tokens_try_pin(struct attempt *attempt, struct secret pin)
{
	uint32_t ids = attempt->want_pin;

	return try_each(attempt, &ids, &pin);
}
