/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The size record keeps a volume's size and layout in its LUKS2 header. It is a token with no
 * keyslots, which other programs pass over. A requirement, or a fixed size in the segment,
 * would lock them out.
 */
#ifndef GEMCRYPT_DISK_SIZE_RECORD_H
#define GEMCRYPT_DISK_SIZE_RECORD_H

#include "disk/integrity.h"

#define MAX_TOKENS	32

struct crypt_device;

struct size_record {
	uint64_t size;			/* of the plaintext, or 0 if there is no record */
	uint64_t filled;		/* how far a format or a resize has got, or 0 */
	struct layout layout;
};

void record_read(struct size_record *record, struct crypt_device *cd);
bool record_shows_unfinished_format(const struct size_record *record);
int record_write(const struct size_record *record, struct crypt_device *cd);

#endif /* GEMCRYPT_DISK_SIZE_RECORD_H */
