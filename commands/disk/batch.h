/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Sealing sectors and writing them straight to the disk. The kernel takes no part, so a write
 * that fails harms no volume that is open.
 */
#ifndef GEMCRYPT_DISK_BATCH_H
#define GEMCRYPT_DISK_BATCH_H

#include "disk/luks.h"

/*
 * A batch of this size has at least 64 KiB of records, the most that the kernel caches as one
 * block: see fill_beyond().
 */
#define BATCH_SIZE	(8 << 20)
#define BATCH_SECTORS	(BATCH_SIZE / SECTOR_SIZE)

enum part { DATA, RECORDS };

/* Sectors that lie side by side on the disk */
struct batch {
	ALIGNED uint8_t data[BATCH_SIZE + MAX_SECTOR_SIZE];
	uint8_t records[BATCH_SECTORS * MAX_RECORD_SIZE];
	uint8_t old_records[BATCH_SECTORS * MAX_RECORD_SIZE];
	bool keep[BATCH_SECTORS];	/* what is on the disk passes its tag */
	const struct luks *luks;
	uint64_t block;
	size_t count;
};

struct batch *batch_new(const struct luks *luks);
uint64_t batch_place(struct batch *batch, uint64_t from, uint64_t to);
void batch_seal_zeros(void *argument);
const char *batch_find_kept(struct batch *batch);
int batch_write(const struct batch *batch, enum part part, size_t first, size_t end);
int batch_write_all(const struct batch *batch);
int batch_commit_growth(const struct batch *batch, uint64_t size);

#endif /* GEMCRYPT_DISK_BATCH_H */
