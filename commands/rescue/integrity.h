/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * dm-integrity's format. In 512-byte sectors, a device holds:
 *
 *	superblock (8) | journal | records | data | records | data | ...
 *
 * A block is dm-crypt's sector, and its record is what dm-crypt stores beside
 * it. Each run of records serves the run of data after it. Nothing here trusts
 * the disk, prints or exits, and all reading goes through read_at().
 */
#ifndef GEMCRYPT_INTEGRITY_H
#define GEMCRYPT_INTEGRITY_H

#include <endian.h>
#include <string.h>

#include "../common/common.h"

#define MAX_RECORD_SIZE		255

#define SECTION_HEAD_SECTORS	8	/* where a journal section lists its entries */
#define STAMP_SIZE		8	/* at the end of each sector of the journal */

/* Sizes and offsets are in bytes. */
struct integrity {
	int fd;
	size_t block_size, record_size;
	uint64_t blocks;		/* as the superblock says */
	uint64_t blocks_that_fit;	/* on the device as it is */

	uint64_t journal_offset;
	uint32_t sections;
	size_t section_size, section_entries, entry_size;

	uint64_t runs_offset;
	uint64_t run_blocks, run_records_size;
};

struct journal;

static inline uint64_t min_u64(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

/* The little-endian number in @size bytes */
static inline uint64_t le_at(const uint8_t *bytes, size_t size)
{
	uint64_t value = 0;

	memcpy(&value, bytes, size);
	return le64toh(value);
}

/* volume.c. This and the other functions that return an int give 0 or an errno. */
int read_at(int fd, void *buf, size_t len, uint64_t offset);

/* integrity.c. A string is what is wrong with the volume, and NULL is success. */
const char *integrity_load(struct integrity *in, int fd, uint64_t offset, uint64_t device_size);
uint64_t integrity_run_left(const struct integrity *in, uint64_t block);
int integrity_read(const struct integrity *in, struct journal *journal, uint64_t block,
		   size_t count, uint8_t *data, uint8_t *records);

/* journal.c */
const char *journal_load(struct journal **result, const struct integrity *in);
int journal_read(struct journal *journal, uint64_t block, uint8_t *data, uint8_t *record,
		 bool *found);

#endif /* GEMCRYPT_INTEGRITY_H */
