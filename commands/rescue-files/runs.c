// SPDX-License-Identifier: GPL-2.0-only

#include "runs.h"

struct run_walk {
	ext2_filsys fs;
	run_fn *fn;
	void *data;
	uint64_t blocks;	/* that the file's size covers */
	uint64_t next;		/* the first block that no extent has covered yet */
	struct run run;		/* held back, since more may join it */
	const char *problem;
};

static void flush(struct run_walk *walk)
{
	if (walk->run.size && !walk->problem)
		walk->problem = walk->fn(&walk->run, walk->data);
	walk->run.size = 0;
}

/* Return whether to go on. */
static bool add(struct run_walk *walk, uint64_t logical, uint64_t physical, uint64_t count,
		bool written)
{
	uint64_t block_size = walk->fs->blocksize;
	struct run *run = &walk->run;

	if (!count || logical < walk->next || physical <= walk->fs->super->s_first_data_block ||
	    physical + count > ext2fs_blocks_count(walk->fs->super)) {
		walk->problem = "its map of blocks is damaged";
		return false;
	}
	walk->next = logical + count;
	/* One that is out of order may only look as if it lay past the end, so check the rest. */
	if (!written || logical >= walk->blocks)
		return true;

	if (logical * block_size != run->start + run->size ||
	    physical * block_size != run->device_offset + run->size) {
		flush(walk);
		run->start = logical * block_size;
		run->device_offset = physical * block_size;
	}
	run->size += min_u64(count, walk->blocks - logical) * block_size;
	return !walk->problem;
}

static errcode_t walk_extents(struct run_walk *walk, const struct inode *inode)
{
	struct ext2_inode copy = inode->raw;
	ext2_extent_handle_t handle;
	struct ext2fs_extent extent;
	errcode_t error = ext2fs_extent_open2(walk->fs, inode->number, &copy, &handle);

	if (error)
		return error;
	for (int step = EXT2_EXTENT_ROOT;; step = EXT2_EXTENT_NEXT_LEAF) {
		error = ext2fs_extent_get(handle, step, &extent);
		if (error)
			break;
		if (extent.e_flags & EXT2_EXTENT_FLAGS_LEAF &&
		    !add(walk, extent.e_lblk, extent.e_pblk, extent.e_len,
			 !(extent.e_flags & EXT2_EXTENT_FLAGS_UNINIT)))
			break;
	}
	ext2fs_extent_free(handle);
	return error == EXT2_ET_EXTENT_NO_NEXT ? 0 : error;
}

static int visit_block(ext2_filsys fs, blk64_t *physical, e2_blkcnt_t logical, blk64_t parent,
		       int parent_offset, void *data)
{
	struct run_walk *walk = data;

	if ((uint64_t)logical >= walk->blocks || !add(walk, logical, *physical, 1, true))
		return BLOCK_ABORT;
	return 0;
}

const char *runs_each(const struct inode *inode, run_fn *fn, void *data)
{
	ext2_filsys fs = inode->dev->fs;
	struct run_walk walk = { .fs = fs, .fn = fn, .data = data };
	errcode_t error;

	walk.blocks = round_up(inode->size, fs->blocksize) / fs->blocksize;
	if (inode->raw.i_flags & EXT4_EXTENTS_FL)
		error = walk_extents(&walk, inode);
	else
		error = ext2fs_block_iterate3(fs, inode->number,
					      BLOCK_FLAG_READ_ONLY | BLOCK_FLAG_DATA_ONLY, NULL,
					      visit_block, &walk);
	flush(&walk);
	return walk.problem ?: problem_of(error);
}
