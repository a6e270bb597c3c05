// SPDX-License-Identifier: GPL-2.0-only

#include "disk/reader.h"
#include "disk/writer.h"
#include "util/progress.h"
#include "util/signals.h"
#include "volume/fill.h"
#include "volume/header_edit.h"
#include "volume/worker.h"

/* How far the fill has got goes into the header this often, and when it stops. */
#define MOST_UNSAVED	(1 << 30)
#define STRIDE		(4 << 20)	/* a batch of this size stays in the CPU's cache */
#define SAMPLES		16

/* Give up, unless @problem is NULL. */
static void check(const struct options *opt, const char *problem)
{
	if (!problem)
		return;
	progress_break();
	if (opt->name)
		die("%s: %s keeps its old size; run gemcrypt-volume resize again to go on", problem,
		    opt->name);
	die("%s: %s is unfinished; gemcrypt-volume format --resume goes on from here", problem,
	    opt->device);
}

static const char *write_problem(int error)
{
	return error ? text("a write failed (%s)", strerror(error)) : NULL;
}

/*
 * The size record says how far an earlier run got. But a detached header can outlive its
 * device, so go on from there only if samples of those sectors really pass their tags.
 */
static uint64_t find_start(const struct luks *luks, uint64_t from, uint64_t to)
{
	uint64_t filled = min_u64(luks->vol.record.filled, to);

	if (filled <= from)
		return from;
	for (int i = 0; i <= SAMPLES; i++)
		if (volume_check(&luks->vol, filled - 1 - (filled - 1 - from) / SAMPLES * i) !=
		    SECTOR_PASSES)
			return from;
	warnx("going on from byte %" PRIu64, filled);
	return filled;
}

/* Fill a range, from wherever an earlier run had got to, and sync it. */
void fill(struct luks *luks, const struct options *opt, uint64_t from, uint64_t to)
{
	struct batch *batch = batch_new(luks), *next = batch_new(luks);
	size_t sector_size = luks->seg->sector_size;
	uint64_t start, saved;

	start = find_start(luks, from, to);
	saved = start;

	signals_hold();
	progress_start(to - start);
	batch_place(batch, start, min_u64(start + STRIDE, to));
	batch_seal_zeros(batch);
	while (batch->count) {
		uint64_t done = batch->block * sector_size, end = done + batch->count * sector_size;
		struct batch *spare = batch;
		const char *problem = NULL;

		/* One is written while the other is sealed. */
		batch_place(next, end, min_u64(end + STRIDE, to));
		worker_start(batch_seal_zeros, next);
		/* In a format that has only just begun, no sector can pass. */
		if (opt->name || opt->resume)
			problem = batch_find_kept(batch);
		problem = problem ?: write_problem(batch_write_all(batch));
		worker_wait();

		if (!problem) {
			done = end;
			progress_update(done - start);
		}
		if (!problem && signals_are_waiting())
			problem = "interrupted";
		if (done > saved && (problem || (done < to && done - saved >= MOST_UNSAVED))) {
			check(opt, write_problem(write_sync(luks)));
			header_record_or_die(luks, luks->vol.record.size, done);
			saved = done;
		}
		check(opt, problem);
		batch = next;
		next = spare;
	}
	check(opt, write_problem(write_sync(luks)));
	progress_break();
	signals_release();
	free(batch);
	free(next);
}

/* Return 0 or an errno. */
int fill_first_sector(const struct luks *luks)
{
	struct batch *batch = batch_new(luks);
	int error;

	batch_place(batch, 0, luks->seg->sector_size);
	batch_seal_zeros(batch);
	error = batch_write_all(batch) ?: write_sync(luks);
	free(batch);
	return error;
}

/*
 * Fill the part that an open volume is to grow by, except for the records of its first batch.
 * The kernel caches records in blocks, and writes a block back whole, so it would undo any
 * that share a block with the volume's own. Return that batch, for batch_commit_growth().
 */
struct batch *fill_beyond(struct luks *luks, const struct options *opt, uint64_t from, uint64_t to)
{
	struct batch *first = batch_new(luks);

	fill(luks, opt, batch_place(first, from, to), to);
	batch_seal_zeros(first);
	check(opt, batch_find_kept(first));
	check(opt, write_problem(batch_write(first, DATA, 0, first->count)));
	check(opt, write_problem(write_sync(luks)));
	return first;
}
