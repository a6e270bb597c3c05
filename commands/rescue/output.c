// SPDX-License-Identifier: GPL-2.0-only
/* Opening OUTPUT, the only thing that this program writes to */

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <string.h>
#include <unistd.h>

#include "rescue.h"

static bool is_stdout(const struct options *opt)
{
	return !strcmp(opt->output, "-");
}

/* Not even --force lets the output land on something that the rescue reads. */
static void protect_inputs(const struct options *opt, const struct stat *out)
{
	const char *const inputs[] = {
		opt->volume, opt->header, opt->key_file, opt->volume_key_file,
	};

	for (size_t i = 0; i < sizeof(inputs) / sizeof(*inputs); i++) {
		struct stat in;

		if (inputs[i] && !stat(inputs[i], &in) && storage_overlaps(out, &in))
			die("writing to %s would damage %s; choose another output",
			    is_stdout(opt) ? "standard output" : opt->output, inputs[i]);
	}
}

/* Fail early, before the user has typed a passphrase. This changes nothing. */
void output_check(const struct options *opt)
{
	struct stat out, volume;
	const char *directory;

	if (is_stdout(opt)) {
		if (isatty(STDOUT_FILENO))
			die("standard output is a terminal; redirect it, or name a file");
		if (!fstat(STDOUT_FILENO, &out))
			protect_inputs(opt, &out);
		return;
	}
	if (!stat(opt->output, &out)) {
		protect_inputs(opt, &out);
		if (!opt->force)
			die("%s exists; choose another name, or overwrite it with --force",
			    opt->output);
		return;
	}
	directory = dirname(strdupa(opt->output));
	if (stat(directory, &out) || access(directory, W_OK))
		die_errno("cannot create %s", opt->output);
	if (!stat(opt->volume, &volume) && storage_rests_on(&out, &volume))
		die("%s would be stored inside %s; choose another output",
		    opt->output, opt->volume);
}

static int open_existing(const struct options *opt, uint64_t size)
{
	/* Without O_CREAT, O_EXCL refuses a block device that is mounted or mapped. */
	int fd = open(opt->output, O_WRONLY | O_EXCL);
	struct stat st;

	if (fd < 0 || fstat(fd, &st))
		die_errno("cannot open %s", opt->output);
	protect_inputs(opt, &st);

	if (S_ISBLK(st.st_mode)) {
		off_t room = lseek(fd, 0, SEEK_END);

		if (room < 0 || lseek(fd, 0, SEEK_SET))
			die_errno("cannot measure %s", opt->output);
		if ((uint64_t)room < size)
			die("%s is too small: it has %jd bytes, and %" PRIu64 " are needed",
			    opt->output, (intmax_t)room, size);
	}
	if (S_ISREG(st.st_mode) && ftruncate(fd, 0))
		die_errno("cannot overwrite %s", opt->output);
	return fd;
}

int output_open(const struct options *opt, uint64_t size)
{
	int fd;

	if (is_stdout(opt))
		return STDOUT_FILENO;
	fd = open(opt->output, O_WRONLY | O_CREAT | O_EXCL, 0600);
	if (fd < 0 && errno == EEXIST && opt->force)
		return open_existing(opt, size);
	if (fd < 0)
		die_errno("cannot create %s", opt->output);
	return fd;
}
