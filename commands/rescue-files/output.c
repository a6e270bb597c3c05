// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "output.h"
#include "disk/guard.h"

static bool exists(const char *path)
{
	struct stat st;

	if (!lstat(path, &st))
		return true;
	if (errno != ENOENT)
		die_errno("cannot create %s", path);
	return false;
}

void output_prepare(struct output *out, const struct options *opt)
{
	struct sources sources = { opt->device, .key = opt->key_file.path ?: opt->master_key_file };
	struct stat st;

	*out = (struct output){ .name = "standard output", .fd = STDOUT_FILENO };
	if (strcmp(opt->archive, "-")) {
		out->path = opt->archive;
		out->partial = text("%s.partial", out->path);
		out->name = out->partial;
		if (exists(out->path))
			die("%s exists; choose another name", out->path);
	}
	/* If the disk is dying, what an earlier run saved may not be had again. */
	if (out->partial && exists(out->partial))
		die("%s is another run's, live or cut short; remove it, or choose another name",
		    out->partial);
	guard_output(sources, opt->archive, &st);
}

void output_open(struct output *out)
{
	struct stat st;

	if (!out->path)
		return;
	out->fd = open(out->partial, O_WRONLY | O_CREAT | O_EXCL, 0600);
	if (out->fd < 0 || fstat(out->fd, &st))
		die_errno("cannot create %s", out->partial);
	if (st.st_mode & 0077)
		warnx("WARNING: the file system of %s lets other users read it", out->path);
}

void output_write(const struct output *out, const void *bytes, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t n = write(out->fd, (const char *)bytes + done, size - done);

		if (n >= 0)
			done += n;
		else if (errno == EAGAIN)
			poll(&(struct pollfd){ .fd = out->fd, .events = POLLOUT }, 1, -1);
		else
			die_errno("cannot write to %s", out->name);
	}
}

/* EINVAL is for what has nothing to sync, such as a pipe. */
static void sync_and_close(int fd, const char *name)
{
	if (fd < 0 || (fsync(fd) && errno != EINVAL) || close(fd))
		die_errno("cannot sync %s", name);
}

void output_finish(struct output *out)
{
	const char *parent;
	int folder;

	if (!out->path) {
		sync_and_close(dup(out->fd), out->name);
		return;
	}
	sync_and_close(out->fd, out->name);
	/* No other run can publish while the partial file is ours, but one may have before. */
	if (exists(out->path))
		die("%s has appeared meanwhile, so the archive stays in %s", out->path, out->name);
	if (rename(out->partial, out->path))
		die_errno("cannot rename %s", out->partial);
	parent = dirname(strdupa(out->path));
	folder = open(parent, O_RDONLY);
	/* A folder may be open to write to but not to read. */
	if (folder < 0 && errno == EACCES)
		sync();
	else
		sync_and_close(folder, parent);
	free(out->partial);
}
