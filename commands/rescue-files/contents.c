// SPDX-License-Identifier: GPL-2.0-only

#include "contents.h"
#include "names.h"
#include "util/io.h"

static uint8_t chunk[CHUNK_SIZE];

struct source {
	const struct inode *inode;
	const struct cipher *cipher;
};

static const char *read_into(uint8_t *bytes, const struct source *source, const struct run *run)
{
	int error = read_at(source->inode->dev->fd, bytes, run->size, run->device_offset);

	if (!error)
		cipher_decrypt_blocks(source->cipher, bytes, run->size, run->start);
	return problem_of(error);
}

static const char *read_in_place(const struct run *run, void *source)
{
	return read_into(chunk + run->start, source, run);
}

/* The inode and one attribute hold it, and either is far smaller than a chunk. */
static const char *read_inline(const struct inode *inode)
{
	struct ext2_inode copy = inode->raw;

	if (inode->encrypted)
		return "it is marked as both inline and encrypted";
	return problem_of(ext2fs_inline_data_get(inode->dev->fs, inode->number, &copy, chunk,
						 NULL));
}

const char *contents_read_whole(const uint8_t **bytes, const struct inode *inode,
				const struct cipher *cipher)
{
	*bytes = chunk;
	if (inode->size > sizeof(chunk))
		return "it is too large for its kind";
	memset(chunk, 0, inode->size);
	if (inode->raw.i_flags & EXT4_INLINE_DATA_FL)
		return read_inline(inode);
	return runs_each(inode, read_in_place, &(struct source){ inode, cipher });
}

const char *contents_read_run(const uint8_t **bytes, const struct inode *inode,
			      const struct cipher *cipher, const struct run *run)
{
	*bytes = chunk;
	return read_into(chunk, &(struct source){ inode, cipher }, run);
}

const char *contents_read_link(char **target, const struct inode *inode,
			       const struct cipher *cipher)
{
	const uint8_t *stored = (const uint8_t *)inode->raw.i_block;
	const uint32_t no_hash[2] = {};
	size_t size = inode->size;
	const char *problem;

	*target = NULL;
	if (inode->size >= inode->dev->fs->blocksize)
		return "it is too large for its kind";
	/* A target is encrypted as a name is, so its block is read as it lies. */
	if (size >= sizeof(inode->raw.i_block)) {
		problem = contents_read_whole(&stored, inode, &(struct cipher){});
		if (problem)
			return problem;
	}
	/* An encrypted one starts with its length, in two bytes. */
	if (!inode->encrypted)
		*target = name_decode(cipher, stored, size, no_hash);
	else if (size >= 2U + (stored[0] | stored[1] << 8))
		*target = name_decode(cipher, stored + 2, stored[0] | stored[1] << 8, no_hash);
	return *target ? NULL : "its target is damaged";
}
