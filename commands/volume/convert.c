// SPDX-License-Identifier: GPL-2.0-only

#include <stdio.h>

#include "disk/reader.h"
#include "disk/writer.h"
#include "util/io.h"
#include "util/progress.h"
#include "util/signals.h"
#include "volume/convert.h"
#include "volume/worker.h"

/* More than this, or half of the volume, is no bad sector but a disk that has stopped reading. */
#define MOST_UNREADABLE	(64 << 20)

/* A trip over a part of the volume. One thread reads and seals, while the other writes. */
struct trip {
	struct conversion *c;
	struct reader *reader;
	struct batch *batch;
	int error;		/* that no sector is to blame for */
};

/* Seal the batch's sectors that pass under the old key anew, and keep all others as they are. */
static void reseal(void *argument)
{
	struct trip *trip = argument;
	struct batch *batch = trip->batch;
	const struct segment *seg = batch->luks->seg;
	size_t size = seg->sector_size, record_size = cipher_record_size(&seg->cipher);
	uint64_t start = batch->block * size, end = start + batch->count * size;
	struct extent extent;

	for (uint64_t pos = start; pos < end; pos += extent.size) {
		size_t i = (pos - start) / size;

		extent = reader_read(trip->reader, pos, end);
		memset(batch->keep + i, !extent.under_old_key, extent.size / size);
		if (extent.under_old_key)
			segment_seal(seg, batch->data + i * size, batch->records + i * record_size,
				     extent.data, pos, extent.size / size);
		if (extent.verdict != SECTOR_PASSES)
			damage_add(&trip->c->damage, pos, pos + extent.size, extent.verdict);
		if (extent.verdict == SECTOR_UNREADABLE && !is_bad_sector(extent.error))
			trip->error = extent.error;
	}
}

_Noreturn void conversion_stop(const struct conversion *c, const char *why)
{
	progress_break();
	write_sync(c->luks);
	warnx("%s", why);
	errx(STATUS_FAILED,
	     "the reencryption of %s is unfinished: run this again to go on. gemcrypt-rescue can read it meanwhile",
	     c->luks->dev.path);
}

static void check(const struct trip *trip, int write_error)
{
	const struct conversion *c = trip->c;

	if (write_error)
		conversion_stop(c, text("a write failed (%s)", strerror(write_error)));
	if (trip->error)
		conversion_stop(c, text("a read failed (%s)", strerror(trip->error)));
	if (c->damage.bytes[SECTOR_UNREADABLE] > min_u64(MOST_UNREADABLE, c->size / 2))
		conversion_stop(c, "so much cannot be read that the disk seems to be failing");
	if (signals_are_waiting())
		conversion_stop(c, "interrupted");
}

static void convert_range(struct conversion *c, struct batch *batches[2], uint64_t pos,
			  uint64_t end, bool show)
{
	struct trip trip = { c, reader_new(&c->luks->vol), .batch = batches[0] };
	uint64_t stride = log_batch_size(&c->log);

	pos = batch_place(trip.batch, pos, min_u64(pos + stride, end));
	reseal(&trip);
	check(&trip, 0);
	for (int turn = 1; trip.batch->count; turn++) {
		const struct batch *ready = trip.batch;
		uint64_t done = pos;
		int error;

		trip.batch = batches[turn % 2];
		pos = batch_place(trip.batch, pos, min_u64(pos + stride, end));
		worker_start(reseal, &trip);
		error = log_write(&c->log, ready);
		worker_wait();
		if (show)
			progress_update(done);
		check(&trip, error);
	}
	free(trip.reader);
}

/*
 * Put every sector that can be read under the new key. The journal must be empty. What fails is
 * about to be lost for good, so it gets a second try at the end. Then it is listed.
 */
void conversion_run(struct conversion *c)
{
	struct batch *batches[2] = { batch_new(c->luks), batch_new(c->luks) };
	struct damage first;

	log_start(&c->log, c->luks);
	progress_start(c->size);
	convert_range(c, batches, 0, c->size, true);
	progress_break();

	first = c->damage;
	c->damage = (struct damage){};
	for (struct range *range = first.ranges; range < damage_end(&first); range++)
		convert_range(c, batches, range->start, range->end, false);
	free(first.ranges);
	free(batches[0]);
	free(batches[1]);
	free(c->log.bytes);
	device_sync(&c->luks->dev);

	for (struct range *range = c->damage.ranges; range < damage_end(&c->damage); range++)
		range_print(range);
	if (fflush(stdout) || ferror(stdout))
		conversion_stop(c, "cannot write the list of the sectors that fail");
}

/*
 * The old key would still decrypt most of a sector that only fails its tag, and all of one that
 * the disk returns some day. Without its nonce, it decrypts neither.
 */
void conversion_blank_damage(const struct conversion *c)
{
	size_t size = c->luks->seg->sector_size;

	for (struct range *each = c->damage.ranges; each < damage_end(&c->damage); each++) {
		int error = write_blank_records(c->luks, each->start / size, each->end / size);

		if (error == EINTR)
			conversion_stop(c, "interrupted");
		if (error)
			warnx("cannot erase the nonces from byte %" PRIu64 " on: %s", each->start,
			      strerror(error));
	}
}
