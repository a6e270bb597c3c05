/* SPDX-License-Identifier: GPL-2.0-only */
/* Opening OUTPUT, the only thing that this program writes to */
#ifndef GEMCRYPT_RESCUE_OUTPUT_H
#define GEMCRYPT_RESCUE_OUTPUT_H

#include "rescue/options.h"

enum output_kind { OUTPUT_NONE, OUTPUT_STREAM, OUTPUT_FILE, OUTPUT_DEVICE };

/* Positions are the plaintext's. */
struct output {
	enum output_kind kind;
	int fd;
	uint64_t pos, end;		/* what is left to write */
	uint64_t kept;			/* an earlier run got this far */
	bool to_resume;			/* it was there already, and --resume was given */
	uint64_t old_size;
};

void output_check(const struct options *opt);
void output_make_private(const struct output *out, const char *path);
void output_open(struct output *out, const struct options *opt);

#endif /* GEMCRYPT_RESCUE_OUTPUT_H */
