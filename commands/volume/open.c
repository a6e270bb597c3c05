// SPDX-License-Identifier: GPL-2.0-only
/* gemcrypt-volume open */

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "volume.h"

#define SAMPLES		16

static void describe(struct volume *vol, struct crypt_device *cd, const char *path)
{
	const char *spec = text("%s-%s", crypt_get_cipher(cd) ?: "",
				crypt_get_cipher_mode(cd) ?: "");
	struct crypt_params_integrity integrity = {};
	uint32_t requirements;
	const char *iv_mode;

	vol->cipher = cipher_parse(spec, &iv_mode);
	if (!vol->cipher || crypt_get_integrity_info(cd, &integrity) ||
	    strcmp(integrity.integrity ?: "", "aead"))
		errx(STATUS_WRONG_DEVICE,
		     "%s uses %s, and none of gemcrypt's AEADs: open it with cryptsetup",
		     path, spec);
	if (strcmp(iv_mode, "random"))
		errx(STATUS_WRONG_DEVICE,
		     "%s uses %s, which repeats nonces: copy its data out with cryptsetup open --readonly",
		     path, spec);
	if (crypt_persistent_flags_get(cd, CRYPT_FLAGS_REQUIREMENTS, &requirements) || requirements)
		errx(STATUS_WRONG_DEVICE, "%s requires a LUKS2 feature that this program lacks",
		     path);
	vol->uuid = crypt_get_uuid(cd);
	vol->offset = crypt_get_data_offset(cd);
	vol->iv_offset = crypt_get_iv_offset(cd);
	vol->sector_size = crypt_get_sector_size(cd);
}

static struct secret ask_systemd(const struct options *opt)
{
	char *const argv[] = {
		"systemd-ask-password", "--no-tty", "--timeout=0", "--icon=drive-harddisk",
		text("--id=gemcrypt-volume:%s", opt->device),
		text("Please enter passphrase for disk %s:", opt->name), NULL
	};
	posix_spawn_file_actions_t actions;
	struct secret passphrase;
	int ends[2], status;
	pid_t child;

	if (pipe2(ends, O_CLOEXEC) || posix_spawn_file_actions_init(&actions) ||
	    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO) ||
	    posix_spawnp(&child, argv[0], &actions, NULL, argv, environ))
		die("cannot run %s", argv[0]);
	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);
	passphrase = secret_from_file(text("/proc/self/fd/%d", ends[0]), 0, 0);
	close(ends[0]);
	if (waitpid(child, &status, 0) < 0 || status || !passphrase.size)
		die("%s gave no passphrase", argv[0]);
	passphrase.size--;	/* its newline */
	return passphrase;
}

/* Only tokens that need no PIN can succeed. */
static bool unlock_by_token(struct crypt_device *cd, struct secret *key)
{
	struct crypt_keyslot_context *context;
	int slot;

	if (crypt_keyslot_context_init_by_token(cd, CRYPT_ANY_TOKEN, NULL, NULL, 0, NULL, &context))
		return false;
	slot = crypt_volume_key_get_by_keyslot_context(cd, CRYPT_ANY_SLOT, key->data, &key->size,
						       context);
	crypt_keyslot_context_free(context);
	return slot >= 0;
}

static void unlock_by_passphrase(struct crypt_device *cd, const struct options *opt,
				 struct secret *key)
{
	bool by_systemd = opt->ask_systemd && !opt->key_file.path;
	uint64_t tries = by_systemd || passphrase_is_typed(&opt->key_file) ? opt->tries : 1;

	for (;;) {
		struct secret passphrase = by_systemd ? ask_systemd(opt) :
			passphrase_read(&opt->key_file, "Enter", opt->device);
		int slot = crypt_volume_key_get(cd, CRYPT_ANY_SLOT, key->data, &key->size,
						passphrase.data, passphrase.size);

		crypt_safe_free(passphrase.data);
		if (slot >= 0)
			return;
		if (slot == -ENOENT)
			errx(STATUS_DENIED, "the header has no keyslot; see --volume-key-file");
		if (slot != -EPERM)
			die("cannot unlock %s: %s", opt->device, strerror(-slot));
		if (!--tries)
			errx(STATUS_DENIED, "no keyslot of %s has this passphrase", opt->device);
		warnx("no keyslot has this passphrase; try again");
	}
}

static struct secret unlock(struct crypt_device *cd, const struct options *opt, size_t size)
{
	struct secret key;

	if (opt->volume_key_file) {
		key = secret_from_file(opt->volume_key_file, 0, size);
		if (crypt_volume_key_verify(cd, key.data, key.size))
			errx(STATUS_DENIED, "%s is not the volume key", opt->volume_key_file);
		return key;
	}
	key = secret_new(size);
	if (opt->key_file.path || !unlock_by_token(cd, &key))
		unlock_by_passphrase(cd, opt, &key);
	return key;
}

/* Does any of a few sectors, spread over the volume, pass its tag? */
static bool key_fits_data(const struct volume *vol, const char *name)
{
	static char sector[MAX_SECTOR_SIZE] __attribute__((aligned(MAX_SECTOR_SIZE)));
	uint64_t sectors = vol->size * SECTOR_SIZE / vol->sector_size;
	int fd = open(text("/dev/mapper/%s", name), O_RDONLY | O_DIRECT | O_CLOEXEC);
	bool fits = false;

	if (fd < 0)
		die_errno("cannot open /dev/mapper/%s", name);
	for (int i = 0; i < SAMPLES && !fits; i++)
		fits = pread(fd, sector, vol->sector_size,
			     sectors * i / SAMPLES * vol->sector_size) > 0;
	close(fd);
	return fits;
}

enum status action_open(const struct options *opt)
{
	const char *header = opt->header ?: opt->device;
	struct crypt_device *cd;
	struct mapping taken;
	struct volume vol;
	struct device dev;

	if (opt->volume_key_file && opt->key_file.path)
		die("give --key-file or --volume-key-file, not both");
	if (mapping_find(&taken, opt->name, 0))
		errx(STATUS_BUSY, "/dev/mapper/%s exists already", opt->name);
	device_claim(&dev, opt->device);
	if (dev.readonly && !opt->readonly)
		errx(STATUS_WRONG_DEVICE, "%s is read-only; give --readonly", dev.path);

	cd = header_load(header);
	describe(&vol, cd, header);
	if (!strcmp(crypt_get_subsystem(cd) ?: "", UNFINISHED)) {
		warnx("the formatting of %s was cut short, so parts of it cannot be read",
		      dev.path);
		if (!opt->readonly)
			errx(STATUS_WRONG_DEVICE, "format it again");
	}
	vol.device = dev.number;
	vol.size = tables_read_size(&vol, &dev);
	vol.key = unlock(cd, opt, vol.cipher->max_key_size);

	device_release(&dev);
	tables_load(&vol, opt->name, opt->readonly ? MAP_READONLY : 0);
	crypt_safe_free(vol.key.data);
	/* Nothing else ties a detached header to its device, and a write would destroy data. */
	if (opt->header && !key_fits_data(&vol, opt->name))
		errx(STATUS_WRONG_DEVICE, "the key in %s does not fit the data on %s", header,
		     dev.path);
	if (mappings_interrupted())
		die("interrupted");
	mappings_keep();
	crypt_free(cd);
	return STATUS_OK;
}
