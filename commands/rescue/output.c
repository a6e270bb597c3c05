// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <unistd.h>

#include "disk/guard.h"
#include "rescue/output.h"

/* Not even --force lets the output land on these. */
static struct sources sources_of(const struct options *opt)
{
	return (struct sources){ opt->volume, opt->header,
				 opt->key.file.path ?: opt->key.volume_key_file };
}

static enum output_kind kind_of(const struct stat *st)
{
	if (S_ISREG(st->st_mode))
		return OUTPUT_FILE;
	return S_ISBLK(st->st_mode) ? OUTPUT_DEVICE : OUTPUT_STREAM;
}

static void check_existing(const struct options *opt, const struct stat *out)
{
	enum output_kind kind = kind_of(out);

	if (opt->resume && kind == OUTPUT_STREAM)
		die("--resume needs a file or a block device, and %s is neither", opt->output);
	if (opt->force || (opt->resume && kind == OUTPUT_FILE))
		return;
	if (kind == OUTPUT_FILE)
		errx(STATUS_FAILED,
		     "%s exists; choose another name, finish it with --resume, or overwrite it with --force",
		     opt->output);
	die("%s exists; choose another name, or overwrite it with --force", opt->output);
}

/* Fail early, before the user has typed a passphrase. This changes nothing. */
void output_check(const struct options *opt)
{
	struct stat out;

	if (guard_output(sources_of(opt), opt->output, &out))
		check_existing(opt, &out);
}

/* This cannot work on another user's file, or on a file system such as FAT. */
void output_make_private(const struct output *out, const char *path)
{
	struct stat st;

	fchmod(out->fd, 0600);
	if (!fstat(out->fd, &st) && st.st_mode & 0077)
		warnx("WARNING: cannot make %s private: other users may read the plaintext", path);
}

static void open_existing(struct output *out, const struct options *opt)
{
	uint64_t needed = out->end - out->pos;
	struct stat st;
	off_t size;

	/* Without O_CREAT, O_EXCL refuses a block device that is mounted or mapped. */
	out->fd = open(opt->output, (opt->resume ? O_RDWR : O_WRONLY) | O_EXCL);
	if (out->fd < 0 || fstat(out->fd, &st))
		die_errno("cannot open %s", opt->output);
	guard_sources(sources_of(opt), opt->output, &st);
	check_existing(opt, &st);
	out->kind = kind_of(&st);
	if (out->kind == OUTPUT_STREAM)
		return;

	size = lseek(out->fd, 0, SEEK_END);
	if (size < 0)
		die_errno("cannot measure %s", opt->output);
	if (out->kind == OUTPUT_DEVICE && (uint64_t)size < needed)
		die("%s is too small: it has %jd bytes, and %" PRIu64 " are needed",
		    opt->output, (intmax_t)size, needed);
	out->old_size = size;
	out->to_resume = opt->resume;
	if (!opt->resume && out->kind == OUTPUT_FILE && ftruncate(out->fd, 0))
		die_errno("cannot overwrite %s", opt->output);
}

/* @out comes with the range to copy. */
void output_open(struct output *out, const struct options *opt)
{
	if (!strcmp(opt->output, "-")) {
		out->kind = OUTPUT_STREAM;
		out->fd = STDOUT_FILENO;
		return;
	}
	out->kind = OUTPUT_FILE;
	out->fd = open(opt->output, O_WRONLY | O_CREAT | O_EXCL, 0600);
	if (out->fd < 0 && errno == EEXIST)
		open_existing(out, opt);
	else if (out->fd < 0)
		die_errno("cannot create %s", opt->output);
}
