// SPDX-License-Identifier: GPL-2.0-only
/*
 * --resume: where an earlier run stopped. Nothing is recorded, so the output is
 * compared with the plaintext, which also shows whether it is this copy at all.
 */

#include <unistd.h>

#include "rescue.h"

#define STEP	(64 << 10)

enum match { SAME, UNREADABLE, ZEROS, OTHER };

struct search {
	const struct volume *vol;
	const struct options *opt;
	struct output *out;
};

/* Say what the output holds at @pos, and set @next to where that may change. */
static enum match compare(const struct search *s, uint64_t pos, uint64_t end, uint64_t *next)
{
	static const uint8_t zeros[SECTOR_SIZE];
	static uint8_t written[STEP];
	struct extent plain = volume_read(s->vol, pos, end);
	size_t size = min_u64(plain.size, STEP), same = 0, piece = 0;
	int error;

	*next = pos + size;
	if (plain.fault)
		return UNREADABLE;
	error = read_at(s->out->fd, written, size, pos - s->opt->start);
	if (error)
		die("cannot read %s: %s", s->opt->output, strerror(error));

	for (; same < size; same += piece) {
		piece = min_u64(SECTOR_SIZE - (pos + same) % SECTOR_SIZE, size - same);
		if (memcmp(written + same, plain.data + same, piece))
			break;
	}
	*next = pos + (same ?: piece);
	if (same)
		return SAME;
	return memcmp(written, zeros, piece) ? OTHER : ZEROS;
}

/* Zeros are what a skipped sector or a power cut leaves, so go back to them. */
static void check_range(const struct search *s, uint64_t pos, uint64_t end)
{
	for (uint64_t next; pos < end; pos = next) {
		enum match match = compare(s, pos, end, &next);

		if (match == OTHER)
			die("%s is not the start of this copy: it differs at byte %" PRIu64
			    "; --resume needs the first run's options", s->opt->output, pos);
		if (match == ZEROS)
			s->out->pos = min_u64(s->out->pos, pos);
	}
}

/* The end is known, so checking the first and the last chunk is enough. */
static void resume_at(const struct search *s, uint64_t kept)
{
	struct output *out = s->out;
	uint64_t start = s->opt->start, window = min_u64(CHUNK_SIZE, kept - start);
	off_t hole = lseek(out->fd, 0, SEEK_HOLE);

	out->kept = kept;
	out->pos = hole < 0 ? kept : min_u64(kept, start + hole);
	check_range(s, start, start + window);
	check_range(s, kept - min_u64(window, kept - start - window), kept);
}

/* A device has no end. Go on from the first sector that is not known to be right. */
static void resume_device(const struct search *s)
{
	struct output *out = s->out;

	progress_start(out->end - out->pos);
	for (uint64_t pos = out->pos, next; pos < out->end; pos = next) {
		enum match match = compare(s, pos, out->end, &next);

		if (match == SAME && out->pos == pos)
			out->pos = next;
		if (match == SAME)
			out->kept = next;
		else if (match != UNREADABLE)
			break;
		progress_update(next - s->opt->start);
	}
	progress_break();
}

/* Set @out's pos and kept, and change nothing else. @size is the output's. */
void resume_find(struct output *out, const struct volume *vol, const struct options *opt,
		 uint64_t size)
{
	const struct search s = { vol, opt, out };
	uint64_t at = opt->resume_at;

	if (out->kind == OUTPUT_FILE && size > out->end - opt->start)
		die("%s is longer than this copy; --resume needs the first run's options",
		    opt->output);
	if (at != TO_THE_END && (at < opt->start || at > min_u64(out->end, opt->start + size)))
		die("byte %" PRIu64 " is not in %s", at, opt->output);

	if (out->kind == OUTPUT_FILE)
		resume_at(&s, opt->start + size);
	else if (at != TO_THE_END)
		resume_at(&s, at);
	else
		resume_device(&s);
}
