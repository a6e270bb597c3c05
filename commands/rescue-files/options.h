/* SPDX-License-Identifier: GPL-2.0-only */
/* The command line */
#ifndef GEMCRYPT_FILES_OPTIONS_H
#define GEMCRYPT_FILES_OPTIONS_H

#include "util/secret.h"

struct options {
	const char *device;
	const char *path, *archive;	/* both NULL with --list */
	struct key_file key_file;
	const char *master_key_file;
	const char *metadata;
	bool list;
};

void options_parse(struct options *opt, int argc, char **argv);

#endif /* GEMCRYPT_FILES_OPTIONS_H */
