/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeping the output of a rescue off all that the rescue reads. Whatever would harm that exits. */
#ifndef GEMCRYPT_DISK_GUARD_H
#define GEMCRYPT_DISK_GUARD_H

#include "util/base.h"

/* Paths, of which only the first may not be NULL. A file on standard input counts too. */
struct sources {
	const char *device, *header, *key;
};

void guard_sources(struct sources sources, const char *name, const struct stat *out);
bool guard_output(struct sources sources, const char *path, struct stat *out);

#endif /* GEMCRYPT_DISK_GUARD_H */
