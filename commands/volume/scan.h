/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reading all of an open volume, and listing what fails. This needs no key: it reads through
 * the kernel, past the page cache.
 */
#ifndef GEMCRYPT_VOLUME_SCAN_H
#define GEMCRYPT_VOLUME_SCAN_H

#include "disk/segment.h"

#define STRIDE	(4 << 20)	/* how much is read or written at once */

struct range {
	uint64_t start, end;
};

struct scan {
	const char *name;
	int fd, tags_fd;
	size_t sector_size;
	uint64_t size;
	uint8_t *buffer;	/* of STRIDE bytes */

	enum verdict verdict;	/* of the range that is being added to */
	struct range current;
	uint64_t bytes[SECTOR_UNREADABLE + 1], good_end;
	bool has_dm_raid;

	struct range *bad;	/* those that fail their tags, if they are to be erased */
	size_t count;
	bool erasing;
};

enum verdict scan_judge(const struct scan *s, uint64_t pos);
void scan_add_bad(struct scan *s, uint64_t start, uint64_t end);
void print_damage(uint64_t start, uint64_t end, enum verdict verdict);
void scan_all(struct scan *s);

#endif /* GEMCRYPT_VOLUME_SCAN_H */
