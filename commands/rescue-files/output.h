/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * ARCHIVE, the only thing that this program writes to. Every failure is fatal.
 *
 * A tar archive that stops between two members can pass for a whole one. So a file
 * is written as ARCHIVE.partial, and gets its name only when it is finished and synced.
 */
#ifndef GEMCRYPT_FILES_OUTPUT_H
#define GEMCRYPT_FILES_OUTPUT_H

#include "options.h"

struct output {
	const char *name;		/* for messages */
	const char *path;		/* NULL for standard output */
	char *partial;
	int fd;
};

/* Refuse what cannot work before the user has typed a passphrase. This changes nothing. */
void output_prepare(struct output *out, const struct options *opt);

void output_open(struct output *out);
void output_write(const struct output *out, const void *bytes, size_t size);
void output_finish(struct output *out);

#endif /* GEMCRYPT_FILES_OUTPUT_H */
