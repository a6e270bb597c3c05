/* SPDX-License-Identifier: GPL-2.0-only */
/* gemcrypt-rescue's options. One that cryptsetup also has means the same here. */
#ifndef GEMCRYPT_RESCUE_OPTIONS_H
#define GEMCRYPT_RESCUE_OPTIONS_H

#include "unlock/key_options.h"

#define bad_usage(...)	errx(STATUS_USAGE, __VA_ARGS__)

struct options {
	const char *volume, *output, *header;
	struct key_options key;
	uint64_t start, length;
	uint64_t resume_at;		/* or TO_THE_END */
	bool force, resume, skip_unreadable, verify;

	/* Plain mode, in the units of cryptsetup's options of the same names */
	bool plain, iv_large_sectors, systemd;
	const char *cipher, *hash;
	uint64_t offset, skip, sector_size;
};

void options_parse(struct options *opt, int argc, char **argv);

#endif /* GEMCRYPT_RESCUE_OPTIONS_H */
