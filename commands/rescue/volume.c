// SPDX-License-Identifier: GPL-2.0-only
/* A volume's size, and its plaintext by position, through one buffer */

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "rescue.h"

#define CHUNK_SECTORS	(CHUNK_SIZE / SECTOR_SIZE)
#define FULL_TAG_SIZE	16

/* The sectors that were read last. Positions are the plaintext's. */
static struct {
	_Alignas(MAX_SECTOR_SIZE) uint8_t data[CHUNK_SIZE];
	uint8_t records[CHUNK_SECTORS * MAX_RECORD_SIZE];
	int faults[CHUNK_SECTORS];
	uint64_t start, end;
	size_t sector_size;
} chunk;

/* A long read of this range failed, so it is read a sector at a time. */
static uint64_t careful_start, careful_end;

int read_at(int fd, void *buf, size_t len, uint64_t offset)
{
	for (size_t done = 0; done < len;) {
		ssize_t n = pread(fd, buf + done, len - done, offset + done);

		if (n > 0)
			done += n;
		else if (n && errno == EINVAL && fcntl(fd, F_GETFL) & O_DIRECT)
			fcntl(fd, F_SETFL, 0);	/* not aligned as the disk needs */
		else
			return n ? errno : ENXIO;
	}
	return 0;
}

/* Open a volume or a header. A FIFO would keep a plain open() waiting. */
int input_open(const char *path)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK);
	struct stat st;

	if (fd < 0 || fstat(fd, &st) || fcntl(fd, F_SETFL, 0))
		die_errno("cannot open %s", path);
	if (!S_ISREG(st.st_mode) && !S_ISBLK(st.st_mode))
		die("%s is neither a file nor a block device", path);
	return fd;
}

void volume_open(struct volume *vol, const char *path)
{
	off_t size;

	vol->path = path;
	vol->fd = input_open(path);
	size = lseek(vol->fd, 0, SEEK_END);
	if (size < 0)
		die_errno("cannot read %s", path);
	vol->size = size;
	posix_fadvise(vol->fd, 0, 0, POSIX_FADV_SEQUENTIAL);
}

static void load_journal(struct volume *vol, const struct options *opt)
{
	const char *problem = journal_load(&vol->journal, vol->integrity);

	if (!problem)
		return;
	warnx("%s %s", vol->path, problem);
	if (!opt->skip_unreadable && !opt->verify)
		die("--skip-unreadable reads it without the journal, and loses its last writes");
	vol->journal_lost = true;
}

/* Put dm-integrity under the volume's segment. If that has no sector size yet, it gets one. */
void volume_load_integrity(struct volume *vol, const struct options *opt)
{
	struct segment *seg = &vol->segments[0];
	static struct integrity in;
	const char *problem = integrity_load(&in, vol->fd, seg->offset, vol->size);

	if (problem)
		die("%s %s", vol->path, problem);
	if (seg->sector_size && seg->sector_size != in.block_size)
		die("the dm-integrity superblock of %s gives %zu-byte sectors, not %zu", vol->path,
		    in.block_size, seg->sector_size);
	if (seg->size != TO_THE_END && seg->size != in.blocks * in.block_size)
		die("the header and the dm-integrity superblock of %s give different sizes",
		    vol->path);
	if (!cipher_set_record_size(&seg->cipher, in.record_size))
		die("the dm-integrity superblock of %s gives %zu-byte tags, which do not suit %s",
		    vol->path, in.record_size, seg->cipher.algorithm->name);
	if (seg->cipher.hmac && seg->cipher.tag_size < FULL_TAG_SIZE)
		warnx("%s has only %zu bytes of HMAC a sector, so a forgery may pass", vol->path,
		      seg->cipher.tag_size);
	/* The kernel rounds the size down to 4 KiB. */
	if (in.blocks_that_fit >= in.blocks + MAX_SECTOR_SIZE / in.block_size)
		warnx("%s is larger than its dm-integrity superblock says; reading only that much",
		      vol->path);

	seg->sector_size = in.block_size;
	seg->size = in.blocks * in.block_size;
	vol->integrity = &in;
	load_journal(vol, opt);
}

