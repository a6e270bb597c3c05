// SPDX-License-Identifier: GPL-2.0-only
/* From a header and a device to a volume that can be read, and dm-integrity's metadata */

#include <stdlib.h>
#include <sys/utsname.h>

#include "volume.h"

/* Beside samples, this much is searched for a good sector. gemcrypt-rescue searches it all. */
#define KEY_SEARCH	(256 << 20)

/* Call this once @luks has its device. */
void luks_start(struct luks *luks, const char *header)
{
	luks->header = header;
	luks->vol = (struct volume){
		.path = luks->dev.path,
		.fd = luks->dev.fd,
		.device_size = luks->dev.size,
		.segments = { { .size = TO_THE_END } },
		.count = 1,
	};
	luks->seg = &luks->vol.segments[0];
}

/* The same, and describe the volume as its header does. It must have tags. */
void luks_load(struct luks *luks, const char *header)
{
	struct crypt_device *cd = header_load(header);
	const char *spec = text("%s-%s", crypt_get_cipher(cd) ?: "",
				crypt_get_cipher_mode(cd) ?: "");
	struct crypt_params_integrity integrity = {};
	struct cipher *cipher;
	uint64_t metadata_size, keyslots_size;
	uint32_t requirements;

	luks_start(luks, header);
	cipher = &luks->seg->cipher;
	if (crypt_get_integrity_info(cd, &integrity) || !integrity.integrity ||
	    cipher_parse(cipher, spec, integrity.integrity) || !cipher->algorithm ||
	    !(cipher->hmac || cipher->algorithm->tag_size))
		errx(STATUS_WRONG_DEVICE,
		     "%s uses %s, and none of gemcrypt's AEADs: open it with cryptsetup",
		     header, spec);
	if (!cipher->hmac && cipher->iv_mode != IV_RANDOM)
		errx(STATUS_WRONG_DEVICE,
		     "%s uses %s, which repeats nonces: copy its data out with cryptsetup open --readonly",
		     header, spec);
	if (crypt_persistent_flags_get(cd, CRYPT_FLAGS_REQUIREMENTS, &requirements) || requirements)
		errx(STATUS_WRONG_DEVICE, "%s requires a LUKS2 feature that this program lacks",
		     header);
	if (cipher->hmac)
		cipher->hmac_key_size = integrity.integrity_key_size;

	luks->cd = cd;
	luks->uuid = crypt_get_uuid(cd);
	luks->seg->offset = crypt_get_data_offset(cd) * SECTOR_SIZE;
	luks->seg->iv_offset = crypt_get_iv_offset(cd);
	luks->seg->sector_size = crypt_get_sector_size(cd);
	record_read(&luks->vol.record, cd);
	luks->unfinished = !strcmp(crypt_get_subsystem(cd) ?: "", UNFINISHED) ||
			   record_shows_unfinished_format(&luks->vol.record);
	if (same_file(header, luks->dev.path) &&
	    !crypt_get_metadata_size(cd, &metadata_size, &keyslots_size) &&
	    luks->seg->offset < 2 * metadata_size + keyslots_size)
		errx(STATUS_WRONG_DEVICE, "%s is a detached header: give it with --header", header);
}

static void refuse_unprotected_keyslots(const struct luks *luks)
{
	for (int slot = 0; slot < crypt_keyslot_max(CRYPT_LUKS2); slot++) {
		if (!keyslot_is_unprotected(luks->cd, slot))
			continue;
		warnx("keyslot %d of %s is under cipher_null, and may take any passphrase: %s",
		      slot, luks->header, "someone may have changed or swapped this disk");
		errx(STATUS_WRONG_DEVICE, "give your header backup with --header, or %s %d",
		     "remove the keyslot with cryptsetup luksKillSlot DEVICE", slot);
	}
}

/* cryptsetup has newer kernels write the next version, though it means the same here. */
static bool kernel_takes(const struct integrity *in)
{
	struct utsname kernel;

	return in->version <= FIXED_PADDING_VERSION || uname(&kernel) ||
	       strverscmp(kernel.release, "5.11") >= 0;
}

/* Get the key, and with it the layout. The journal is not loaded. */
void luks_unlock(struct luks *luks, const struct options *opt)
{
	struct cipher *cipher = &luks->seg->cipher;
	size_t size = crypt_get_volume_key_size(luks->cd);
	struct options named = *opt;
	const char *problem;

	refuse_unprotected_keyslots(luks);
	named.device = luks->dev.path;	/* for the prompt; resize is given only a name */
	luks->key = unlock(luks->cd, &named,
			   size ?: cipher->algorithm->max_key_size + cipher->hmac_key_size);
	cipher_set_key(cipher, &luks->key);
	problem = layout_find(&luks->vol, cipher_expected_record_size(cipher, luks->cd));
	if (problem)
		errx(STATUS_WRONG_DEVICE,
		     "%s is damaged, or is not this header's device: it %s, and no sector passes its tag in any layout",
		     luks->dev.path, problem);
	if (!luks->vol.bad_superblock && !kernel_takes(luks->vol.integrity))
		luks->vol.bad_superblock = "has a superblock that is too new for this kernel";
}

