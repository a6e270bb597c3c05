// SPDX-License-Identifier: GPL-2.0-only

#include "disk/reader.h"
#include "disk/signatures.h"
#include "dm/activate.h"
#include "util/lock.h"
#include "util/signals.h"
#include "volume/header_edit.h"
#include "volume/key.h"
#include "volume/open.h"

#define STORED_FLAGS	(CRYPT_ACTIVATE_NO_JOURNAL | CRYPT_ACTIVATE_SAME_CPU_CRYPT | \
			 CRYPT_ACTIVATE_SUBMIT_FROM_CRYPT_CPUS | CRYPT_ACTIVATE_HIGH_PRIORITY | \
			 CRYPT_ACTIVATE_NO_READ_WORKQUEUE | CRYPT_ACTIVATE_NO_WRITE_WORKQUEUE)

static void refuse_if_taken(const char *name)
{
	struct mapping map, tags;
	bool has_tags = mapping_find(&tags, text("%s" TAGS_SUFFIX, name), 0);
	bool found = mapping_find(&map, name, 0);

	if (has_tags && starts_with(tags.uuid, "CRYPT-") && (!found || !*map.target))
		errx(STATUS_BUSY, "%s is half open: run gemcrypt-volume close %s", name, name);
	if (found)
		errx(STATUS_BUSY, "/dev/mapper/%s exists already", name);
}

static void require_sound_journal(const struct luks *luks)
{
	luks_require_journal(luks);
	if (luks->dev.readonly && !replay_is_done(luks->vol.replay))
		errx(STATUS_WRONG_DEVICE,
		     "%s is write-protected, and its journal has writes that must be replayed. Open a writable snapshot, or copy the data out with gemcrypt-rescue",
		     luks->dev.path);
}

static uint64_t find_size(const struct luks *luks)
{
	const struct volume *vol = &luks->vol;
	uint64_t stated = size_stated(vol);
	struct size size;

	if (!stated)
		errx(STATUS_DAMAGED,
		     "%s has a damaged dm-integrity superblock, which gives no size. Mend it with gemcrypt-volume repair",
		     vol->path);
	size = luks_find_size(luks, false);
	if (size.certainty == SIZE_GUESSED)
		errx(STATUS_DAMAGED,
		     "%s goes on past its recorded size, and nothing says how far. Give a newer header, or run gemcrypt-volume repair",
		     vol->path);
	luks_require_room(luks, size.bytes);
	if (size.bytes > stated)
		warnx("%s has data past the %" PRIu64 " bytes that its %s gives, so all %" PRIu64
		      " are opened; gemcrypt-volume repair corrects the record", vol->path, stated,
		      vol->record.size ? "header" : "dm-integrity superblock", size.bytes);
	else if (size.bytes < stated)
		warnx("%s is a copy from before the resize in its header, of %" PRIu64 " bytes",
		      vol->path, size.bytes);
	return size.bytes;
}

/*
 * The kernel is about to make the superblock fit the device, and with no record that
 * would become the volume's size.
 */
static void add_record(struct luks *luks, const struct options *opt, uint64_t size)
{
	bool enlarged = size < luks->vol.integrity->capacity;
	int error = 0;

	if (!opt->header && !luks->dev.readonly && (enlarged || !opt->readonly))
		error = header_record(luks, size, 0);
	if (error)
		warnx("cannot record the volume's size in %s: %s", luks->header.path,
		      strerror(error));
	if (enlarged && !luks->vol.record.size && !luks->dev.readonly) {
		warnx("%s has been enlarged, and the volume will grow by unwritten sectors",
		      opt->device);
		warnx("run gemcrypt-volume resize before you close it");
	}
}

static uint32_t choose_flags(const struct luks *luks, const struct options *opt)
{
	uint32_t flags = 0;

	if (!opt->persistent)
		crypt_persistent_flags_get(luks->header.cd, CRYPT_FLAGS_ACTIVATION, &flags);
	flags = (flags & STORED_FLAGS) | opt->flags;
	if (opt->readonly)
		return flags | CRYPT_ACTIVATE_READONLY;
	if (flags & CRYPT_ACTIVATE_NO_JOURNAL) {
		warnx("WARNING: %s has its journal off", opt->name);
		warnx("a crash can destroy any sector that is being written, old contents and all");
	}
	return flags;
}

/*
 * The kernel would replay a torn entry over a good sector. And with its journal off, it would
 * change the volume and yet leave a repair's note, which says that nothing has changed.
 */
static void tidy_journal(const struct luks *luks, uint32_t flags)
{
	struct replay *replay = luks->vol.replay;

	if (replay->torn) {
		errno = replay_drop_torn(replay);
		if (errno)
			die_errno("cannot drop a torn write from %s", luks->dev.path);
		device_sync(&luks->dev);
	} else if (flags & CRYPT_ACTIVATE_NO_JOURNAL && !(flags & CRYPT_ACTIVATE_READONLY) &&
		   !replay->count && !is_zero(replay->journal.note.id, NOTE_ID_SIZE)) {
		device_check_write(&luks->dev, journal_drop_entry(&replay->journal, 0));
		device_sync(&luks->dev);
	}
}

