// SPDX-License-Identifier: GPL-2.0-only

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "disk/reader.h"
#include "rescue/contents.h"
#include "rescue/copy.h"
#include "rescue/resume.h"
#include "util/io.h"
#include "util/progress.h"

struct copy {
	const struct input *in;
	const struct volume *vol;
	const struct options *opt;
	struct output out;
	uint64_t gap_start, gap_end;	/* skipped, and not yet reported */
	const char *gap_cause;
	uint64_t lost;
};

static volatile sig_atomic_t stop_signal;

static void note_signal(int sig)
{
	stop_signal = sig;
}

/* The first signal ends the copy in good order, and a second one at once. */
static void catch_signals(void)
{
	static const int signals[] = { SIGHUP, SIGINT, SIGTERM };
	const struct sigaction action = { .sa_handler = note_signal, .sa_flags = SA_RESETHAND };

	for (size_t i = 0; i < COUNT(signals); i++)
		if (signal(signals[i], SIG_IGN) != SIG_IGN)
			sigaction(signals[i], &action, NULL);
}

static void report_gap(struct copy *c)
{
	if (c->gap_start == c->gap_end)
		return;
	progress_break();
	warnx("bytes %" PRIu64 " to %" PRIu64 " %s%s", c->gap_start, c->gap_end - 1, c->gap_cause,
	      c->opt->verify ? "" :
	      c->gap_start < c->out.kept ? ", and were left as the earlier run wrote them" :
	      ", and were written as zeros");
	c->lost += c->gap_end - c->gap_start;
	c->gap_start = c->gap_end;
}

/* A full or failing disk may only show now. Pipes cannot be synced. */
static void close_output(const struct copy *c)
{
	if (c->out.kind == OUTPUT_NONE)
		return;
	if ((fsync(c->out.fd) && errno != EINVAL) || close(c->out.fd))
		die("cannot save %s: %s; any part of it may be missing, so copy it all again",
		    c->opt->output, strerror(errno));
}

/* Give up, and say how to go on. */
static _Noreturn void stop(struct copy *c, const char *what, const char *name, const char *why,
			   const char *hint)
{
	uint64_t pos = c->out.pos;

	report_gap(c);
	progress_break();
	warnx("%s %s: %s; the %s is incomplete from byte %" PRIu64 "%s", what, name, why,
	      c->opt->verify ? "check" : "output", pos, hint);
	close_output(c);

	if (input_has_changed(c->in))
		;	/* which has said how to go on */
	else if (c->out.kind == OUTPUT_FILE)
		warnx("to finish it, run the same command with --resume");
	else if (c->out.kind == OUTPUT_DEVICE && pos >= c->out.kept)
		warnx("to finish it, run the same command with --resume=%" PRIu64, pos);
	else if (c->out.kind == OUTPUT_DEVICE)
		warnx("to finish it, run the same command again");
	else if (c->out.kind == OUTPUT_STREAM)
		warnx("--start %" PRIu64 " gives the rest alone, to be appended to what arrived",
		      pos);
	if (stop_signal)
		raise(stop_signal);
	exit(STATUS_FAILED);
}

static void stop_if_told(struct copy *c)
{
	if (stop_signal)
		stop(c, "stopped reading", c->vol->path, strsignal(stop_signal), "");
}

/* With no @data, only move on. */
static void write_out(struct copy *c, const uint8_t *data, size_t len)
{
	struct output *out = &c->out;

	if (!data || out->kind == OUTPUT_NONE) {
		out->pos += len;
		return;
	}
	while (len) {
		struct pollfd writable = { .fd = out->fd, .events = POLLOUT };
		ssize_t n;

		stop_if_told(c);
		n = out->kind == OUTPUT_STREAM ? write(out->fd, data, len) :
			pwrite(out->fd, data, len, out->pos - c->opt->start);
		if (n >= 0) {
			data += n;
			len -= n;
			out->pos += n;
		} else if (errno == EAGAIN) {
			poll(&writable, 1, -1);
		} else if (errno != EINTR) {
			stop(c, "cannot write to", c->opt->output, strerror(errno), "");
		}
	}
}

static void skip_or_stop(struct copy *c, const struct extent *extent)
{
	static uint8_t zeros[CHUNK_SIZE];
	bool fails = extent->verdict == SECTOR_FAILS;
	const char *cause = fails ? "fail authentication" : "are unreadable";
	struct output *out = &c->out;
	size_t len = extent->size;
	int error = extent->error;

	if (!fails && !is_bad_sector(error))
		stop(c, "cannot read", c->vol->path, strerror(error), "");
	if (!c->opt->skip_unreadable && !c->opt->verify)
		stop(c, "cannot read", c->vol->path,
		     fails ? "a sector fails authentication" : strerror(error),
		     " (see --skip-unreadable)");

	if (cause != c->gap_cause || out->pos == out->kept)
		report_gap(c);
	if (c->gap_start == c->gap_end) {
		c->gap_start = out->pos;
		c->gap_end = out->pos;
	}
	c->gap_cause = cause;
	/* What an earlier run rescued may be the last copy of it. */
	if (out->pos < out->kept)
		write_out(c, NULL, min_u64(len, out->kept - out->pos));
	else
		write_out(c, zeros, len);
	c->gap_end = out->pos;
}

