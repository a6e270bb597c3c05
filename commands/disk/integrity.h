/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * dm-integrity's format. In 512-byte sectors, a device holds:
 *
 *	superblock (8) | journal | records | data | records | data | ...
 *
 * A block is dm-crypt's sector, and its record is what dm-crypt stores beside
 * it. Each run of records serves the run of data after it. Nothing here trusts
 * the disk, writes, prints or exits, and all reading goes through read_at().
 * A function that returns an int gives 0 or an errno. One that returns a string
 * gives what is wrong with the volume, or NULL.
 */
#ifndef GEMCRYPT_INTEGRITY_H
#define GEMCRYPT_INTEGRITY_H

#include "util/base.h"

#define SUPERBLOCK_SIZE		4096
#define MAX_RECORD_SIZE		255

#define FIXED_PADDING_VERSION	4	/* of the superblock: the newest that Linux 5.10 takes */

#define DEFAULT_INTERLEAVE	32768
#define MAX_DEFAULT_JOURNAL	(64 << 20)

#define SECTION_HEAD_SECTORS	8	/* where a journal section lists its entries */
#define STAMP_SIZE		8	/* at the end of each sector of the journal */

/* What the superblock says of where things are. All the rest follows from it. */
struct layout {
	size_t block_size, record_size;	/* in bytes */
	uint32_t sections;		/* of the journal */
	uint32_t interleave;		/* the 512-byte sectors of data in a run */
	bool legacy_padding;
};

/* Sizes and offsets are in bytes. */
struct integrity {
	int fd;
	uint64_t offset, device_size;
	struct layout layout;
	uint64_t stated_size;		/* of the data, as the superblock has it, or 0 */
	unsigned int version;		/* of the superblock */

	/* From integrity_place() */
	uint64_t blocks_that_fit;
	uint64_t capacity;		/* the most data that the kernel would map */
	uint64_t journal_offset;
	size_t section_size, section_entries, entry_size;
	uint64_t runs_offset;
	uint64_t run_blocks, run_records_size;
};

const char *integrity_place(struct integrity *in);
const char *integrity_load(struct integrity *in);
const char *integrity_check_padding(const struct integrity *in);
const char *integrity_default(struct integrity *in);
void integrity_make_superblock(const struct integrity *in, uint64_t size, uint8_t *super);
uint64_t integrity_run_left(const struct integrity *in, uint64_t block);
uint64_t integrity_record_at(const struct integrity *in, uint64_t block);
uint64_t integrity_data_at(const struct integrity *in, uint64_t block);
bool integrity_has_record(const struct integrity *in, uint64_t block);
int integrity_read(const struct integrity *in, uint64_t block, size_t count, uint8_t *data,
		   uint8_t *records);

#endif /* GEMCRYPT_INTEGRITY_H */
