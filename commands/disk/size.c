// SPDX-License-Identifier: GPL-2.0-only

#include "disk/reader.h"
#include "disk/size.h"
#include "util/io.h"
#include "util/progress.h"

#define SAMPLES		32
#define WINDOW		(256 << 10)	/* the size of a sample */
#define LONGEST_HOLE	256		/* the damaged sectors that a search looks across */

uint64_t size_stated(const struct volume *vol)
{
	return vol->record.size ?: vol->integrity->stated_size;
}

static enum verdict check_mark(const struct volume *vol, uint64_t size)
{
	const struct integrity *in = vol->integrity;
	uint64_t block = size / in->layout.block_size;
	uint8_t record[MAX_RECORD_SIZE];

	if (!size || size > in->capacity || !integrity_has_record(in, block))
		return SECTOR_FAILS;
	if (read_at(in->fd, record, in->layout.record_size, integrity_record_at(in, block)))
		return SECTOR_UNREADABLE;
	return segment_is_end_mark(&vol->segments[0], record, size) ? SECTOR_PASSES : SECTOR_FAILS;
}

/* False does not mean that there is none: it may be unreadable. */
bool size_is_marked(const struct volume *vol, uint64_t size)
{
	return check_mark(vol, size) == SECTOR_PASSES;
}

/* Whether a search that ended at @end with no mark may have missed one, for a read error */
static bool may_hide_mark(const struct volume *vol, uint64_t end)
{
	for (uint64_t ahead = 0; ahead <= LONGEST_HOLE; ahead++)
		if (check_mark(vol, end + ahead * vol->segments[0].sector_size) != SECTOR_FAILS)
			return true;
	return false;
}

/* The best verdict on a few sectors from @pos on, so that a little damage does not mislead */
static enum verdict check_ahead(const struct volume *vol, uint64_t pos)
{
	uint64_t sector = vol->segments[0].sector_size;
	enum verdict best = SECTOR_UNREADABLE;

	for (uint64_t ahead = 0; ahead <= LONGEST_HOLE && best != SECTOR_PASSES &&
	     pos + ahead * sector < vol->integrity->capacity; ahead = 4 * ahead ?: 1)
		best = verdict_best(best, volume_check(vol, pos + ahead * sector));
	return best;
}

/* Try sectors near @from and far from it. Return the end of the last that passes, or @from. */
static uint64_t probe(const struct volume *vol, uint64_t from)
{
	uint64_t sector = vol->segments[0].sector_size;
	uint64_t sectors = (vol->integrity->capacity - from) / sector, found = 0;

	for (uint64_t n = 0; n < sectors; n = 2 * n ?: 1)
		if (volume_check(vol, from + n * sector) == SECTOR_PASSES)
			found = n + 1;
	for (int i = SAMPLES; i && sectors * i / SAMPLES > found; i--)
		if (volume_check(vol, from + (sectors * i / SAMPLES - 1) * sector) == SECTOR_PASSES)
			found = sectors * i / SAMPLES;
	return from + found * sector;
}

/* Find where the sectors from @from on start to fail. */
static uint64_t bisect(const struct volume *vol, uint64_t from)
{
	uint64_t sector = vol->segments[0].sector_size, end = vol->integrity->capacity;

	while (from < end) {
		uint64_t middle = from + (end - from) / sector / 2 * sector;

		if (check_ahead(vol, middle) == SECTOR_FAILS)
			end = middle;
		else
			from = middle + sector;
	}
	return end;
}

/* How far the device was written, from @from on: to a mark, or else as far as sectors pass */
uint64_t size_written(const struct volume *vol, uint64_t from)
{
	uint64_t sector = vol->segments[0].sector_size;

	for (;;) {
		uint64_t further;

		for (uint64_t ahead = 0; ahead <= LONGEST_HOLE; ahead++)
			if (size_is_marked(vol, from + ahead * sector))
				return from + ahead * sector;
		further = probe(vol, from);
		if (further == from)
			return from;
		from = bisect(vol, further);
	}
}

/*
 * format and resize write zeros. Anything else that passes its tag is somebody's data.
 * Return SECTOR_PASSES if there is some, or else SECTOR_UNREADABLE if there may be.
 */
static enum verdict check_for_data(const struct volume *vol, uint64_t start, uint64_t end)
{
	struct reader *reader = reader_new(vol);
	enum verdict found = SECTOR_FAILS;
	struct extent extent;

	progress_start_if_slow(end - start);
	for (uint64_t pos = start; pos < end && found != SECTOR_PASSES; pos += extent.size) {
		extent = reader_read(reader, pos, end);
		if (extent.verdict == SECTOR_UNREADABLE ||
		    (extent.verdict == SECTOR_PASSES && !is_zero(extent.data, extent.size)))
			found = extent.verdict;
		progress_update(pos + extent.size - start);
	}
	progress_break();
	free(reader);
	return found;
}

