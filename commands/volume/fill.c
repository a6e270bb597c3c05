// SPDX-License-Identifier: GPL-2.0-only
/*
 * Giving new sectors their first content, zeros, since a sector with no tag cannot be read.
 * They are sealed here and written straight to the disk. So the kernel takes no part, and
 * a write that fails harms no volume that is open.
 */

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "volume.h"

/*
 * A batch of this size has at least 64 KiB of records, the most that the kernel caches as one
 * block: see fill_beyond(). fill() takes smaller ones, which stay in the CPU's cache.
 */
#define BATCH_SIZE	(8 << 20)
#define BATCH_SECTORS	(BATCH_SIZE / SECTOR_SIZE)
/* How far the fill has got goes into the header this often, and when it stops. */
#define MOST_UNSAVED	(1 << 30)
#define SAMPLES		16

/* Sectors that lie side by side on the disk */
struct batch {
	ALIGNED uint8_t data[BATCH_SIZE + MAX_SECTOR_SIZE];
	uint8_t records[BATCH_SECTORS * MAX_RECORD_SIZE];
	bool keep[BATCH_SECTORS];	/* what is on the disk passes its tag */
	const struct luks *luks;
	uint64_t block;
	size_t count;
};

/* One is written while the other is sealed. */
static struct batch batches[2];
static ALIGNED uint8_t old_records[BATCH_SECTORS * MAX_RECORD_SIZE];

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

static int sync_device(const struct luks *luks)
{
	return fsync(luks->dev.fd) ? errno : 0;
}

/* Set @batch to as many sectors from @from on as it can take, and return where they end. */
static uint64_t batch_place(struct batch *batch, const struct luks *luks, uint64_t from,
			    uint64_t to)
{
	size_t sector_size = luks->seg->sector_size;

	batch->luks = luks;
	batch->block = from / sector_size;
	batch->count = min_u64(min_u64(to - from, BATCH_SIZE) / sector_size,
			       integrity_run_left(luks->vol.integrity, batch->block));
	memset(batch->keep, 0, batch->count);
	return from + batch->count * sector_size;
}

static void *batch_seal(void *argument)
{
	struct batch *batch = argument;
	const struct segment *seg = batch->luks->seg;

	segment_seal_zeros(seg, batch->data, batch->records, batch->block * seg->sector_size,
			   batch->count);
	return NULL;
}

/*
 * Mark the sectors that pass their tags, since they may be somebody's data. So may one that
 * cannot be read: return a message for that, or else NULL. Most are ruled out by their
 * records alone, which are far quicker to read.
 */
static const char *batch_find_kept(struct batch *batch)
{
	const struct luks *luks = batch->luks;
	const struct integrity *in = luks->vol.integrity;
	size_t sector_size = in->layout.block_size, record_size = in->layout.record_size;
	uint64_t end = (batch->block + batch->count) * sector_size;
	bool have_records = !read_at(in->fd, old_records, batch->count * record_size,
				     integrity_record_at(in, batch->block));

	for (size_t i = 0; i < batch->count; i++) {
		const uint8_t *record = old_records + i * record_size;
		uint64_t pos = (batch->block + i) * sector_size;
		struct extent extent;

		if (have_records && (cipher_rules_out(&luks->seg->cipher, record) ||
				     (!i && segment_is_end_mark(luks->seg, record, pos))))
			continue;
		extent = volume_read(&luks->vol, pos, end);
		if (extent.verdict == SECTOR_UNREADABLE)
			return text("the sector at byte %" PRIu64 " cannot be read (%s)", pos,
				    strerror(extent.error));
		memset(batch->keep + i, extent.verdict == SECTOR_PASSES, extent.size / sector_size);
		i += extent.size / sector_size - 1;
	}
	return NULL;
}

enum part { DATA, RECORDS };

/* Write one part of the sectors in [@first, @end) that are not kept. Return 0 or an errno. */
static int batch_write(const struct batch *batch, enum part part, size_t first, size_t end)
{
	const struct integrity *in = batch->luks->vol.integrity;
	size_t size = part == DATA ? in->layout.block_size : in->layout.record_size;
	const uint8_t *bytes = part == DATA ? batch->data : batch->records;
	uint64_t at = (part == DATA ? integrity_data_at : integrity_record_at)(in, batch->block);
	int error = 0;

	for (size_t last; first < end && !error; first = last) {
		for (last = first; last < end && batch->keep[last] == batch->keep[first];)
			last++;
		if (!batch->keep[first])
			error = write_at(in->fd, bytes + first * size, (last - first) * size,
					 at + first * size);
	}
	return error;
}

static int batch_write_all(const struct batch *batch)
{
	return batch_write(batch, DATA, 0, batch->count) ?:
	       batch_write(batch, RECORDS, 0, batch->count);
}

