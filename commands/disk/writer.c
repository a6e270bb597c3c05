// SPDX-License-Identifier: GPL-2.0-only

#include <unistd.h>

#include "disk/rekey.h"
#include "disk/writer.h"
#include "util/io.h"
#include "util/progress.h"
#include "util/signals.h"

#define WIPE_BLOCKS	16384	/* whose records are wiped at once */

/* Return 0 or an errno. */
int write_sync(const struct luks *luks)
{
	return fsync(luks->dev.fd) ? errno : 0;
}

/*
 * Overwrite the journal's first sector, which cannot tear. A disk that has lost a larger
 * physical sector takes only a write of all of it, and so gets the whole list. The rest of
 * that is then zeros, so that it counts as damage if the note itself does not arrive.
 */
void write_note(const struct luks *luks, const struct note *note)
{
	const struct integrity *in = luks->vol.integrity;
	uint8_t *bytes = aligned_new(in->section_size);

	journal_make_empty(in, 0, bytes);
	journal_put_note(bytes, note);
	if (write_at(in->fd, bytes, SECTOR_SIZE, in->journal_offset)) {
		if (note->under_way)
			memset(bytes + SECTOR_SIZE, 0, LIST_SIZE - SECTOR_SIZE);
		device_write(&luks->dev, bytes, LIST_SIZE, in->journal_offset);
	}
	free(bytes);
}

enum filling { ZEROS, NO_ENTRIES };

static void write_sections(const struct luks *luks, enum filling filling, const struct note *note)
{
	const struct integrity *in = luks->vol.integrity;
	uint8_t *bytes = aligned_new(in->section_size);

	for (uint32_t section = 0; section < in->layout.sections; section++) {
		if (filling == ZEROS)
			memset(bytes, 0, in->section_size);
		else
			journal_make_empty(in, section, bytes);
		if (note && !section)
			journal_put_note(bytes, note);
		device_write(&luks->dev, bytes, in->section_size,
			     in->journal_offset + (uint64_t)section * in->section_size);
	}
	free(bytes);
	device_sync(&luks->dev);
}

/* Write a new volume's journal, and sync. */
void write_journal(const struct luks *luks)
{
	write_sections(luks, NO_ENTRIES, NULL);
}

/* Make the journal's entries void with one write of @note, which is then under way. */
void write_void_journal(const struct luks *luks, struct note *note)
{
	note->under_way = true;
	write_note(luks, note);
	device_sync(&luks->dev);
}

/*
 * Empty a void journal. On the disk, its @note stays under way until it is written again.
 *
 * The disk may yet lose the note. A half-emptied journal would then look sound, and its older
 * entries would be replayed over newer data. So it is first filled with zeros, which are damage.
 */
void write_empty_journal(const struct luks *luks, struct note *note)
{
	write_sections(luks, ZEROS, note);
	write_sections(luks, NO_ENTRIES, note);
	note->under_way = false;
}

void write_superblock(const struct luks *luks, uint64_t size)
{
	uint8_t super[SUPERBLOCK_SIZE];

	integrity_make_superblock(luks->vol.integrity, size, super);
	if (luks->seg->cipher.old_key)
		rekey_put_sign(super, rekey_progress(luks->vol.replay));
	device_write(&luks->dev, super, sizeof(super), luks->seg->offset);
	device_sync(&luks->dev);
}

/* Do the kernel's replay, for a volume of @size bytes, and sync. */
void write_from_journal(const struct luks *luks, uint64_t size)
{
	const struct integrity *in = luks->vol.integrity;
	struct replay *replay = luks->vol.replay;
	const struct device *dev = &luks->dev;
	struct entry entry;

	progress_start_if_slow(replay->count * in->layout.block_size);
	for (size_t i = 0; i < replay->count; i++) {
		const struct fate *fate = &replay->fates[i];

		if (!fate->from_journal)
			continue;
		if (replay_read(replay, fate, entry.data, entry.record))
			die("cannot read the journal of %s a second time", dev->path);
		errno = write_at(dev->fd, entry.data, in->layout.block_size,
				 integrity_data_at(in, fate->block)) ?:
			write_at(dev->fd, entry.record, in->layout.record_size,
				 integrity_record_at(in, fate->block));
		/* A block past the end holds nobody's data, and must not keep the volume shut. */
		if (errno && fate->block * in->layout.block_size < size)
			die_errno("cannot write to %s", dev->path);
		progress_update((i + 1) * in->layout.block_size);
	}
	progress_break();
	device_sync(dev);
}

/* Mark @size as the volume's end, and sync. Return 0 or an errno. */
int write_end_mark(const struct luks *luks, uint64_t size)
{
	const struct integrity *in = luks->vol.integrity;
	uint64_t block = size / luks->seg->sector_size;
	uint8_t mark[MAX_RECORD_SIZE];
	int error = 0;

	segment_make_end_mark(luks->seg, mark, size);
	if (integrity_has_record(in, block))
		error = write_at(in->fd, mark, in->layout.record_size,
				 integrity_record_at(in, block));
	return error ?: write_sync(luks);
}

/*
 * Destroy the records from @block to @end, or to the device's end, and sync. Without its record,
 * no key opens a sector. Return 0 or an errno, which is EINTR if a signal is waiting.
 */
int write_blank_records(const struct luks *luks, uint64_t block, uint64_t end)
{
	const struct integrity *in = luks->vol.integrity;
	size_t record_size = in->layout.record_size;
	uint8_t *records = aligned_new(WIPE_BLOCKS * record_size);
	int error = 0;

	end = min_u64(end, in->blocks_that_fit + integrity_has_record(in, in->blocks_that_fit));
	progress_start_if_slow(end * record_size);
	for (size_t count; block < end && !error; block += count) {
		uint64_t at = integrity_record_at(in, block);
		size_t size;

		count = min_u64(min_u64(end - block, WIPE_BLOCKS), integrity_run_left(in, block));
		size = count * record_size;
		/* Leave a sparse file sparse. */
		if (read_at(in->fd, records, size, at) || !is_zero(records, size))
			error = write_at(in->fd, memset(records, 0, size), size, at);
		if (signals_are_waiting())
			error = EINTR;
		progress_update((block + count) * record_size);
	}
	progress_break();
	free(records);
	return error ?: write_sync(luks);
}
