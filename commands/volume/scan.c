// SPDX-License-Identifier: GPL-2.0-only

#include <stdio.h>
#include <unistd.h>

#include "dm/mapping.h"
#include "util/io.h"
#include "util/progress.h"
#include "util/signals.h"
#include "volume/scan.h"

#define SAVE_SECONDS	10	/* between saves of the history, after one in the first second */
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

/* Print the ranges that can grow no more. */
static void print_new_ranges(struct scan *s, bool all)
{
	const struct damage *damage = &s->history.so_far;

	for (; !s->quiet && s->printed < damage->count; s->printed++) {
		if (!all && damage->ranges[s->printed].end == s->history.reached)
			break;
		progress_break();
		range_print(&damage->ranges[s->printed]);
		fflush(stdout);
	}
}

static void note(struct scan *s, enum verdict found, size_t size)
{
	uint64_t start = s->history.reached;

	s->history.reached += size;
	if (found == SECTOR_PASSES)
		s->good_end = s->history.reached;
	else
		damage_add(&s->history.so_far, start, s->history.reached, found);
	print_new_ranges(s, false);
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

/* Wait until @bytes are no more than the limit allows since @started, or for a signal. */
static void keep_to_limit(const struct scan *s, double started, uint64_t bytes)
{
	while (s->limit && (clock_seconds() - started) * s->limit < bytes && !signals_are_waiting())
		usleep(10000);
}

/* Go on from where the history has reached, and keep that up to date. Exit at a signal. */
void scan_all(struct scan *s)
{
	uint64_t stride = s->limit ? min_u64(round_up(s->limit / 8 + 1, s->sector_size), STRIDE) :
				     STRIDE;
	double started = clock_seconds(), saved = started - SAVE_SECONDS + 1;
	struct history *history = &s->history;
	uint64_t first = history->reached;

	signals_hold();
	progress_start(s->size - first);
	while (history->reached < s->size && !signals_are_waiting()) {
		scan_part(s, history->reached, min_u64(s->size - history->reached, stride));
		progress_update(history->reached - first);
		if (clock_seconds() - saved > SAVE_SECONDS) {
			history_save(history);
			saved = clock_seconds();
		}
		keep_to_limit(s, started, history->reached - first);
	}
	print_new_ranges(s, true);
	progress_break();
	if (history->reached < s->size) {
		history_save(history);
		die("stopped at byte %" PRIu64 ": gemcrypt-volume scrub --resume goes on",
		    history->reached);
	}
}
