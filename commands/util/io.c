// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "util/io.h"

#define BOUNCE_BLOCKS	512

static int transfer(int fd, uint8_t *buf, size_t len, uint64_t offset, bool writing)
{
	for (size_t done = 0; done < len;) {
		ssize_t n = writing ? pwrite(fd, buf + done, len - done, offset + done) :
				      pread(fd, buf + done, len - done, offset + done);

		if (n <= 0)
			return n ? errno : ENXIO;
		done += n;
	}
	return 0;
}

/* A block device takes direct I/O only in whole blocks, and from an aligned address. */
static int transfer_blocks(int fd, uint8_t *buf, size_t len, uint64_t offset, bool writing)
{
	unsigned int block;
	uint8_t *bounce;
	int error = 0;

	if (!(fcntl(fd, F_GETFL) & O_DIRECT) || ioctl(fd, BLKSSZGET, &block) ||
	    !(((uintptr_t)buf | len | offset) % block))
		return transfer(fd, buf, len, offset, writing);

	bounce = allocated(aligned_alloc(block, BOUNCE_BLOCKS * block));
	for (size_t piece; len && !error; buf += piece, offset += piece, len -= piece) {
		size_t head = offset % block, whole;

		piece = min_u64(len, BOUNCE_BLOCKS * block - head);
		whole = round_up(head + piece, block);
		if (!writing || piece != whole)
			error = transfer(fd, bounce, whole, offset - head, false);
		if (!error && writing) {
			memcpy(bounce + head, buf, piece);
			error = transfer(fd, bounce, whole, offset - head, true);
		} else if (!error) {
			memcpy(buf, bounce + head, piece);
		}
	}
	free(bounce);
	return error;
}

/* Any other error of a read, such as an unplugged disk's, is no fault of the sector. */
bool is_bad_sector(int error)
{
	return error == EIO || error == ENODATA || error == EILSEQ;
}

int read_at(int fd, void *buf, size_t len, uint64_t offset)
{
	return transfer_blocks(fd, buf, len, offset, false);
}

int write_at(int fd, const void *buf, size_t len, uint64_t offset)
{
	return transfer_blocks(fd, (void *)buf, len, offset, true);
}
