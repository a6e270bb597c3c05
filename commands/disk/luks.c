// SPDX-License-Identifier: GPL-2.0-only

#include <sys/utsname.h>

#include "disk/fields.h"
#include "disk/layout.h"
#include "disk/luks.h"
#include "disk/reader.h"
#include "disk/rekey.h"
#include "disk/stack.h"

/* Beside samples, this much is searched for a good sector. gemcrypt-rescue searches it all. */
#define KEY_SEARCH	(256 << 20)

/* Call this once @luks has its device. */
void luks_start(struct luks *luks)
{
	luks->vol = (struct volume){
		.path = luks->dev.path,
		.fd = luks->dev.fd,
		.device_size = luks->dev.size,
	};
	luks->seg = &luks->vol.segments[0];
}

/* The same, and describe the volume as the header at @path does. It must have tags. */
void luks_load_even_half_done(struct luks *luks, const char *path)
{
	const struct cipher *cipher = &luks->vol.segments[0].cipher;
	struct header *header = &luks->header;
	uint64_t metadata_size, keyslots_size;
	const char *problem, *spec;
	enum header_kind kind;

	luks_start(luks);
	kind = header_load(header, path);
	if (kind == HEADER_UNREADABLE)
		err(STATUS_WRONG_DEVICE, "cannot read the header of %s", path);
	if (kind != HEADER_LUKS2)
		errx(STATUS_WRONG_DEVICE, "%s has no valid LUKS2 header", path);
	problem = header_describe(header, &luks->vol);
	spec = field_string(header_segment(header, 0), "encryption");
	if (!field(header_segment(header, 0), "integrity") || !cipher->algorithm ||
	    !(cipher->hmac || cipher->algorithm->tag_size))
		errx(STATUS_WRONG_DEVICE,
		     "%s uses %s, and none of gemcrypt's AEADs: open it with cryptsetup",
		     path, spec);
	if (problem)
		errx(STATUS_WRONG_DEVICE, "%s", problem);
	if (!cipher->hmac && cipher->iv_mode != IV_RANDOM)
		errx(STATUS_WRONG_DEVICE,
		     "%s uses %s, which repeats nonces: copy its data out with cryptsetup open --readonly",
		     path, spec);
	if (field_item(header_requirements(header), rekey_is_under_way(header)))
		errx(STATUS_WRONG_DEVICE, "%s requires a LUKS2 feature that this program lacks",
		     path);
	if (same_file(path, luks->dev.path) &&
	    !crypt_get_metadata_size(header->cd, &metadata_size, &keyslots_size) &&
	    luks->seg->offset < 2 * metadata_size + keyslots_size)
		errx(STATUS_WRONG_DEVICE, "%s is a detached header: give it with --header", path);
	luks->seg->size = TO_THE_END;
}

/* The same, and refuse a volume whose key is being changed. Half of it would seem damaged. */
void luks_load(struct luks *luks, const char *path)
{
	luks_load_even_half_done(luks, path);
	if (rekey_is_under_way(&luks->header))
		errx(STATUS_WRONG_DEVICE,
		     "the reencryption of %s is unfinished: run gemcrypt-volume reencrypt again",
		     luks->dev.path);
}

/* cryptsetup has newer kernels write the next version, though it means the same here. */
static bool kernel_takes(const struct integrity *in)
{
	struct utsname kernel;

	return in->version <= FIXED_PADDING_VERSION || uname(&kernel) ||
	       strverscmp(kernel.release, "5.11") >= 0;
}

/* A header that fits nothing on its own device shows damage. Another may be the wrong one. */
static enum status status_of_misfit(const struct luks *luks)
{
	return same_file(luks->header.path, luks->dev.path) ? STATUS_DAMAGED : STATUS_WRONG_DEVICE;
}

