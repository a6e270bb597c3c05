/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reading all of an open volume, and listing what fails. This needs no key: it reads through
 * the kernel, past the page cache.
 */
#ifndef GEMCRYPT_VOLUME_SCAN_H
#define GEMCRYPT_VOLUME_SCAN_H

#include "volume/history.h"

#define STRIDE	(4 << 20)	/* how much is read or written at once */

struct scan {
	const char *name;
	int fd, tags_fd;
	size_t sector_size;
	uint64_t size;
	uint8_t *buffer;	/* of STRIDE bytes */
	uint64_t limit;		/* in bytes a second, or 0 */
	bool quiet;		/* do not print the ranges */

	struct history history;	/* has how far this has got, and what it has found */
	size_t printed;
	uint64_t good_end;	/* of the last sector that passes */
	bool has_dm_raid;
};

enum verdict scan_judge(const struct scan *s, uint64_t pos);
void scan_all(struct scan *s);

#endif /* GEMCRYPT_VOLUME_SCAN_H */
