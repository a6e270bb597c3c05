/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What dm-crypt does to a sector: its IV, its tag, encryption and decryption. A segment
 * is one line of dm-crypt's table. Sizes and positions are in bytes.
 */
#ifndef GEMCRYPT_DISK_SEGMENT_H
#define GEMCRYPT_DISK_SEGMENT_H

#include "disk/cipher.h"

#define TO_THE_END	UINT64_MAX

/* Every question about a sector has three answers. The last justifies no conclusion. */
enum verdict {
	SECTOR_PASSES,
	SECTOR_FAILS,		/* its tag, having been read */
	SECTOR_UNREADABLE,
};

static inline enum verdict verdict_best(enum verdict a, enum verdict b)
{
	return a < b ? a : b;
}

enum segment_kind {
	SEGMENT_CRYPT,
	SEGMENT_CLEAR,	/* one side of an unfinished encryption or decryption in place */
	SEGMENT_TORN,	/* being reencrypted when the machine stopped */
};

struct segment {
	enum segment_kind kind;
	int number;			/* in the LUKS2 header */
	uint64_t offset;		/* on the device */
	uint64_t size;			/* of the plaintext, or TO_THE_END */
	uint64_t iv_offset;		/* in units of SECTOR_SIZE */
	size_t sector_size;
	bool iv_large_sectors;
	struct cipher cipher;
};

enum opening { NOT_OPENED, OPENED, OPENED_BY_OLD_KEY };

enum opening segment_decrypt(const struct segment *seg, uint8_t *sector, const uint8_t *record,
			     uint64_t pos);
void segment_seal(const struct segment *seg, uint8_t *data, uint8_t *records, const uint8_t *plain,
		  uint64_t pos, size_t count);
void segment_make_end_mark(const struct segment *seg, uint8_t *record, uint64_t pos);
bool segment_is_end_mark(const struct segment *seg, const uint8_t *record, uint64_t pos);

#endif /* GEMCRYPT_DISK_SEGMENT_H */
