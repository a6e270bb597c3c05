// SPDX-License-Identifier: GPL-2.0-only

#include "unlock/keyslots.h"
#include "volume/passphrases.h"

/* Return a passphrase that opens @slot, and put what the slot holds in @key. */
static struct secret ask_old(const struct luks *luks, const struct options *opt, int slot,
			     const struct secret *from_file, struct secret *key)
{
	const struct key_file *file = &opt->key.file;
	uint64_t tries = passphrase_is_typed(file) ? opt->key.tries : 1;

	for (;;) {
		struct secret passphrase = from_file->data ?
			secret_copy(from_file->data, from_file->size) :
			passphrase_read(file, text("Enter passphrase for keyslot %d", slot));
		int error = keyslot_open(&luks->header, slot, passphrase, key);

		if (!error)
			return passphrase;
		crypt_safe_free(passphrase.data);
		if (error != -EPERM)
			die("cannot try keyslot %d: %s", slot, strerror(-error));
		if (!--tries)
			errx(STATUS_DENIED,
			     "wrong passphrase for keyslot %d; --key-slot keeps one keyslot, and drops the rest",
			     slot);
		warnx("wrong passphrase; try again");
	}
}

/* Return no data if the keyslot is to keep its passphrase. */
static struct secret ask_new(const struct options *opt, int slot)
{
	char *question = text("Enter a new passphrase for keyslot %d, or nothing to keep it", slot);
	struct secret passphrase = {};

	if (opt->new_key_file) {
		passphrase = secret_from_file(opt->new_key_file, 0, 0);
		if (!passphrase.size)
			die("the new passphrase is empty; nothing was changed");
	} else if (passphrase_is_typed(&opt->key.file)) {
		passphrase = passphrase_read(&opt->key.file, question);
		if (!passphrase.size) {
			crypt_safe_free(passphrase.data);
			return (struct secret){};
		}
		passphrase_verify(&passphrase, text("keyslot %d", slot));
	}
	return passphrase;
}

static uint32_t choose_slots(const struct luks *luks, const struct options *opt)
{
	uint32_t slots = keyslots_of(header_digest(&luks->header, 0));

	if (opt->key.volume_key_file || !slots)
		errx(STATUS_FAILED,
		     "the new key needs a keyslot, and so a passphrase; cryptsetup luksAddKey adds one");
	if (opt->key.keyslot != ANY_KEYSLOT)
		slots &= 1U << opt->key.keyslot;
	if (!slots)
		errx(STATUS_DENIED, "the header has no keyslot %d for the volume's key",
		     (int)opt->key.keyslot);
	if (opt->new_key_file && slots & (slots - 1))
		die("%s has several keyslots, so --new-keyfile needs --key-slot",
		    luks->header.path);
	return slots;
}

/* Get a passphrase for each keyslot that stays. Return the volume's key. */
struct secret passphrases_ask(struct passphrases *kept, const struct luks *luks,
			      const struct options *opt)
{
	const struct key_file *file = &opt->key.file;
	struct secret from_file = {}, key = {};

	*kept = (struct passphrases){ .slots = choose_slots(luks, opt) };
	if (file->path && !passphrase_is_typed(file))
		from_file = secret_from_file(file->path, file->offset, file->size);
	for (int slot = 0; slot < MAX_KEYSLOTS; slot++) {
		struct secret old, new;

		if (!(kept->slots & 1U << slot))
			continue;
		crypt_safe_free(key.data);
		old = ask_old(luks, opt, slot, &from_file, &key);
		new = ask_new(opt, slot);
		kept->of[slot] = new.data ? new : old;
		if (new.data)
			crypt_safe_free(old.data);
		else
			kept->unchanged |= 1U << slot;
	}
	crypt_safe_free(from_file.data);
	return key;
}

void passphrases_free(struct passphrases *kept)
{
	for (int slot = 0; slot < MAX_KEYSLOTS; slot++)
		crypt_safe_free(kept->of[slot].data);
}
