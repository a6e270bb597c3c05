// SPDX-License-Identifier: GPL-2.0-only

#include <stdio.h>
#include <unistd.h>

#include "disk/draft.h"
#include "disk/signatures.h"
#include "disk/stack.h"
#include "disk/writer.h"
#include "dm/mapping.h"
#include "dm/module.h"
#include "util/confirm.h"
#include "util/signals.h"
#include "volume/fill.h"
#include "volume/format.h"
#include "volume/header_edit.h"
#include "volume/history.h"
#include "volume/key.h"

#define HEADER_SIZE	(16 << 20)	/* cryptsetup's default */
#define HEADER_PIECE	(4 << 20)
#define DEFAULT_CIPHER	"kcxaes"

static void refuse_to_overwrite_inputs(const struct options *opt)
{
	const char *const keys[] = { opt->key.file.path, opt->key.volume_key_file };

	if (same_file(opt->header, opt->device))
		die("--header names the device itself");
	for (size_t i = 0; i < COUNT(keys); i++) {
		const char *path = keys[i] && !strcmp(keys[i], "-") ? "/dev/stdin" : keys[i];

		if (same_file(path, opt->device) || same_file(path, opt->header))
			die("formatting would overwrite the key in %s", path);
	}
}

/* Otherwise @dev holds a whole volume, and the one that is open with its UUID is a copy. */
static bool is_only_a_header(const struct device *dev)
{
	struct header header;
	enum header_kind kind = header_load(&header, dev->path);
	uint64_t offset = 0;

	if (kind == HEADER_LUKS1 || kind == HEADER_LUKS2)
		offset = crypt_get_data_offset(header.cd) * SECTOR_SIZE;
	header_free(&header);
	return !offset || offset >= dev->size;
}

/*
 * An open volume keeps no hold on its detached header, so look for it by the UUID. That comes
 * from libblkid, since libcryptsetup would mend a damaged header before the user has said YES.
 */
static void refuse_header_in_use(const struct device *dev, bool only_detached)
{
	struct luks_signature found;

	if (signatures_find_luks(dev->path, &found) &&
	    storage_find_mappings(mapping_uuid(found.uuid, found.type, "")).count &&
	    (!only_detached || is_only_a_header(dev)))
		errx(STATUS_BUSY, "%s is the header of a volume that is open", dev->path);
}

/* Claim the --header, if it exists already. */
static void claim_old_header(struct device *header, uint64_t size)
{
	if (access(header->path, F_OK))
		return;
	device_claim(header, header->path, true);
	refuse_header_in_use(header, false);
	if (header->number && header->size < size)
		errx(STATUS_WRONG_DEVICE, "%s is too small for the header", header->path);
}

static struct secret new_volume_key(const struct options *opt, size_t size)
{
	struct secret key;

	if (opt->key.volume_key_file)
		return secret_from_file(opt->key.volume_key_file, 0, size);
	key = secret_new(size);
	random_fill(key.data, size);
	return key;
}

static void ask_first(const struct options *opt, const struct device *dev,
		      const struct device *header)
{
	signatures_list(dev->path, dev->fd);
	if (header->fd >= 0)
		fprintf(stderr, "This erases all %" PRIu64 " MiB of %s, and what %s holds now.\n",
			dev->size >> 20, dev->path, opt->header);
	else
		fprintf(stderr, "This erases all %" PRIu64 " MiB of %s.\n", dev->size >> 20,
			dev->path);
	confirm();
}

static struct secret new_passphrase(const struct options *opt)
{
	struct secret first =
		passphrase_read(&opt->key.file, text("Enter passphrase for %s", opt->device));

	if (!first.size)
		die("the passphrase is empty; nothing was changed");
	if (passphrase_is_typed(&opt->key.file))
		passphrase_verify(&first, opt->device);
	return first;
}

/* The metadata goes last, so that a header that can be loaded is whole. */
static void write_header(const struct device *dev, int draft, size_t size)
{
	uint64_t at = draft_metadata_size(draft);

	for (; at < size; at += HEADER_PIECE)
		draft_write(draft, dev, at, min_u64(size - at, HEADER_PIECE));
	draft_publish(draft, dev);
}

/* Describe the volume that is to be made, as far as its size record. */
static void plan(struct luks *luks, const struct options *opt)
{
	const struct gemcrypt_algorithm *algorithm =
		opt->cipher ?: gemcrypt_algorithm_by_name(DEFAULT_CIPHER);
	struct integrity in;
	struct segment *seg;

	luks_start(luks);
	luks->header.path = opt->header ?: opt->device;
	seg = &luks->vol.segments[luks->vol.count++];
	seg->size = TO_THE_END;
	cipher_parse(&seg->cipher, text("aes-%s-random", algorithm->name), NULL);
	seg->offset = opt->offset || opt->header ? opt->offset * SECTOR_SIZE : HEADER_SIZE;
	seg->sector_size = opt->sector_size ?: MAX_SECTOR_SIZE;
	if (seg->sector_size < luks->dev.block_size)
		die("--sector-size must be at least %u on %s", luks->dev.block_size, opt->device);

	in = (struct integrity){
		.fd = luks->dev.fd,
		.offset = seg->offset,
		.device_size = luks->dev.size,
		.layout.block_size = seg->sector_size,
		.layout.record_size = cipher_record_size(&seg->cipher),
	};
	cipher_set_record_size(&seg->cipher, in.layout.record_size);
	if (integrity_default(&in) || !in.capacity)
		errx(STATUS_WRONG_DEVICE, "%s is too small", opt->device);
	luks->vol.integrity = memcpy(allocated(malloc(sizeof(in))), &in, sizeof(in));
	luks->vol.record.layout = in.layout;
	luks->vol.record.size = luks_wanted_size(luks, opt->device_size);
	luks->vol.record.filled = seg->sector_size;
}

