/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Where a volume's sectors are, and how they are encrypted. A volume is a list of segments,
 * like a device-mapper table. An authenticated one has a single segment, which lies on
 * dm-integrity. Sizes and positions are in bytes.
 */
#ifndef GEMCRYPT_DISK_VOLUME_H
#define GEMCRYPT_DISK_VOLUME_H

#include "disk/replay.h"
#include "disk/size_record.h"

#define MAX_SEGMENTS	32

struct volume {
	const char *path;
	int fd;
	uint64_t device_size;
	struct segment segments[MAX_SEGMENTS];
	size_t count;

	/* If it lies on dm-integrity */
	struct size_record record;
	struct integrity *integrity;
	const char *bad_superblock;	/* why the kernel must not be given it, or NULL */
	struct replay *replay;		/* NULL leaves the journal out */
};

void volume_load_journal(struct volume *vol);
void volume_drop_journal(struct volume *vol);
void volume_close(struct volume *vol);

#endif /* GEMCRYPT_DISK_VOLUME_H */
