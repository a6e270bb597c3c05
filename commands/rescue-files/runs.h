/* SPDX-License-Identifier: GPL-2.0-only */
/* Where an inode's data lies, whether extents or a block map say so */
#ifndef GEMCRYPT_FILES_RUNS_H
#define GEMCRYPT_FILES_RUNS_H

#include "inode.h"

/* Whole blocks that are adjacent both in the file and on the device. All are in bytes. */
struct run {
	uint64_t start, size;
	uint64_t device_offset;
};

typedef const char *run_fn(const struct run *run, void *data);

/*
 * Call @fn for each run, in the file's order and up to its last block. What lies
 * between them reads as zeros: holes, and extents that were allocated but never
 * written. Stop at the first problem, the map's or @fn's, and return it.
 */
const char *runs_each(const struct inode *inode, run_fn *fn, void *data);

#endif /* GEMCRYPT_FILES_RUNS_H */
