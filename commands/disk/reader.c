// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>

#include "disk/reader.h"
#include "util/io.h"
#include "util/progress.h"

#define CHUNK_SECTORS	(CHUNK_SIZE / SECTOR_SIZE)
#define KEY_SAMPLES	1024
#define WORTH_A_SAMPLE	(64 << 10)
#define PATIENCE	(16 << 20)	/* bytes that do not pass before the user is told */

/* Sectors that were read together. Positions are the plaintext's. */
struct chunk {
	uint8_t *data, *records;
	enum opening *openings;
	int error;		/* then it has one sector */
	uint64_t start, end;
	size_t sector_size;
	/* A long read of this range failed, so it is read a sector at a time. */
	uint64_t careful_start, careful_end;
};

struct reader {
	ALIGNED uint8_t data[CHUNK_SIZE];
	uint8_t records[CHUNK_SECTORS * MAX_RECORD_SIZE];
	enum opening openings[CHUNK_SECTORS];
	const struct volume *vol;
	struct chunk chunk;
};

static int read_blocks(const struct volume *vol, struct chunk *chunk, uint64_t block, size_t count)
{
	const struct layout *layout = &vol->integrity->layout;
	int in_place = integrity_read(vol->integrity, block, count, chunk->data, chunk->records);
	int error = 0;

	for (size_t i = 0; i < count && !error; i++) {
		const struct fate *fate = vol->replay ? replay_find(vol->replay, block + i) : NULL;

		/* An error in their places matters only to blocks that the journal lacks. */
		error = fate ? replay_read(vol->replay, fate, chunk->data + i * layout->block_size,
					   chunk->records + i * layout->record_size) : in_place;
	}
	return error;
}

static int read_stored(const struct volume *vol, struct chunk *chunk, const struct segment *seg,
		       uint64_t from, size_t sectors)
{
	if (vol->integrity)
		return read_blocks(vol, chunk, from / seg->sector_size, sectors);
	return read_at(vol->fd, chunk->data, sectors * seg->sector_size, seg->offset + from);
}

/* A file's page cache fails a page or more at once, so go around it where that is allowed. */
static int read_carefully(const struct volume *vol, struct chunk *chunk, const struct segment *seg,
			  uint64_t from)
{
	int flags = fcntl(vol->fd, F_GETFL), error;

	/* Tags and journal entries lie at offsets that direct I/O on a file does not take. */
	if (vol->integrity)
		return read_stored(vol, chunk, seg, from, 1);
	fcntl(vol->fd, F_SETFL, flags | O_DIRECT);
	error = read_stored(vol, chunk, seg, from, 1);
	fcntl(vol->fd, F_SETFL, flags);
	return error == EINVAL ? read_stored(vol, chunk, seg, from, 1) : error;
}

/* Fill the chunk from the sector that holds @pos on, and no further than @end needs. */
static void load_chunk(const struct volume *vol, struct chunk *chunk, uint64_t pos, uint64_t end)
{
	size_t record_size = vol->integrity ? vol->integrity->layout.record_size : 0, size, sectors;
	bool careful = pos >= chunk->careful_start && pos < chunk->careful_end;
	const struct segment *seg = vol->segments;
	uint64_t from = pos;	/* in the segment */

	while (from >= seg->size)
		from -= seg++->size;
	size = seg->sector_size;
	chunk->start = pos - from % size;
	from -= from % size;

	sectors = (min_u64(min_u64(CHUNK_SIZE, seg->size - from), end - chunk->start) +
		   size - 1) / size;
	if (vol->integrity)
		sectors = min_u64(sectors, integrity_run_left(vol->integrity, from / size));

	if (seg->kind == SEGMENT_TORN) {
		chunk->error = EIO;
	} else if (careful || read_stored(vol, chunk, seg, from, sectors)) {
		if (!careful) {
			chunk->careful_start = chunk->start;
			chunk->careful_end = chunk->start + sectors * size;
		}
		sectors = 1;
		chunk->error = read_carefully(vol, chunk, seg, from);
	} else {
		chunk->error = 0;
	}

	for (size_t i = 0; i < sectors; i++)
		if (chunk->error)
			chunk->openings[i] = NOT_OPENED;
		else if (seg->kind == SEGMENT_CLEAR)
			chunk->openings[i] = OPENED;
		else
			chunk->openings[i] = segment_decrypt(seg, chunk->data + i * size,
							     chunk->records + i * record_size,
							     from + i * size);
	chunk->sector_size = size;
	chunk->end = chunk->start + sectors * size;
}

