// SPDX-License-Identifier: GPL-2.0-only

#include <stdio.h>

#include "dm/mapping.h"
#include "util/io.h"
#include "util/progress.h"
#include "volume/scan.h"

/* LVM's RAID has a small volume beside each leg, which starts with dm-raid's superblock. */
#define DM_RAID		"DmRd\1\0\0"

/* A disk that checks its own data reports a failure as dm-crypt does, so ask below that too. */
enum verdict scan_judge(const struct scan *s, uint64_t pos)
{
	enum verdict verdict = mapping_check(s->fd, s->sector_size, pos);

	if (verdict == SECTOR_FAILS &&
	    mapping_check(s->tags_fd, s->sector_size, pos) != SECTOR_PASSES)
		return SECTOR_UNREADABLE;
	return verdict;
}

void scan_add_bad(struct scan *s, uint64_t start, uint64_t end)
{
	if (!s->count || s->bad[s->count - 1].end != start) {
		s->bad = array_grow(s->bad, s->count, sizeof(*s->bad));
		s->bad[s->count++].start = start;
	}
	s->bad[s->count - 1].end = end;
}

void print_damage(uint64_t start, uint64_t end, enum verdict verdict)
{
	printf("bytes %" PRIu64 " to %" PRIu64 ": %s\n", start, end - 1,
	       verdict == SECTOR_FAILS ? "bad tag" : "disk error");
}

static void end_range(struct scan *s)
{
	struct range range = s->current;

	s->current.start = range.end;
	s->bytes[s->verdict] += range.end - range.start;
	if (range.start == range.end)
		return;
	if (s->verdict == SECTOR_PASSES) {
		s->good_end = range.end;
		return;
	}
	progress_break();
	print_damage(range.start, range.end, s->verdict);
	fflush(stdout);
	if (s->verdict == SECTOR_FAILS && s->erasing)
		scan_add_bad(s, range.start, range.end);
}

static void note(struct scan *s, enum verdict found, size_t size)
{
	if (found != s->verdict)
		end_range(s);
	s->verdict = found;
	s->current.end += size;
}

/* Where a read fails, try it in sixteen parts, and so on down to single sectors. */
static void scan_part(struct scan *s, uint64_t pos, size_t size)
{
	size_t part = round_up(size / 16, s->sector_size);

	if (!read_at(s->fd, s->buffer, size, pos)) {
		note(s, SECTOR_PASSES, size);
		for (size_t at = 0; at < size; at += s->sector_size)
			s->has_dm_raid |= !memcmp(s->buffer + at, DM_RAID, sizeof(DM_RAID));
	} else if (size == s->sector_size) {
		note(s, scan_judge(s, pos), size);
	} else {
		for (size_t done = 0; done < size; done += part)
			scan_part(s, pos + done, min_u64(part, size - done));
	}
}

void scan_all(struct scan *s)
{
	progress_start(s->size);
	for (uint64_t pos = 0; pos < s->size; pos += STRIDE) {
		scan_part(s, pos, min_u64(s->size - pos, STRIDE));
		progress_update(s->current.end);
	}
	end_range(s);
	progress_break();
}