/* Believe the record only if the sectors are still there: the device may have been replaced. */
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
	struct batch *batch = &batches[0], *next = &batches[1];
	size_t sector_size = luks->seg->sector_size;
	uint64_t start, saved;

	volume_forget();
	start = find_start(luks, from, to);
	saved = start;

	signals_hold();
	progress_start(to - start);
	batch_place(batch, luks, start, min_u64(start + STRIDE, to));
	batch_seal(batch);
	while (batch->count) {
		uint64_t done = batch->block * sector_size, end = done + batch->count * sector_size;
		struct batch *spare = batch;
		const char *problem = NULL;
		pthread_t sealer;

		batch_place(next, luks, end, min_u64(end + STRIDE, to));
		errno = pthread_create(&sealer, NULL, batch_seal, next);
		if (errno)
			die_errno("cannot start a thread");
		/* In a format that has only just begun, no sector can pass. */
		if (opt->name || opt->resume)
			problem = batch_find_kept(batch);
		problem = problem ?: write_problem(batch_write_all(batch));
		pthread_join(sealer, NULL);

		if (!problem) {
			done = end;
			progress_update(done - start);
		}
		if (!problem && signals_are_waiting())
			problem = "interrupted";
		if (done > saved && (problem || (done < to && done - saved >= MOST_UNSAVED))) {
			check(opt, write_problem(sync_device(luks)));
			header_record_or_die(luks, luks->vol.record.size, done);
			saved = done;
		}
		check(opt, problem);
		batch = next;
		next = spare;
	}
	check(opt, write_problem(sync_device(luks)));
	progress_break();
	signals_release();
}

/* Return 0 or an errno. */
int fill_first_sector(const struct luks *luks)
{
	batch_place(batches, luks, 0, luks->seg->sector_size);
	batch_seal(batches);
	return batch_write_all(batches) ?: sync_device(luks);
}

/* Mark @size as the volume's end, and sync. Return 0 or an errno. */
int fill_mark_end(const struct luks *luks, uint64_t size)
{
	const struct integrity *in = luks->vol.integrity;
	uint64_t block = size / luks->seg->sector_size;
	uint8_t mark[MAX_RECORD_SIZE];
	int error = 0;

	segment_make_end_mark(luks->seg, mark, size);
	if (integrity_has_record(in, block))
		error = write_at(in->fd, mark, in->layout.record_size,
				 integrity_record_at(in, block));
	return error ?: sync_device(luks);
}

/*
 * Fill the part that an open volume is to grow by, except for the records of its first batch.
 * The kernel caches records in blocks, and writes a block back whole. So it would undo any
 * that share a block with the volume's own. fill_commit() writes them.
 */
void fill_beyond(struct luks *luks, const struct options *opt, uint64_t from, uint64_t to)
{
	fill(luks, opt, batch_place(batches, luks, from, to), to);
	batch_place(batches, luks, from, to);
	batch_seal(batches);
	check(opt, batch_find_kept(batches));
	check(opt, write_problem(batch_write(batches, DATA, 0, batches->count)));
	check(opt, write_problem(sync_device(luks)));
}

/*
 * Call this while dm-integrity is suspended. The last write replaces the old end mark,
 * and by that the volume has grown. Return 0 or an errno.
 */
int fill_commit(const struct luks *luks, uint64_t size)
{
	return batch_write(batches, RECORDS, 1, batches->count) ?: fill_mark_end(luks, size) ?:
	       batch_write(batches, RECORDS, 0, 1) ?: sync_device(luks);
}

/* Destroy the records that an earlier volume with the same key may have left, and sync. */
void fill_wipe_records(const struct luks *luks)
{
	const struct integrity *in = luks->vol.integrity;
	uint64_t blocks = in->blocks_that_fit + integrity_has_record(in, in->blocks_that_fit);

	progress_start_if_slow(blocks * in->layout.record_size);
	for (uint64_t block = 0, count; block < blocks; block += count) {
		uint64_t at = integrity_record_at(in, block);
		size_t size;

		count = min_u64(min_u64(blocks - block, BATCH_SECTORS),
				integrity_run_left(in, block));
		size = count * in->layout.record_size;
		/* Leave a sparse file sparse. */
		if (read_at(in->fd, old_records, size, at) || !is_zero(old_records, size))
			device_write(&luks->dev, memset(old_records, 0, size), size, at);
		progress_update((block + count) * in->layout.record_size);
		if (signals_are_waiting()) {
			progress_break();
			die("interrupted: %s has no header yet; format it again", luks->dev.path);
		}
	}
	progress_break();
	device_sync(&luks->dev);
}
