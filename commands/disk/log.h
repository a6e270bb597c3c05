/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Overwriting sectors that hold data. A sector and its record lie apart, and a power cut between
 * the two would destroy it. So both go through dm-integrity's journal, just as the kernel would
 * write them, where the reader finds them.
 */
#ifndef GEMCRYPT_DISK_LOG_H
#define GEMCRYPT_DISK_LOG_H

#include "disk/batch.h"

struct log {
	const struct luks *luks;
	uint32_t most;		/* sections that a batch may take */
	uint64_t turn;		/* how many sections have been written */
	uint8_t *bytes;		/* free() releases this */
};

void log_start(struct log *log, const struct luks *luks);
uint64_t log_batch_size(const struct log *log);
int log_write(struct log *log, const struct batch *batch);

#endif /* GEMCRYPT_DISK_LOG_H */