/* Take @key, and with it find the layout. The journal is not loaded. */
void luks_set_key(struct luks *luks, struct secret key)
{
	struct cipher *cipher = &luks->seg->cipher;
	const char *problem;
	uint64_t done;

	luks->key = key;
	cipher_set_key(cipher, &key);
	rekey_load_old_key(&luks->header, cipher);
	problem = layout_find(&luks->vol, cipher_expected_record_size(cipher, luks->header.cd));
	if (problem)
		errx(status_of_misfit(luks),
		     "%s is damaged, or is not this header's device: it %s, and no sector passes its tag in any layout",
		     luks->dev.path, problem);
	if (!cipher->old_key && rekey_read_sign(luks->vol.integrity, &done))
		errx(STATUS_WRONG_DEVICE,
		     "the reencryption of %s is unfinished, and this header is from before it: only the newest one has both keys",
		     luks->dev.path);
	if (!luks->vol.bad_superblock && !kernel_takes(luks->vol.integrity))
		luks->vol.bad_superblock = "has a superblock that is too new for this kernel";
}

void luks_require_finished(const struct luks *luks, enum status otherwise)
{
	if (luks->header.unfinished)
		errx(otherwise,
		     "the formatting of %s was cut short: finish it with gemcrypt-volume format --resume",
		     luks->dev.path);
}

/* The kernel would believe a wrong superblock, and format a device that had none. */
void luks_require_superblock(const struct luks *luks)
{
	if (luks->vol.bad_superblock)
		errx(STATUS_DAMAGED,
		     "%s %s. Its data is there: mend it with gemcrypt-volume repair, or copy it out with gemcrypt-rescue",
		     luks->dev.path, luks->vol.bad_superblock);
}

void luks_require_journal(const struct luks *luks)
{
	struct replay *replay = luks->vol.replay;

	if (replay->problem)
		errx(STATUS_DAMAGED,
		     "%s %s. Mend it with gemcrypt-volume repair, or copy its data out with gemcrypt-rescue --skip-unreadable",
		     luks->dev.path, replay->problem);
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
		errx(status_of_misfit(luks), "the key in %s does not fit the data on %s",
		     luks->header.path, luks->dev.path);
	case SECTOR_UNREADABLE:
		errx(STATUS_DAMAGED, "no sector of %s can be read", luks->dev.path);
	}
}

/* Exit if the disk would not tell the size. */
struct size luks_find_size(const struct luks *luks, bool thorough)
{
	struct size size = size_find(&luks->vol, thorough);

	if (size.certainty == SIZE_UNREADABLE)
		errx(STATUS_DAMAGED,
		     "%s cannot be read where the volume may end, so its size is unknown. Try again, or copy the data out with gemcrypt-rescue",
		     luks->dev.path);
	/* A bad sector beside the volume must not keep it shut. Nothing readable is left out. */
	if (size.certainty == SIZE_UNCONFIRMED)
		warnx("%s cannot be read past the volume's recorded end", luks->dev.path);
	return size;
}

void luks_require_room(const struct luks *luks, uint64_t size)
{
	uint64_t capacity = luks->vol.integrity->capacity;

	if (size <= capacity)
		return;
	warnx("%s has room for only %" PRIu64 " of the volume's %" PRIu64 " bytes", luks->dev.path,
	      capacity, size);
	if (!luks->vol.record.size)
		warnx("if it has always had this size, run gemcrypt-volume repair");
	die("if it was made smaller, undo that, or copy out what is left with gemcrypt-rescue");
}

/* The size that format or resize is to give the volume. The user has @asked for one, or 0. */
uint64_t luks_wanted_size(const struct luks *luks, uint64_t asked)
{
	uint64_t capacity = luks->vol.integrity->capacity;

	if (asked && cipher_suits_cryptsetup(&luks->seg->cipher))
		errx(STATUS_FAILED,
		     "--device-size does not go with %s: cryptsetup opens such a volume, and would take the whole device for it",
		     luks->seg->cipher.algorithm->name);
	if (asked > capacity)
		errx(STATUS_WRONG_DEVICE, "%s has room for a volume of only %" PRIu64 " bytes",
		     luks->dev.path, capacity);
	return asked ?: capacity;
}

void luks_forget_key(struct luks *luks)
{
	crypt_safe_free(luks->key.data);
	volume_close(&luks->vol);
}
