// SPDX-License-Identifier: GPL-2.0-only

#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "disk/layout.h"
#include "disk/reader.h"
#include "disk/writer.h"
#include "util/confirm.h"
#include "volume/header_edit.h"
#include "volume/key.h"
#include "volume/repair.h"
#include "volume/undo.h"

struct repair {
	struct luks luks;
	uint64_t size;
	size_t writes;		/* of sectors from the journal */
	bool new_journal, new_superblock, new_record;
	struct note note;
};

static void examine_journal(struct repair *r)
{
	const struct replay *replay = r->luks.vol.replay;

	if (replay->unreadable)
		errx(STATUS_DAMAGED,
		     "%s cannot be read where its last writes may lie, so nothing was changed. Try again, repair a copy of the disk, or copy the data out with gemcrypt-rescue --skip-unreadable",
		     r->luks.dev.path);
	for (size_t i = 0; i < replay->count; i++)
		r->writes += replay->fates[i].from_journal;
	r->new_journal = replay->problem || replay->torn || replay->count;
	r->note.loss = replay_loses_data(replay);
}

static void examine_size(struct repair *r, const struct options *opt)
{
	const struct volume *vol = &r->luks.vol;
	const struct integrity *in = vol->integrity;
	struct size size = luks_find_size(&r->luks, true);

	r->size = size.bytes;
	if (vol->record.size)
		luks_require_room(&r->luks, r->size);
	if (r->size > in->capacity) {
		printf("The superblock gives %" PRIu64 " bytes, more than there is room for.\n"
		       "If the device was made smaller, the rest is missing: undo that instead.\n",
		       r->size);
		r->size = in->capacity;
		size.certainty = SIZE_GUESSED;
	} else if (size.certainty == SIZE_GUESSED) {
		printf("Nothing gives the size, so it is taken from the last good sector.\n");
	}
	if (size.certainty == SIZE_GUESSED) {
		r->note.loss = true;
		r->new_journal = true;	/* for the note */
	}

	/* A larger size there is the kernel's doing, and would be again. */
	r->new_superblock = vol->bad_superblock || in->stated_size < r->size ||
			    in->stated_size > in->capacity;
	if (!vol->record.size)
		/* Only a last sector that passes shows that all have been written. */
		r->new_record = volume_check(vol, r->size - 1) == SECTOR_PASSES;
	else if (!opt->header || vol->record.size <= r->size)
		/* A detached header that records more may be serving a larger copy too. */
		r->new_record = vol->record.size != r->size ||
				!layout_equal(&vol->record.layout, &in->layout);
}

static void describe(const struct repair *r)
{
	const struct volume *vol = &r->luks.vol;
	const struct integrity *in = vol->integrity;

	if (vol->bad_superblock)
		printf("%s %s.\n", vol->path, vol->bad_superblock);
	if (vol->replay->problem)
		printf("%s %s.\n", vol->path, vol->replay->problem);
	replay_list_losses(vol->replay, stdout);
	printf("The tags confirm the layout. This will write:\n");
	if (r->writes)
		printf("  %zu sectors from the journal, to their places\n", r->writes);
	if (r->new_journal)
		printf("  an empty journal of %" PRIu64 " bytes at byte %" PRIu64 "\n",
		       in->runs_offset - in->journal_offset, in->journal_offset);
	if (r->new_superblock)
		printf("  a dm-integrity superblock at byte %" PRIu64 "\n", in->offset);
	if (r->new_record)
		printf("  a size of %" PRIu64 " bytes in the header's record, which has %s\n",
		       r->size, vol->record.size ? text("%" PRIu64, vol->record.size) : "none");
}

static void mend(struct repair *r)
{
	struct luks *luks = &r->luks;

	if (r->new_journal) {
		write_from_journal(luks, r->size);
		write_void_journal(luks, &r->note);
	}
	/* Until this is written, the journal's stamps may be all that shows the layout. */
	if (r->new_superblock)
		write_superblock(luks, r->size);
	if (r->new_journal)
		write_empty_journal(luks, &r->note);
	if (r->new_record)
		header_record_or_die(luks, r->size,
				     luks->header.unfinished ? luks->vol.record.filled : 0);
	if (r->note.loss)
		warnx("data may be missing from %s: run fsck on it", luks->dev.path);
	if (r->new_journal)
		write_note(luks, &r->note);
	/* Only the exit status tells of a loss from here on, so leave no time for a kill. */
	if (!r->note.loss)
		device_sync(&luks->dev);
}

enum status action_repair(const struct options *opt)
{
	const char *undo_file = opt->undo_file ?:
				text("gemcrypt-repair-%jd-%d.undo", (intmax_t)time(NULL), getpid());
	struct repair r = {};
	bool writes_to_device;

	device_claim(&r.luks.dev, opt->device, true);
	luks_load_even_half_done(&r.luks, opt->header ?: opt->device);
	key_unlock(&r.luks, opt);
	volume_load_journal(&r.luks.vol);
	luks_require_key_to_fit(&r.luks, r.luks.vol.record.size);
	examine_journal(&r);
	examine_size(&r, opt);

	writes_to_device = r.new_journal || r.new_superblock;
	if (writes_to_device || r.new_record) {
		describe(&r);
		if (writes_to_device)
			printf("What it overwrites on the device is first saved in %s.\n",
			       undo_file);
		require_report();
		if (!opt->batch_mode)
			confirm();
		if (writes_to_device)
			undo_save(&r.luks, undo_file, r.note.id);
		mend(&r);
	} else {
		printf("The superblock, the journal and the size of %s are in order.\n",
		       opt->device);
	}
	luks_forget_key(&r.luks);
	luks_require_finished(&r.luks, STATUS_DAMAGED);
	return r.note.loss ? STATUS_DAMAGED : STATUS_OK;
}
