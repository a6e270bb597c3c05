// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>

#include "disk/reader.h"
#include "rescue/resume.h"
#include "util/io.h"
#include "util/progress.h"

#define STEP	(64 << 10)

enum match { SAME, UNREADABLE, ZEROS, OTHER };

struct search {
	struct reader *reader;
	const struct options *opt;
	struct output *out;
};

/* Say what the output holds at @pos, and set @next to where that may change. */
static enum match compare(const struct search *s, uint64_t pos, uint64_t end, uint64_t *next)
{
	uint8_t written[STEP];
	struct extent plain = reader_read(s->reader, pos, end);
	size_t size = min_u64(plain.size, STEP), same = 0, piece = 0;
	int error;

	*next = pos + size;
	if (plain.verdict != SECTOR_PASSES)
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
	return is_zero(written, piece) ? ZEROS : OTHER;
}

/*
 * Check all that the earlier run wrote, up to @end. Go on from the first sector that is
 * not known to be right: zeros are what a skipped sector or a power cut leaves, and one
 * that is unreadable now must be reported. Unless @end is @known, the output is a device,
 * whose old contents start at the first difference.
 */
static void check(const struct search *s, uint64_t end, bool known)
{
	struct output *out = s->out;
	uint64_t start = out->pos;

	posix_fadvise(out->fd, 0, 0, POSIX_FADV_DONTNEED);
	progress_start(end - start);
	for (uint64_t pos = start, next; pos < end; pos = next) {
		enum match match = compare(s, pos, end, &next);

		if (!known && (match == ZEROS || match == OTHER))
			break;
		if (match == OTHER) {
			progress_break();
			die("%s is not the start of this copy: it differs at byte %" PRIu64
			    "; --resume needs the first run's options", s->opt->output, pos);
		}
		if (match == SAME && out->pos == pos)
			out->pos = next;
		if (match == SAME || known)
			out->kept = next;
		progress_update(next - start);
	}
	progress_break();
}

/* Set @out's pos and kept, and change nothing else. */
void resume_find(struct output *out, const struct volume *vol, const struct options *opt)
{
	const struct search s = { reader_new(vol), opt, out };
	uint64_t at = opt->resume_at, size = out->old_size;

	if (out->kind == OUTPUT_FILE && size > out->end - opt->start)
		die("%s is longer than this copy; --resume needs the first run's options",
		    opt->output);
	if (at != TO_THE_END && (at < opt->start || at > min_u64(out->end, opt->start + size)))
		die("byte %" PRIu64 " is not in %s", at, opt->output);

	if (out->kind == OUTPUT_FILE)
		check(&s, opt->start + size, true);
	else
		check(&s, min_u64(at, out->end), at != TO_THE_END);
	free(s.reader);
}