static bool holds_data(const struct volume *vol, uint64_t start, uint64_t end)
{
	return check_for_data(vol, start, end) == SECTOR_PASSES;
}

static bool samples_hold_data(const struct volume *vol, uint64_t pos, uint64_t end)
{
	uint64_t stride = round_up((end - pos) / SAMPLES + 1, WINDOW);

	if (holds_data(vol, end - min_u64(end - pos, WINDOW), end))
		return true;
	for (; pos < end; pos += stride)
		if (holds_data(vol, pos, min_u64(pos + WINDOW, end)))
			return true;
	return false;
}

/*
 * Sectors pass up to @end, but the first past @stated fails. A resize writes that one last of
 * all, so it may have been cut short. Or it finished, after this header was written, and the
 * sector was damaged later. Return SECTOR_PASSES if it finished, SECTOR_FAILS if it did not,
 * and SECTOR_UNREADABLE if only a sector that cannot be read could show that it did.
 */
static enum verdict check_resize(const struct volume *vol, uint64_t stated, uint64_t end)
{
	uint64_t filled = vol->record.filled;

	if (filled >= end)
		return SECTOR_FAILS;
	if (size_is_marked(vol, end))
		return SECTOR_PASSES;
	if (filled > stated)
		return SECTOR_FAILS;
	return end < vol->integrity->capacity ? check_for_data(vol, stated, end) : SECTOR_PASSES;
}

/* The size of a volume whose last sector that passes is just before @end */
static struct size size_ending_at(const struct volume *vol, uint64_t end)
{
	if (end == vol->integrity->capacity || size_is_marked(vol, end))
		return (struct size){ end, SIZE_KNOWN };
	if (volume_check(vol, end) == SECTOR_UNREADABLE || may_hide_mark(vol, end))
		return (struct size){ end, SIZE_UNREADABLE };
	return (struct size){ end, SIZE_GUESSED };
}

static struct size size_by_tags(const struct volume *vol, uint64_t stated)
{
	uint64_t capacity = vol->integrity->capacity, filled = vol->record.filled, end;
	enum certainty certainty = SIZE_KNOWN;

	if (!stated)
		return size_ending_at(vol, size_written(vol, 0));
	if (size_is_marked(vol, stated))
		return (struct size){ stated, SIZE_KNOWN };

	if (stated < capacity) {
		enum verdict first = volume_check(vol, stated);

		end = size_written(vol, stated);
		if (first == SECTOR_UNREADABLE &&
		    (end > stated || check_ahead(vol, stated) == SECTOR_UNREADABLE))
			return (struct size){ end, SIZE_UNREADABLE };
		if (first == SECTOR_UNREADABLE)
			return (struct size){ stated, SIZE_UNCONFIRMED };
		if (end > stated) {
			enum verdict grown = first == SECTOR_PASSES ? first :
					     check_resize(vol, stated, end);

			if (grown == SECTOR_PASSES)
				return size_ending_at(vol, end);
			if (grown == SECTOR_UNREADABLE)
				certainty = SIZE_UNCONFIRMED;
		}
		/* A mark would show that a resize did finish. */
		if (filled < end && may_hide_mark(vol, end)) {
			if (end > stated && filled <= stated)
				return (struct size){ end, SIZE_UNREADABLE };
			certainty = SIZE_UNCONFIRMED;
		}
	}

	/* This may be a copy from before the resize that the header has recorded. */
	if (vol->record.size &&
	    (stated > capacity || volume_check(vol, stated - 1) != SECTOR_PASSES)) {
		end = size_written(vol, 0);
		if (end < stated && size_is_marked(vol, end))
			return (struct size){ end, SIZE_KNOWN };
	}
	return (struct size){ stated, certainty };
}

/*
 * cryptsetup maps what the superblock says, whatever the record does, and a file system
 * may have put data anywhere in that. @thorough reads all of it rather than samples.
 */
struct size size_find(const struct volume *vol, bool thorough)
{
	const struct cipher *cipher = &vol->segments[0].cipher;
	uint64_t stated = size_stated(vol), capacity = vol->integrity->capacity;
	uint64_t mapped = min_u64(vol->integrity->stated_size ?: capacity, capacity);
	struct size size;

	if (!cipher->tag_size || !capacity)
		return (struct size){ stated ?: capacity, SIZE_KNOWN };
	size = size_by_tags(vol, stated);
	if (size.bytes >= capacity)
		return size;

	thorough &= !vol->record.size || cipher_suits_cryptsetup(cipher);
	if (size.bytes < mapped &&
	    (thorough ? holds_data : samples_hold_data)(vol, size.bytes, mapped))
		size = (struct size){ mapped, SIZE_KNOWN };
	if (samples_hold_data(vol, mapped > size.bytes ? mapped : size.bytes, capacity))
		size = (struct size){ capacity, SIZE_KNOWN };
	return size;
}