/* The kernel would believe a wrong superblock, and format a device that had none. */
void luks_require_superblock(const struct luks *luks)
{
	if (luks->vol.bad_superblock)
		errx(STATUS_WRONG_DEVICE,
		     "%s %s. Its data is there: mend it with gemcrypt-volume repair, or copy it out with gemcrypt-rescue",
		     luks->dev.path, luks->vol.bad_superblock);
}

/*
 * Nothing else ties a header to its device, and a write under another key destroys data.
 * A @size of 0 stands for the whole device.
 */
void luks_require_key_to_fit(const struct luks *luks, uint64_t size)
{
	size = min_u64(size ?: TO_THE_END, luks->vol.integrity->capacity);
	switch (volume_check_key(&luks->vol, size, KEY_SEARCH)) {
	case SECTOR_PASSES:
		break;
	case SECTOR_FAILS:
		errx(STATUS_WRONG_DEVICE, "the key in %s does not fit the data on %s", luks->header,
		     luks->dev.path);
	case SECTOR_UNREADABLE:
		errx(STATUS_WRONG_DEVICE, "no sector of %s can be read", luks->dev.path);
	}
}

/* Exit if the disk would not tell the size. */
struct size luks_find_size(const struct luks *luks, bool thorough)
{
	struct size size = size_find(&luks->vol, thorough);

	if (size.certainty == SIZE_UNREADABLE)
		errx(STATUS_WRONG_DEVICE,
		     "%s cannot be read where the volume may end, so its size is unknown. Try again, or copy the data out with gemcrypt-rescue",
		     luks->dev.path);
	/* A bad sector beside the volume must not keep it shut. Nothing readable is left out. */
	if (size.certainty == SIZE_UNCONFIRMED)
		warnx("%s cannot be read just past the volume's recorded end", luks->dev.path);
	return size;
}

void luks_require_room(const struct luks *luks, uint64_t size)
{
	uint64_t capacity = luks->vol.integrity->capacity;

	if (size <= capacity)
		return;
	warnx("%s has room for only %" PRIu64 " of the volume's %" PRIu64 " bytes", luks->dev.path,
	      capacity, size);
	die("if it was made smaller, undo that, or copy out what is left with gemcrypt-rescue%s",
	    luks->vol.record.size ? "" : "; if not, run gemcrypt-volume repair");
}

/* The size that format or resize is to give the volume */
uint64_t luks_wanted_size(const struct luks *luks, const struct options *opt)
{
	uint64_t capacity = luks->vol.integrity->capacity;

	if (opt->device_size && cipher_suits_cryptsetup(&luks->seg->cipher))
		errx(STATUS_FAILED,
		     "--device-size does not go with %s: cryptsetup opens such a volume, and would take the whole device for it",
		     luks->seg->cipher.algorithm->name);
	if (opt->device_size > capacity)
		errx(STATUS_WRONG_DEVICE, "%s has room for a volume of only %" PRIu64 " bytes",
		     luks->dev.path, capacity);
	return opt->device_size ?: capacity;
}

static uint8_t *new_section(const struct integrity *in)
{
	uint8_t *bytes = aligned_alloc(MAX_SECTOR_SIZE, in->section_size);

	if (!bytes)
		die("out of memory");
	return bytes;
}

/*
 * Overwrite the journal's first sector, which cannot tear. A disk that has lost a larger
 * physical sector takes only a write of all of it, and so gets the whole list. The rest of
 * that is then zeros, so that it counts as damage if the note itself does not arrive.
 */
void luks_write_note(const struct luks *luks, const struct note *note)
{
	const struct integrity *in = luks->vol.integrity;
	uint8_t *bytes = new_section(in);

	journal_make_empty(in, 0, bytes);
	journal_put_note(bytes, note);
	if (write_at(in->fd, bytes, SECTOR_SIZE, in->journal_offset)) {
		if (note->under_way)
			memset(bytes + SECTOR_SIZE, 0, LIST_SIZE - SECTOR_SIZE);
		device_write(&luks->dev, bytes, LIST_SIZE, in->journal_offset);
	}
	free(bytes);
}

/* Write an empty journal, with a @note or NULL. */
void luks_write_journal(const struct luks *luks, const struct note *note)
{
	const struct integrity *in = luks->vol.integrity;
	uint8_t *bytes = new_section(in);

	for (uint32_t section = 0; section < in->layout.sections; section++) {
		journal_make_empty(in, section, bytes);
		if (note && !section)
			journal_put_note(bytes, note);
		device_write(&luks->dev, bytes, in->section_size,
			     in->journal_offset + (uint64_t)section * in->section_size);
	}
	free(bytes);
	device_sync(&luks->dev);
}

void luks_write_superblock(const struct luks *luks, uint64_t size)
{
	uint8_t super[SUPERBLOCK_SIZE];

	integrity_make_superblock(luks->vol.integrity, size, super);
	device_write(&luks->dev, super, sizeof(super), luks->seg->offset);
	device_sync(&luks->dev);
}

void luks_forget_key(struct luks *luks)
{
	crypt_safe_free(luks->key.data);
	volume_close(&luks->vol);
}