/* Cut the segments down to the whole sectors that are there. */
void volume_measure(struct volume *vol)
{
	for (size_t i = 0; i < vol->count; i++) {
		struct segment *seg = &vol->segments[i];
		uint64_t room = vol->size - min_u64(seg->offset, vol->size);

		if (vol->integrity)
			room = vol->integrity->blocks_that_fit * seg->sector_size;
		if (seg->size == TO_THE_END) {
			vol->odd_bytes = room % seg->sector_size;
			vol->truncated = room < seg->sector_size;
		} else {
			vol->truncated = room < seg->size;
		}
		seg->size = min_u64(seg->size, room - room % seg->sector_size);
		vol->data_size += seg->size;
		if (vol->truncated)
			break;
	}
}

static int read_stored(const struct volume *vol, const struct segment *seg, uint64_t from,
		       size_t sectors, bool careful)
{
	int error;

	/* The page cache fails a page or more at once, so go around it where that is allowed. */
	if (careful)
		fcntl(vol->fd, F_SETFL, O_DIRECT);
	if (vol->integrity)
		error = integrity_read(vol->integrity, vol->journal, from / seg->sector_size,
				       sectors, chunk.data, chunk.records);
	else
		error = read_at(vol->fd, chunk.data, sectors * seg->sector_size,
				seg->offset + from);
	if (careful)
		fcntl(vol->fd, F_SETFL, 0);
	return error;
}

/* Fill the chunk from the sector that holds @pos on, and no further than @end needs. */
static void load_chunk(const struct volume *vol, uint64_t pos, uint64_t end)
{
	size_t record_size = vol->integrity ? vol->integrity->record_size : 0, size, sectors;
	bool careful = pos >= careful_start && pos < careful_end;
	const struct segment *seg = vol->segments;
	uint64_t from = pos;	/* in the segment */
	int fault;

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
		fault = FAULT_TORN;
	} else if (careful || read_stored(vol, seg, from, sectors, false)) {
		if (!careful) {
			careful_start = chunk.start;
			careful_end = chunk.start + sectors * size;
		}
		sectors = 1;
		fault = read_stored(vol, seg, from, sectors, true);
	} else {
		fault = 0;
	}

	for (size_t i = 0; i < sectors; i++) {
		chunk.faults[i] = fault;
		if (!fault && seg->kind == SEGMENT_CRYPT &&
		    !segment_decrypt(seg, chunk.data + i * size, chunk.records + i * record_size,
				     from + i * size))
			chunk.faults[i] = FAULT_TAG;
	}
	chunk.sector_size = size;
	chunk.end = chunk.start + sectors * size;
}

/*
 * Return the extent at @pos: at least a byte, and up to @end, which must be within
 * the data. It lasts until the next call. With a fault, it has no data.
 */
struct extent volume_read(const struct volume *vol, uint64_t pos, uint64_t end)
{
	uint64_t stop;
	size_t i;
	int fault;

	if (pos < chunk.start || pos >= chunk.end)
		load_chunk(vol, pos, end);
	i = (pos - chunk.start) / chunk.sector_size;
	fault = chunk.faults[i];
	end = min_u64(end, chunk.end);
	do {
		stop = chunk.start + ++i * chunk.sector_size;
	} while (stop < end && chunk.faults[i] == fault);

	return (struct extent){
		.data = fault ? NULL : chunk.data + (pos - chunk.start),
		.size = min_u64(stop, end) - pos,
		.fault = fault,
	};
}

/* Call this after a change of key. */
void volume_forget(void)
{
	chunk.end = chunk.start;
}

void volume_close(struct volume *vol)
{
	for (size_t i = 0; i < vol->count; i++)
		cipher_free_key(&vol->segments[i].cipher);
	free(vol->journal);
}