/*
 * Write all but the sectors. The header comes last, as --resume counts on the rest. The very
 * first sector comes before it, so that the record can say that the format has got that far.
 */
static void start(struct luks *luks, const struct options *opt)
{
	struct device detached = { .path = opt->header, .fd = -1 };
	struct secret passphrase;
	uint64_t header_size;
	int header;

	plan(luks, opt);
	header_size = min_u64(luks->seg->offset ?: HEADER_SIZE, HEADER_SIZE);
	if (opt->header)
		claim_old_header(&detached, header_size);
	refuse_header_in_use(&luks->dev, true);
	luks->key = new_volume_key(opt, luks->seg->cipher.algorithm->max_key_size);
	cipher_set_key(&luks->seg->cipher, &luks->key);
	header = header_create(opt, luks, header_size);
	/* An image may be meant for another machine. A disk is not worth erasing in vain. */
	if (luks->dev.number)
		module_require(&luks->seg->cipher);

	if (!opt->batch_mode)
		ask_first(opt, &luks->dev, &detached);
	passphrase = new_passphrase(opt);
	header_add_keyslot(header, opt, luks, &passphrase);
	crypt_safe_free(passphrase.data);

	signals_hold();
	if (opt->header && detached.fd < 0)
		file_create(&detached, opt->header);
	if (opt->header)
		signatures_erase(detached.path, detached.fd);
	signatures_erase(luks->dev.path, luks->dev.fd);
	/* An earlier volume with the same key may have left sectors that would pass. */
	errno = opt->key.volume_key_file ? write_blank_records(luks, 0, TO_THE_END) : 0;
	if (errno == EINTR)
		die("interrupted: %s has no header yet; format it again", opt->device);
	device_check_write(&luks->dev, errno);
	write_journal(luks);
	write_superblock(luks, luks->vol.record.size);
	device_check_write(&luks->dev, fill_first_sector(luks));
	write_header(opt->header ? &detached : &luks->dev, header, header_size);
	close(header);
	/* An earlier volume may have had the UUID that was asked for. */
	history_forget(luks->header.uuid);
}

static bool differs(uint64_t given, uint64_t actual)
{
	return given && given != actual;
}

/* Whether the UUID, the label or the keyslot's costs are not what the options ask for */
static bool header_differs(struct crypt_device *cd, const struct options *opt)
{
	struct crypt_pbkdf_type pbkdf = {};

	crypt_keyslot_get_pbkdf(cd, opt->key.keyslot == ANY_KEYSLOT ? 0 : opt->key.keyslot, &pbkdf);
	return (opt->uuid && strcasecmp(opt->uuid, crypt_get_uuid(cd))) ||
	       (opt->label && strcmp(opt->label, crypt_get_label(cd))) ||
	       (opt->pbkdf && strcmp(opt->pbkdf, pbkdf.type ?: "")) ||
	       differs(opt->pbkdf_force_iterations, pbkdf.iterations);
}

/* Return false if there is nothing left to do. */
static bool take_up(struct luks *luks, const struct options *opt)
{
	struct volume *vol = &luks->vol;
	uint64_t size;

	luks_load(luks, opt->header ?: opt->device);
	if ((opt->cipher && strcmp(cipher_bare_name(opt->cipher),
				   cipher_bare_name(luks->seg->cipher.algorithm))) ||
	    header_differs(luks->header.cd, opt) ||
	    differs(opt->sector_size, luks->seg->sector_size) ||
	    differs(opt->offset * SECTOR_SIZE, luks->seg->offset) ||
	    differs(opt->device_size, vol->record.size))
		die("the format of %s was begun with other options; give those, or none",
		    opt->device);
	key_unlock(luks, opt);
	size = size_stated(vol);
	if (opt->header)
		luks_require_key_to_fit(luks, size);
	if (!luks->header.unfinished) {
		warnx("the format of %s had finished", opt->device);
		return false;
	}
	luks_require_superblock(luks);
	luks_require_room(luks, size);
	if (!vol->record.size)
		header_record_or_die(luks, size ?: vol->integrity->capacity, 0);
	return true;
}

enum status action_format(const struct options *opt)
{
	struct luks luks = {};
	uint64_t size;

	refuse_to_overwrite_inputs(opt);
	device_claim(&luks.dev, opt->device, true);
	if (!opt->resume)
		start(&luks, opt);
	else if (!take_up(&luks, opt))
		return STATUS_OK;

	size = luks.vol.record.size;
	fill(&luks, opt, opt->resume ? 0 : luks.seg->sector_size, size);
	device_check_write(&luks.dev, write_end_mark(&luks, size));
	header_record_or_die(&luks, size, 0);
	header_mark_finished(&luks);
	luks_forget_key(&luks);
	return STATUS_OK;
}