static void claim(struct luks *luks, const struct options *opt)
{
	refuse_if_taken(opt->name);
	device_claim(&luks->dev, opt->device, false);
	if (luks->dev.readonly && !opt->readonly)
		errx(STATUS_WRONG_DEVICE, "%s is read-only; give --readonly", opt->device);
	/* The header may be a backup. */
	if ((opt->header || luks->dev.readonly) && !opt->persistent)
		headers_only_read();
	luks_load(luks, opt->header ?: opt->device);
	if (luks->seg->cipher.hmac)
		errx(STATUS_WRONG_DEVICE, "%s uses HMAC: open it with cryptsetup",
		     luks->header.path);
	if (!opt->readonly)
		luks_require_finished(luks, STATUS_WRONG_DEVICE);
}

static bool is_mapped(const char *name)
{
	struct mapping map;

	return mapping_find(&map, name, 0) && *map.target;
}

/* Whether the name is this very volume's, and not that of a copy or of anything else */
static bool is_open_already(const struct options *opt)
{
	struct luks_signature found;
	struct active active;
	struct mapping crypt;

	if (!mapping_find(&crypt, opt->name, 0) || !active_by_number(&active, crypt.number) ||
	    !active_lies_on(&active, opt->device) ||
	    !signatures_find_luks(opt->header ?: opt->device, &found) ||
	    strcmp(found.uuid, mapping_luks_uuid(&crypt)))
		return false;
	if (crypt.suspended || active.tags.suspended)
		errx(STATUS_BUSY, "%s is open, but suspended", opt->name);
	if (crypt.closing)
		errx(STATUS_BUSY, "%s is open, but closes once it is not in use", opt->name);
	if (crypt.readonly && !opt->readonly)
		errx(STATUS_BUSY, "%s is open, but read-only", opt->name);
	if (!crypt.readonly && opt->readonly)
		errx(STATUS_BUSY, "%s is open, but not read-only", opt->name);
	active_require_life(&active);
	warnx("%s is open already", opt->name);
	return true;
}

/*
 * A question may wait for hours, in which an administrator must be able to open the volume by
 * other means. So the device is claimed anew once there is a key. Return false if the volume
 * needs no opening any more.
 */
static bool claim_and_unlock(struct luks *luks, const struct options *opt)
{
	struct luks before = {};
	struct secret key;

	claim(&before, opt);
	device_release(&before.dev);
	key = key_obtain(&before, opt, is_mapped);
	volume_close(&before.vol);
	/* The answer that has ended our question may have come from a second copy of us. */
	if (opt->key.at_boot)
		lock_named(text(NAME_LOCK, opt->name));
	if ((opt->key.at_boot || opt->if_needed) && is_open_already(opt)) {
		crypt_safe_free(key.data);
		return false;
	}
	header_free(&before.header);

	claim(luks, opt);
	if (!key.data || crypt_volume_key_verify(luks->header.cd, key.data, key.size))
		die("%s has changed while it was being unlocked: run this again", opt->device);
	luks_set_key(luks, key);
	return true;
}

static void require_life(const struct luks *luks, const char *name, uint64_t size)
{
	if (!mapping_is_dead(name, luks->seg->sector_size, size))
		return;
	warnx("the kernel could not write to %s, and now fails every read", luks->dev.path);
	if (luks->dev.readonly)
		warnx("that device is write-protected");
	else
		warnx("that may be a full thin volume or a failing disk");
	die("mend that, or copy the data out with gemcrypt-rescue");
}

enum status action_open(const struct options *opt)
{
	struct luks luks = {};
	uint32_t flags;
	uint64_t size;

	if (opt->if_needed)
		lock_named(text(NAME_LOCK, opt->name));
	if ((opt->if_needed && is_open_already(opt)) || !claim_and_unlock(&luks, opt))
		return STATUS_OK;
	if (luks.header.unfinished)
		warnx("the formatting of %s was cut short, so parts of it cannot be read",
		      opt->device);
	luks_require_superblock(&luks);
	volume_load_journal(&luks.vol);
	/* With a record, every sector has been written. */
	if (opt->header || (luks.vol.record.size && !luks.header.unfinished))
		luks_require_key_to_fit(&luks, luks.vol.record.size);
	require_sound_journal(&luks);
	size = find_size(&luks);
	if (!luks.header.unfinished && volume_check(&luks.vol, size - 1) != SECTOR_PASSES &&
	    !size_is_marked(&luks.vol, size)) {
		warnx("the last sector of %s cannot be read", opt->device);
		warnx("the volume may have grown by unwritten sectors: run gemcrypt-volume scrub");
	} else if (!luks.header.unfinished && !luks.vol.record.size) {
		add_record(&luks, opt, size);
	}

	flags = choose_flags(&luks, opt);
	tidy_journal(&luks, flags);
	device_hand_over(&luks.dev);
	activate(&luks, opt->name, flags, size);
	luks_forget_key(&luks);
	require_life(&luks, opt->name, size);
	if (opt->persistent)
		header_store_flags(&luks, opt->flags);
	if (signals_are_waiting())
		die("interrupted");
	mappings_keep();
	header_free(&luks.header);
	return STATUS_OK;
}

/* open --test-passphrase. This needs only the header, which it does not mend. */
enum status action_test_passphrase(const struct options *opt)
{
	struct luks luks = {};

	headers_only_read();
	device_open(&luks.dev, opt->device, false);
	luks_load_even_half_done(&luks, opt->header ?: opt->device);
	luks.key = key_obtain(&luks, opt, NULL);
	luks_forget_key(&luks);
	return STATUS_OK;
}