static void check_torn(const struct copy *c)
{
	const struct segment *seg = c->vol->segments;

	for (uint64_t base = 0; base < c->out.end; base += seg++->size) {
		if (seg->kind != SEGMENT_TORN || base + seg->size <= c->out.pos)
			continue;
		warnx("a reencryption crashed while rewriting bytes %" PRIu64 " to %" PRIu64,
		      base, base + seg->size - 1);
		warnx("'cryptsetup repair' restores them, on a machine that has the module");
		die("to read everything else now, use --skip-unreadable");
	}
}

/*
 * Part of a sector at the end is no sign of truncation: a partition is a multiple
 * of 512 bytes, not of 4096, and a file that is attached to a loop device is of any
 * size. But such a file is rare, so its file system must speak for it.
 */
static bool is_whole(const struct input *in)
{
	uint64_t needed = contents_size(in);

	if (in->truncated || needed > in->data_size)
		return false;
	return needed || !(in->odd_bytes % SECTOR_SIZE);
}

/* Work out the range to copy. Returns false if truncation cuts it short. */
static bool plan(struct copy *c)
{
	const struct options *opt = c->opt;
	uint64_t total = c->in->data_size;
	bool whole = is_whole(c->in);

	if (opt->start >= total)
		die("%s %s only %" PRIu64 " bytes of data", opt->volume,
		    whole ? "holds" : "is truncated: it holds", total);
	c->out.pos = opt->start;
	c->out.end = opt->start + min_u64(opt->length, total - opt->start);
	if (!opt->skip_unreadable)
		check_torn(c);
	if (c->out.end - c->out.pos == opt->length)
		return true;
	if (whole && opt->length != TO_THE_END)
		die("the range ends outside %s, which holds %" PRIu64 " bytes of data",
		    opt->volume, total);
	if (whole && c->in->odd_bytes)
		warnx("ignoring the last %zu bytes of %s, which are less than a sector",
		      c->in->odd_bytes, opt->volume);
	return whole;
}

static enum status conclude(const struct copy *c, bool whole)
{
	bool end_unknown = c->in->size_unknown && c->opt->length == TO_THE_END;
	const struct volume *vol = c->vol;

	if (c->lost)
		warnx("%" PRIu64 " bytes in all could not be read", c->lost);
	if (c->in->journal_lost)
		warnx("the journal of %s is damaged: sectors may be older than the last sync",
		      vol->path);
	if (!whole)
		warnx("%s is truncated: its data ends at byte %" PRIu64, vol->path, c->out.end);
	if (end_unknown)
		warnx("nothing gives the size of %s: there may be data past what was read",
		      vol->path);
	if (input_has_changed(c->in) || c->lost || c->in->journal_lost || !whole || end_unknown)
		return STATUS_INCOMPLETE;
	if (c->opt->verify)
		warnx("all %" PRIu64 " bytes pass authentication", c->out.end - c->opt->start);
	return STATUS_OK;
}

enum status copy_volume(const struct input *in, const struct options *opt)
{
	const struct volume *vol = &in->vol;
	struct copy c = { .in = in, .vol = vol, .opt = opt };
	struct reader *reader = reader_new(vol);
	bool whole = plan(&c);
	uint64_t first;

	if (!opt->verify)
		output_open(&c.out, opt);
	if (c.out.to_resume)
		resume_find(&c.out, vol, opt);
	if (c.out.kind == OUTPUT_FILE)
		output_make_private(&c.out, opt->output);
	first = c.out.pos;
	if (first != opt->start)
		warnx("resuming at byte %" PRIu64, first);

	catch_signals();
	progress_start(c.out.end - first);
	while (c.out.pos < c.out.end) {
		struct extent extent = reader_read(reader, c.out.pos, c.out.end);

		stop_if_told(&c);
		if (extent.verdict != SECTOR_PASSES) {
			skip_or_stop(&c, &extent);
		} else {
			report_gap(&c);
			write_out(&c, extent.data, extent.size);
		}
		progress_update(c.out.pos - first);
	}
	report_gap(&c);
	progress_break();
	free(reader);
	close_output(&c);
	return conclude(&c, whole);
}
