// SPDX-License-Identifier: GPL-2.0-only

#include <unistd.h>

#include "unlock/ask.h"
#include "unlock/tokens.h"
#include "unlock/unlock.h"

static enum status wrong_key(const struct attempt *attempt)
{
	return attempt->rescuing ? STATUS_WRONG_KEY : STATUS_DENIED;
}

/* Exit if no other passphrase could do better. */
static bool try_passphrase(struct attempt *attempt, struct secret passphrase)
{
	uint64_t slot = attempt->opt->keyslot;
	int error = keyslots_try(attempt, passphrase, slot == ANY_KEYSLOT ? ~0U : 1U << slot);

	if (error == -ENOENT && slot != ANY_KEYSLOT)
		errx(STATUS_DENIED, "the header has no keyslot %d for the volume's key", (int)slot);
	if (error == -ENOENT)
		errx(attempt->rescuing ? STATUS_FAILED : STATUS_DENIED,
		     "%s has no keyslot that can be used; see --header and --volume-key-file",
		     attempt->header->path);
	if (error && error != -EPERM)
		die("cannot unlock %s: %s", attempt->vol->path, strerror(-error));
	return !error;
}

static bool by_key_file(struct attempt *attempt, const struct key_file *file)
{
	struct secret passphrase;
	bool unlocked;

	if (crypt_keyfile_device_read(NULL, file->path, &passphrase.data, &passphrase.size,
				      file->offset, file->size, 0)) {
		warnx("cannot read a key from %s", file->path);
		return false;
	}
	unlocked = try_passphrase(attempt, passphrase);
	crypt_safe_free(passphrase.data);
	if (!unlocked)
		warnx("the key in %s does not open %s", file->path, attempt->name);
	return unlocked;
}

static bool by_key_in(struct attempt *attempt, const char *top)
{
	struct key_file file = { .path = text("%s/cryptsetup-keys.d/%s.key", top, attempt->name) };

	return !access(file.path, F_OK) && by_key_file(attempt, &file);
}

/* Each way in turn, as systemd-cryptsetup does */
static bool by_agents(struct attempt *attempt)
{
	const struct key_options *opt = attempt->opt;
	/* An agent such as clevis would answer the id "cryptsetup:" with a passphrase. */
	const struct question pin = {
		.what = "LUKS2 token PIN", .id = text("gemcrypt-pin:%s", attempt->vol->path),
		.cache = "luks2-pin", .pin = true, .try = tokens_try_pin,
	}, passphrase = {
		.what = "passphrase", .id = text("cryptsetup:%s", attempt->vol->path),
		.cache = "cryptsetup", .try = try_passphrase,
	};

	if ((opt->file.path && by_key_file(attempt, &opt->file)) || tokens_try(attempt))
		return true;
	if (opt->at_boot && !opt->file.path &&
	    (by_key_in(attempt, "/etc") || by_key_in(attempt, "/run")))
		return true;
	if (opt->headless)
		errx(STATUS_DENIED, "no key opens %s, and 'headless' forbids asking",
		     attempt->name);
	return ask(attempt, &pin) || ask(attempt, &passphrase);
}

/* An empty PIN goes on to the passphrase. */
static bool by_typed_pin(struct attempt *attempt)
{
	struct secret pin = passphrase_read(&attempt->opt->file,
		text("Enter the token's PIN, or nothing for a passphrase for %s", attempt->name));
	bool unlocked = pin.size && tokens_try_pin(attempt, pin);

	crypt_safe_free(pin.data);
	return unlocked;
}

/* As cryptsetup does */
static bool by_hand(struct attempt *attempt)
{
	const struct key_file *file = &attempt->opt->file;
	bool typed = passphrase_is_typed(file);
	uint64_t tries = typed ? attempt->opt->tries : 1;

	if (!file->path && tokens_try(attempt))
		return true;
	if (attempt->rescuing && attempt->want_pin && typed && by_typed_pin(attempt))
		return true;
	for (;;) {
		struct secret passphrase =
			passphrase_read(file, text("Enter passphrase for %s", attempt->vol->path));
		bool unlocked = try_passphrase(attempt, passphrase);

		if (!unlocked && passphrase.size && passphrase.data[passphrase.size - 1] == '\n')
			warnx("the key file's final newline counts as part of the passphrase");
		crypt_safe_free(passphrase.data);
		if (unlocked || !--tries)
			return unlocked;
		warnx("wrong passphrase; try again");
	}
}

/*
 * The digest is PBKDF2, which pads a key with zeros and hashes a long one, so it
 * also accepts keys of other sizes. The keyslots give the size, if any are left.
 */
static void by_volume_key(struct attempt *attempt)
{
	const char *path = attempt->opt->volume_key_file;
	struct cipher *cipher = &attempt->vol->segments[0].cipher;
	const struct header *header = attempt->header;
	size_t size = crypt_get_volume_key_size(header->cd);
	struct secret key;

	if (header_is_in_transition(header) || attempt->vol->count != 1)
		die("%s is in mid-reencryption and has two keys: use a passphrase", header->path);
	if (!size && attempt->opt->key_size)
		size = attempt->opt->key_size + cipher->hmac_key_size;
	else if (!size && !attempt->rescuing)
		size = cipher->algorithm->max_key_size + cipher->hmac_key_size;

	/* Like cryptsetup, ignore whatever follows the key. */
	key = secret_from_file(path, 0, attempt->rescuing ? 0 : size);
	if (key.size < size || crypt_volume_key_verify(header->cd, key.data, size ?: key.size))
		errx(wrong_key(attempt), "%s is not the volume key of %s", path, header->path);
	if (!size && key.size > 8 && is_zero((uint8_t *)key.data + key.size - 8, 8))
		errx(STATUS_USAGE,
		     "%s ends in zeros, and %s has no keyslot with its size: use --key-size", path,
		     header->path);
	key.size = size ?: key.size;
	cipher_set_key(cipher, &key);
	attempt->key = key;
}

/* Exit unless that succeeds or becomes moot. Return the key, or no data for the latter. */
struct secret unlock(struct attempt *attempt)
{
	const struct key_options *opt = attempt->opt;
	bool agents = opt->at_boot || (opt->ask_systemd && !opt->file.path);

	if (opt->volume_key_file)
		by_volume_key(attempt);
	else if (!(agents ? by_agents(attempt) : by_hand(attempt)) &&
		 !attempt_is_moot(attempt))
		errx(wrong_key(attempt), "wrong passphrase: no keyslot of %s opens with it",
		     attempt->header->path);
	return attempt->key;
}
