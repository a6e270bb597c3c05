// SPDX-License-Identifier: GPL-2.0-only

#include <stdio.h>

#include "disk/rekey.h"
#include "disk/signatures.h"
#include "disk/stack.h"
#include "disk/writer.h"
#include "dm/mapping.h"
#include "util/confirm.h"
#include "util/signals.h"
#include "volume/convert.h"
#include "volume/key.h"
#include "volume/new_key.h"
#include "volume/reencrypt.h"

/* Return the device that the header lies on. */
static struct device claim_header(const struct luks *luks, const struct options *opt)
{
	struct luks_signature found;
	struct device home;

	if (!opt->header || same_file(opt->header, opt->device))
		return luks->dev;
	if (luks->seg->offset && signatures_find_luks(opt->device, &found) &&
	    !strcmp(found.uuid, luks->header.uuid))
		errx(STATUS_WRONG_DEVICE,
		     "%s is a backup, and the header on %s would be left with the old key: restore it first, or leave out --header",
		     opt->header, opt->device);
	if (storage_find_mappings(mapping_uuid(luks->header.uuid, "LUKS2", "")).count)
		errx(STATUS_BUSY, "%s is the header of a volume that is open", opt->header);
	device_claim(&home, opt->header, true);
	return home;
}

/* Refuse whatever needs repair, but for a journal that we were emptying. Return the size. */
static uint64_t examine(struct luks *luks)
{
	const struct note *note;
	struct size size;

	luks_require_superblock(luks);
	volume_load_journal(&luks->vol);
	luks_require_key_to_fit(luks, luks->vol.record.size);
	note = &luks->vol.replay->journal.note;
	if (!luks->seg->cipher.old_key || !note->under_way || note->loss)
		luks_require_journal(luks);

	size = luks_find_size(luks, true);
	if (size.certainty != SIZE_KNOWN || size.bytes != size_stated(&luks->vol))
		errx(STATUS_DAMAGED,
		     "%s may not end where its header says: run gemcrypt-volume repair first",
		     luks->dev.path);
	luks_require_room(luks, size.bytes);
	return size.bytes;
}

/* Step 1. Return the new key. */
static struct secret begin(struct luks *luks, const struct device *home, const struct options *opt)
{
	struct passphrases kept;
	struct secret key;
	uint64_t size;
	int draft;

	key_refuse_unprotected(&luks->header);
	luks_set_key(luks, passphrases_ask(&kept, luks, opt));
	size = examine(luks);
	key = secret_new(luks->key.size);
	random_fill(key.data, key.size);
	draft = new_key_draft(luks, home, &kept, &key, size);
	passphrases_free(&kept);

	require_report();
	if (!opt->batch_mode) {
		fprintf(stderr,
			"This rewrites all %" PRIu64 " MiB of %s, and it opens only then.\n",
			size >> 20, opt->device);
		confirm();
	}
	signals_hold();
	/* So no write of the user's depends on the journal any more. */
	write_from_journal(luks, size);
	new_key_publish(luks, home, draft);
	luks_forget_key(luks);
	header_free(&luks->header);
	luks_load_even_half_done(luks, opt->header ?: opt->device);
	return key;
}

/* The keyslots have had their new passphrase since the first run. */
static struct secret take_up(struct luks *luks, const struct options *given)
{
	struct options opt = *given;

	warnx("going on with the reencryption of %s, which has any new passphrase already",
	      opt.device);
	if (opt.new_key_file)
		opt.key.file = (struct key_file){ .path = opt.new_key_file };
	return key_obtain(luks, &opt, NULL);
}

static void check(const struct conversion *c, int error)
{
	if (error == EINTR)
		conversion_stop(c, "interrupted");
	if (error)
		conversion_stop(c, text("a write failed (%s)", strerror(error)));
}

static void empty_journal(const struct luks *luks)
{
	struct note note = {};

	write_void_journal(luks, &note);
	write_empty_journal(luks, &note);
	write_note(luks, &note);
	device_sync(&luks->dev);
}

enum status action_reencrypt(const struct options *opt)
{
	struct luks luks = {};
	struct conversion c = { .luks = &luks };
	const struct integrity *in;
	struct device home;
	uint64_t done;

	device_claim(&luks.dev, opt->device, true);
	luks_load_even_half_done(&luks, opt->header ?: opt->device);
	if (luks.seg->cipher.hmac)
		errx(STATUS_WRONG_DEVICE, "%s uses HMAC: copy its data to a new volume",
		     opt->device);
	luks_require_finished(&luks, STATUS_WRONG_DEVICE);
	home = claim_header(&luks, opt);
	luks_set_key(&luks, rekey_is_under_way(&luks.header) ? take_up(&luks, opt) :
							       begin(&luks, &home, opt));
	c.size = examine(&luks);
	in = luks.vol.integrity;

	/* Step 2 */
	signals_hold();
	done = rekey_progress(luks.vol.replay);
	write_from_journal(&luks, c.size);
	volume_drop_journal(&luks.vol);
	empty_journal(&luks);
	check(&c, rekey_write_sign(in, &done) ?: write_sync(&luks));
	conversion_run(&c);

	/* Step 3 */
	conversion_blank_damage(&c);
	check(&c, write_end_mark(&luks, c.size) ?:
		  write_blank_records(&luks, c.size / luks.seg->sector_size + 1, TO_THE_END) ?:
		  rekey_write_sign(in, &c.size));
	empty_journal(&luks);
	check(&c, rekey_write_sign(in, NULL) ?: write_sync(&luks));
	new_key_finish(&luks, &home);
	luks_forget_key(&luks);

	warnx("%s has a new key. Back up its header again: older backups no longer open it",
	      opt->device);
	warnx("copies of the disk from before now stay readable with the old key");
	return c.damage.count ? STATUS_DAMAGED : STATUS_OK;
}
