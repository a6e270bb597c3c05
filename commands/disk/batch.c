// SPDX-License-Identifier: GPL-2.0-only

#include "disk/batch.h"
#include "disk/reader.h"
#include "disk/writer.h"
#include "util/io.h"

/* free() releases it. */
struct batch *batch_new(const struct luks *luks)
{
	struct batch *batch = aligned_new(sizeof(*batch));

	batch->luks = luks;
	return batch;
}

/* Set @batch to as many sectors from @from on as it can take, and return where they end. */
uint64_t batch_place(struct batch *batch, uint64_t from, uint64_t to)
{
	const struct luks *luks = batch->luks;
	size_t sector_size = luks->seg->sector_size;

	batch->block = from / sector_size;
	batch->count = min_u64(min_u64(to - from, BATCH_SIZE) / sector_size,
			       integrity_run_left(luks->vol.integrity, batch->block));
	memset(batch->keep, 0, batch->count);
	return from + batch->count * sector_size;
}

/* Give its sectors zeros. This has the form that a thread needs. */
void batch_seal_zeros(void *argument)
{
	struct batch *batch = argument;
	const struct segment *seg = batch->luks->seg;

	segment_seal(seg, batch->data, batch->records, NULL, batch->block * seg->sector_size,
		     batch->count);
}

/*
 * Mark the sectors that pass their tags, since they may be somebody's data. So may one that
 * cannot be read: return a message for that, or else NULL. Most are ruled out by their
 * records alone, which are far quicker to read.
 */
const char *batch_find_kept(struct batch *batch)
{
	const struct luks *luks = batch->luks;
	const struct integrity *in = luks->vol.integrity;
	size_t sector_size = in->layout.block_size, record_size = in->layout.record_size;
	uint64_t end = (batch->block + batch->count) * sector_size;
	struct reader *reader = reader_new(&luks->vol);
	const char *problem = NULL;
	bool have_records = !read_at(in->fd, batch->old_records, batch->count * record_size,
				     integrity_record_at(in, batch->block));

	for (size_t i = 0; i < batch->count && !problem; i++) {
		const uint8_t *record = batch->old_records + i * record_size;
		uint64_t pos = (batch->block + i) * sector_size;
		struct extent extent;

		if (have_records && (cipher_rules_out(&luks->seg->cipher, record) ||
				     (!i && segment_is_end_mark(luks->seg, record, pos))))
			continue;
		extent = reader_read(reader, pos, end);
		if (extent.verdict == SECTOR_UNREADABLE)
			problem = text("the sector at byte %" PRIu64 " cannot be read (%s)", pos,
				       strerror(extent.error));
		memset(batch->keep + i, extent.verdict == SECTOR_PASSES, extent.size / sector_size);
		i += extent.size / sector_size - 1;
	}
	free(reader);
	return problem;
}

/* Write one part of the sectors in [@first, @end) that are not kept. Return 0 or an errno. */
int batch_write(const struct batch *batch, enum part part, size_t first, size_t end)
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

int batch_write_all(const struct batch *batch)
{
	return batch_write(batch, DATA, 0, batch->count) ?:
	       batch_write(batch, RECORDS, 0, batch->count);
}

/*
 * Write the records of the first batch past a volume's end, and mark @size as the new end. The
 * last write replaces the old end mark, and by that the volume has grown. Return 0 or an errno.
 */
int batch_commit_growth(const struct batch *batch, uint64_t size)
{
	return batch_write(batch, RECORDS, 1, batch->count) ?: write_end_mark(batch->luks, size) ?:
	       batch_write(batch, RECORDS, 0, 1) ?: write_sync(batch->luks);
}
