// SPDX-License-Identifier: GPL-2.0-only
/* A volume's plaintext by position, through one buffer */

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

#include "reader.h"

#define CHUNK_SECTORS	(CHUNK_SIZE / SECTOR_SIZE)
#define KEY_SAMPLES	1024
#define WORTH_A_SAMPLE	(64 << 10)
#define PATIENCE	(16 << 20)	/* bytes that do not pass before the user is told */

/* The sectors that were read last. Positions are the plaintext's. */
static struct {
	ALIGNED uint8_t data[CHUNK_SIZE];
	uint8_t records[CHUNK_SECTORS * MAX_RECORD_SIZE];
	enum verdict verdicts[CHUNK_SECTORS];
	int error;
	uint64_t start, end;
	size_t sector_size;
} chunk;

/* A long read of this range failed, so it is read a sector at a time. */
static uint64_t careful_start, careful_end;

/* From now on, read the volume as it will be once its journal has been replayed. */
void volume_load_journal(struct volume *vol)
{
	vol->replay = malloc(sizeof(*vol->replay));
	if (!vol->replay)
		die("out of memory");
	replay_plan(vol->replay, vol->integrity, &vol->segments[0]);
	volume_forget();
}

static int read_blocks(const struct volume *vol, uint64_t block, size_t count)
{
	const struct layout *layout = &vol->integrity->layout;
	int in_place = integrity_read(vol->integrity, block, count, chunk.data, chunk.records);
	int error = 0;

	for (size_t i = 0; i < count && !error; i++) {
		const struct fate *fate = vol->replay ? replay_find(vol->replay, block + i) : NULL;

		/* An error in their places matters only to blocks that the journal lacks. */
		error = fate ? replay_read(vol->replay, fate, chunk.data + i * layout->block_size,
					   chunk.records + i * layout->record_size) : in_place;
	}
	return error;
}

static int read_stored(const struct volume *vol, const struct segment *seg, uint64_t from,
		       size_t sectors)
{
	if (vol->integrity)
		return read_blocks(vol, from / seg->sector_size, sectors);
	return read_at(vol->fd, chunk.data, sectors * seg->sector_size, seg->offset + from);
}

/* A file's page cache fails a page or more at once, so go around it where that is allowed. */
static int read_carefully(const struct volume *vol, const struct segment *seg, uint64_t from)
{
	int flags = fcntl(vol->fd, F_GETFL), error;

	/* Tags and journal entries lie at offsets that direct I/O on a file does not take. */
	if (vol->integrity)
		return read_stored(vol, seg, from, 1);
	fcntl(vol->fd, F_SETFL, flags | O_DIRECT);
	error = read_stored(vol, seg, from, 1);
	fcntl(vol->fd, F_SETFL, flags);
	return error == EINVAL ? read_stored(vol, seg, from, 1) : error;
}

/* Fill the chunk from the sector that holds @pos on, and no further than @end needs. */
static void load_chunk(const struct volume *vol, uint64_t pos, uint64_t end)
{
	size_t record_size = vol->integrity ? vol->integrity->layout.record_size : 0, size, sectors;
	bool careful = pos >= careful_start && pos < careful_end;
	const struct segment *seg = vol->segments;
	uint64_t from = pos;	/* in the segment */

	while (from >= seg->size)
		from -= seg++->size;
	size = seg->sector_size;
	chunk.start = pos - from % size;
	from -= from % size;

	sectors = (min_u64(min_u64(CHUNK_SIZE, seg->size - from), end - chunk.start) + size - 1) /
		  size;
	if (vol->integrity)
		sectors = min_u64(sectors, integrity_run_left(vol->integrity, from / size));

	if (seg->kind == SEGMENT_TORN) {
		chunk.error = EIO;
	} else if (careful || read_stored(vol, seg, from, sectors)) {
		if (!careful) {
			careful_start = chunk.start;
			careful_end = chunk.start + sectors * size;
		}
		sectors = 1;
		chunk.error = read_carefully(vol, seg, from);
	} else {
		chunk.error = 0;
	}

	for (size_t i = 0; i < sectors; i++)
		if (chunk.error)
			chunk.verdicts[i] = SECTOR_UNREADABLE;
		else if (seg->kind == SEGMENT_CLEAR ||
			 segment_decrypt(seg, chunk.data + i * size,
					 chunk.records + i * record_size, from + i * size))
			chunk.verdicts[i] = SECTOR_PASSES;
		else
			chunk.verdicts[i] = SECTOR_FAILS;
	chunk.sector_size = size;
	chunk.end = chunk.start + sectors * size;
}

/*
 * Return the extent at @pos: at least a byte, and up to @end, which must be within
 * the data. It lasts until the next call.
 */
struct extent volume_read(const struct volume *vol, uint64_t pos, uint64_t end)
{
	enum verdict verdict;
	uint64_t stop;
	size_t i;

	if (pos < chunk.start || pos >= chunk.end)
		load_chunk(vol, pos, end);
	i = (pos - chunk.start) / chunk.sector_size;
	verdict = chunk.verdicts[i];
	end = min_u64(end, chunk.end);
	do {
		stop = chunk.start + ++i * chunk.sector_size;
	} while (stop < end && chunk.verdicts[i] == verdict);

	return (struct extent){
		.verdict = verdict,
		.size = min_u64(stop, end) - pos,
		.data = verdict == SECTOR_PASSES ? chunk.data + (pos - chunk.start) : NULL,
		.error = chunk.error,
	};
}

enum verdict volume_check(const struct volume *vol, uint64_t pos)
{
	return volume_read(vol, pos, pos + 1).verdict;
}

/*
 * One sector that passes, in the first @size bytes, proves that the key is this volume's.
 * Try samples from all over them, and then each of the first @most bytes.
 */
enum verdict volume_check_key(const struct volume *vol, uint64_t size, uint64_t most)
{
	enum verdict best = SECTOR_UNREADABLE;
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
		extent = volume_read(vol, pos, size);
		best = verdict_best(best, extent.verdict);
		if (best != SECTOR_PASSES && pos < PATIENCE && pos + extent.size >= PATIENCE) {
			progress_break();
			warnx("no sector has passed its tag yet; is the key right? Still looking");
		}
		progress_update(pos + extent.size);
	}
	progress_break();
	return best;
}

/* Call this after a change of the key, the layout or what is on the disk. */
void volume_forget(void)
{
	chunk.end = chunk.start;
	careful_end = careful_start;
}

void volume_close(struct volume *vol)
{
	for (size_t i = 0; i < vol->count; i++)
		cipher_free_key(&vol->segments[i].cipher);
	if (vol->replay)
		replay_free(vol->replay);
	free(vol->replay);
	vol->replay = NULL;
}
