// SPDX-License-Identifier: GPL-2.0-only

#include <libgen.h>
#include <unistd.h>

#include "disk/guard.h"
#include "disk/stack.h"

/* @out is the output that exists already, and has that @name. */
void guard_sources(struct sources sources, const char *name, const struct stat *out)
{
	const char *const paths[] = { sources.device, sources.header, sources.key };
	struct stat in;

	for (size_t i = 0; i < COUNT(paths); i++)
		if (paths[i] && !stat(paths[i], &in) && storage_overlaps(out, &in))
			die("writing to %s would damage %s; choose another output", name, paths[i]);
	if (!fstat(STDIN_FILENO, &in) && (S_ISREG(in.st_mode) || S_ISBLK(in.st_mode)) &&
	    storage_overlaps(out, &in))
		die("writing to %s would damage the file on standard input; choose another output",
		    name);
}

/* The @path "-" is standard output. Return true, with @out, if any other exists already. */
bool guard_output(struct sources sources, const char *path, struct stat *out)
{
	const char *folder = dirname(strdupa(path));
	struct stat device;

	if (!strcmp(path, "-")) {
		if (isatty(STDOUT_FILENO))
			die("standard output is a terminal; redirect it, or name a file");
		if (fstat(STDOUT_FILENO, out))
			die_errno("cannot write to standard output");
		guard_sources(sources, "standard output", out);
		return false;
	}
	if (!stat(path, out)) {
		guard_sources(sources, path, out);
		return true;
	}
	if (stat(folder, out) || access(folder, W_OK))
		die_errno("cannot create %s", path);
	if (!stat(sources.device, &device) && storage_rests_on(out, &device))
		die("%s would be stored inside %s; choose another output", path, sources.device);
	return false;
}
