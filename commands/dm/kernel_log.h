/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Counting the reads of an open volume that have failed their tags. dm-crypt has no counter. It
 * logs each, ten in five seconds at most, under a number that other devices had before. So we
 * put marks of our own in the same log, and count the lines in between.
 */
#ifndef GEMCRYPT_DM_KERNEL_LOG_H
#define GEMCRYPT_DM_KERNEL_LOG_H

#include "dm/active.h"

enum log_event { LOG_OPENED, LOG_SCRUB_BEGUN, LOG_SCRUB_PASSED, LOG_FAILURE };

struct kernel_log {
	struct log_line *lines;
	size_t count;
};

struct failures {
	bool known;		/* the log goes back to when the volume was opened */
	uint64_t count;		/* at least so many reads have failed since */
	uint64_t settled;	/* of those, from before a scrub that then found nothing */
};

void kernel_log_mark(dev_t volume, const char *uuid, enum log_event event);
void kernel_log_read(struct kernel_log *log);
struct failures kernel_log_failures(const struct kernel_log *log, const struct active *active);

#endif /* GEMCRYPT_DM_KERNEL_LOG_H */
