/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reading a volume's plaintext in user space, as dm-crypt and dm-integrity would.
 * gemcrypt-rescue copies it this way. gemcrypt-volume learns what is on a disk before it
 * lets the kernel, or itself, write there. So the two agree on every volume.
 *
 * A reader reads ahead, and keeps what it has read. Make one for each trip over the volume.
 */
#ifndef GEMCRYPT_DISK_READER_H
#define GEMCRYPT_DISK_READER_H

#include "disk/volume.h"

#define CHUNK_SIZE	(1 << 20)	/* the most that is read at once */

struct reader;

/* A stretch of sectors with the same verdict and key */
struct extent {
	enum verdict verdict;
	bool under_old_key;
	size_t size;
	const uint8_t *data;		/* the plaintext, if they pass */
	int error;			/* the disk's errno, if they are unreadable */
};

struct reader *reader_new(const struct volume *vol);
struct extent reader_read(struct reader *reader, uint64_t pos, uint64_t end);
enum verdict volume_check(const struct volume *vol, uint64_t pos);
enum verdict volume_check_key(const struct volume *vol, uint64_t size, uint64_t most);

#endif /* GEMCRYPT_DISK_READER_H */