static enum verdict verdict_of(const struct chunk *chunk, enum opening opening)
{
	return chunk->error ? SECTOR_UNREADABLE : opening ? SECTOR_PASSES : SECTOR_FAILS;
}

/* free() releases it. */
struct reader *reader_new(const struct volume *vol)
{
	struct reader *reader = aligned_new(sizeof(*reader));

	reader->vol = vol;
	reader->chunk = (struct chunk){
		.data = reader->data,
		.records = reader->records,
		.openings = reader->openings,
	};
	return reader;
}

/*
 * Return the extent at @pos: at least a byte, and up to @end, which must be within
 * the data. It lasts until the next call.
 */
struct extent reader_read(struct reader *reader, uint64_t pos, uint64_t end)
{
	struct chunk *chunk = &reader->chunk;
	enum opening opening;
	uint64_t stop;
	size_t i;

	if (pos < chunk->start || pos >= chunk->end)
		load_chunk(reader->vol, chunk, pos, end);
	i = (pos - chunk->start) / chunk->sector_size;
	opening = chunk->openings[i];
	end = min_u64(end, chunk->end);
	do {
		stop = chunk->start + ++i * chunk->sector_size;
	} while (stop < end && chunk->openings[i] == opening);

	return (struct extent){
		.verdict = verdict_of(chunk, opening),
		.under_old_key = opening == OPENED_BY_OLD_KEY,
		.size = min_u64(stop, end) - pos,
		.data = opening ? chunk->data + (pos - chunk->start) : NULL,
		.error = chunk->error,
	};
}

/* Read the one sector that holds @pos, from the disk. */
enum verdict volume_check(const struct volume *vol, uint64_t pos)
{
	ALIGNED uint8_t data[MAX_SECTOR_SIZE];
	uint8_t record[MAX_RECORD_SIZE];
	enum opening opening;
	struct chunk chunk = { .data = data, .records = record, .openings = &opening };

	load_chunk(vol, &chunk, pos, pos + 1);
	return verdict_of(&chunk, opening);
}

/*
 * One sector that passes, in the first @size bytes, proves that the key is this volume's.
 * Try samples from all over them, and then each of the first @most bytes.
 */
enum verdict volume_check_key(const struct volume *vol, uint64_t size, uint64_t most)
{
	enum verdict best = SECTOR_UNREADABLE;
	struct reader *reader = reader_new(vol);
	struct extent extent;

	/* Steps of the golden ratio spread evenly, and fall in with no pattern of damage. */
	progress_start_if_slow(KEY_SAMPLES * MAX_SECTOR_SIZE);
	for (uint64_t i = 0; i < min_u64(KEY_SAMPLES, size / WORTH_A_SAMPLE) &&
	     best != SECTOR_PASSES; i++) {
		best = verdict_best(best, volume_check(vol, (size >> 16) * (uint16_t)(i * 40503)));
		progress_update((i + 1) * MAX_SECTOR_SIZE);
	}
	progress_break();

	size = min_u64(size, most);
	progress_start_if_slow(size);
	for (uint64_t pos = 0; pos < size && best != SECTOR_PASSES; pos += extent.size) {
		extent = reader_read(reader, pos, size);
		best = verdict_best(best, extent.verdict);
		if (best != SECTOR_PASSES && pos < PATIENCE && pos + extent.size >= PATIENCE) {
			progress_break();
			warnx("no sector has passed its tag yet; is the key right? Still looking");
		}
		progress_update(pos + extent.size);
	}
	progress_break();
	free(reader);
	return best;
}

