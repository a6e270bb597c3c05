// SPDX-License-Identifier: GPL-2.0-only
/* Getting the volume key: from a file, a token or a passphrase */

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "unlock.h"

#define LOCK_DIRECTORY	"/run/cryptsetup"
#define MEMORY_LOCK	LOCK_DIRECTORY "/LN_memory-hard-access"

struct table_line table_line = { .keyslot = CRYPT_ANY_SLOT };

/*
 * Argon2 may take a gigabyte, so systemd has its volumes take turns. libcryptsetup holds
 * that lock only while it activates a volume, so we take its file ourselves. It deletes
 * the file when it is done. Return what to close, or -1 if there can be no such file.
 */
static int wait_for_turn(void)
{
	struct stat held, named;

	mkdir(LOCK_DIRECTORY, 0700);
	for (;;) {
		int lock = open(MEMORY_LOCK, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);

		if (lock < 0 || flock(lock, LOCK_EX) || fstat(lock, &held) ||
		    (!stat(MEMORY_LOCK, &named) && named.st_ino == held.st_ino))
			return lock;
		close(lock);
	}
}

/* An unbound keyslot opens too, but holds some other key. Return @slot, or -EPERM for that. */
static int check_key(struct attempt *attempt, int slot, size_t size)
{
	if (slot >= 0 && (size != attempt->key.size ||
			  crypt_volume_key_verify(attempt->cd, attempt->key.data, size))) {
		warnx("keyslot %d does not hold the key of %s", slot, attempt->opt->device);
		return -EPERM;
	}
	return slot;
}

/* @pin may be NULL. -ENOANO means that a token wants one. */
static int try_tokens(struct attempt *attempt, const char *pin, size_t size)
{
	struct crypt_keyslot_context *context;
	size_t key_size = attempt->key.size;
	int lock, slot = crypt_keyslot_context_init_by_token(attempt->cd, CRYPT_ANY_TOKEN, NULL,
							     pin, size, NULL, &context);

	if (slot < 0)
		return slot;
	lock = wait_for_turn();
	slot = crypt_volume_key_get_by_keyslot_context(attempt->cd, CRYPT_ANY_SLOT,
						       attempt->key.data, &key_size, context);
	close(lock);
	crypt_keyslot_context_free(context);
	return check_key(attempt, slot, key_size);
}

/* Exit if no other passphrase could do better. */
static int try_passphrase(struct attempt *attempt, const char *passphrase, size_t size)
{
	size_t key_size = attempt->key.size;
	int lock = wait_for_turn();
	int slot = crypt_volume_key_get(attempt->cd, table_line.keyslot, attempt->key.data,
					&key_size, passphrase, size);

	close(lock);
	if (slot < 0 && table_line.keyslot != CRYPT_ANY_SLOT &&
	    crypt_keyslot_status(attempt->cd, table_line.keyslot) == CRYPT_SLOT_INACTIVE)
		errx(STATUS_DENIED, "the header has no keyslot %d", table_line.keyslot);
	if (slot == -ENOENT)
		errx(STATUS_DENIED, "the header has no keyslot; see --volume-key-file");
	if (slot < 0 && slot != -EPERM)
		die("cannot unlock %s: %s", attempt->opt->device, strerror(-slot));
	return check_key(attempt, slot, key_size);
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
	unlocked = try_passphrase(attempt, passphrase.data, passphrase.size) >= 0;
	crypt_safe_free(passphrase.data);
	if (!unlocked)
		warnx("the key in %s does not open %s", file->path, attempt->opt->name);
	return unlocked;
}

static bool by_key_in(struct attempt *attempt, const char *top)
{
	struct key_file file = { .path = text("%s/cryptsetup-keys.d/%s.key", top,
					      attempt->opt->name) };

	return !access(file.path, F_OK) && by_key_file(attempt, &file);
}

/* Each way in turn, as systemd-cryptsetup does */
static bool unlock_at_boot(struct attempt *attempt)
{
	const struct options *opt = attempt->opt;
	/* An agent such as clevis would answer the id "cryptsetup:" with a passphrase. */
	const struct question pin = {
		.what = "LUKS2 token PIN", .id = text("gemcrypt-pin:%s", opt->device),
		.cache = "luks2-pin", .optional = true, .try = try_tokens,
	}, passphrase = {
		.what = "passphrase", .id = text("cryptsetup:%s", opt->device),
		.cache = "cryptsetup", .try = try_passphrase,
	};
	int slot;

	if (opt->key_file.path && by_key_file(attempt, &opt->key_file))
		return true;
	slot = try_tokens(attempt, NULL, 0);
	if (slot >= 0)
		return true;
	if (table_line.in_use && !opt->key_file.path &&
	    (by_key_in(attempt, "/etc") || by_key_in(attempt, "/run")))
		return true;
	if (table_line.headless)
		errx(STATUS_DENIED, "no key opens %s, and 'headless' forbids asking", opt->name);
	return (slot == -ENOANO && ask(attempt, &pin)) || ask(attempt, &passphrase);
}

/* As cryptsetup does */
static bool unlock_by_hand(struct attempt *attempt)
{
	const struct options *opt = attempt->opt;
	uint64_t tries = passphrase_is_typed(&opt->key_file) ? opt->tries : 1;

	if (!opt->key_file.path && try_tokens(attempt, NULL, 0) >= 0)
		return true;
	for (;;) {
		struct secret passphrase = passphrase_read(&opt->key_file, "Enter", opt->device);
		int slot = try_passphrase(attempt, passphrase.data, passphrase.size);

		crypt_safe_free(passphrase.data);
		if (slot >= 0 || !--tries)
			return slot >= 0;
		warnx("no keyslot has this passphrase; try again");
	}
}

struct secret unlock(struct crypt_device *cd, const struct options *opt, size_t size)
{
	bool at_boot = table_line.in_use || (opt->ask_systemd && !opt->key_file.path);
	struct attempt attempt = { .cd = cd, .opt = opt };

	if (opt->volume_key_file) {
		attempt.key = secret_from_file(opt->volume_key_file, 0, size);
		if (crypt_volume_key_verify(cd, attempt.key.data, attempt.key.size))
			errx(STATUS_DENIED, "%s is not the volume key", opt->volume_key_file);
		return attempt.key;
	}
	attempt.key = secret_new(size);
	if (!(at_boot ? unlock_at_boot(&attempt) : unlock_by_hand(&attempt)))
		errx(STATUS_DENIED, "no keyslot of %s has this passphrase", opt->device);
	return attempt.key;
}
