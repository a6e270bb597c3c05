// SPDX-License-Identifier: GPL-2.0-only

#include "contents.h"
#include "copy.h"
#include "report.h"

struct copy {
	struct archive *pax;
	const struct node *node;
	uint64_t done;

	/* The unreadable bytes just before @done, which have yet to be reported */
	uint64_t lost;
	const char *problem;
};

static const char *mark_data(const struct run *run, void *entry)
{
	archive_entry_sparse_add_entry(entry, run->start,
				       min_u64(run->size, archive_entry_size(entry) - run->start));
	return NULL;
}

static const char *mark_holes(struct archive_entry *entry, const struct inode *inode)
{
	const char *problem;

	if (inode->raw.i_flags & EXT4_INLINE_DATA_FL)
		return NULL;
	problem = runs_each(inode, mark_data, entry);
	/* With no data at all, only this tells it from a file with no holes. */
	archive_entry_sparse_add_entry(entry, inode->size, 0);
	return problem;
}

static void report_lost(struct copy *copy)
{
	if (copy->lost)
		report_loss(copy->node->path, "bytes %" PRIu64 " to %" PRIu64 " became zeros: %s",
			    copy->done - copy->lost, copy->done - 1, copy->problem);
	copy->lost = 0;
}

static void skip_to(struct copy *copy, uint64_t position)
{
	if (position == copy->done)
		return;
	report_lost(copy);
	pax_write_zeros(copy->pax, position - copy->done);
	copy->done = position;
}

static void copy_in_steps(struct copy *copy, const struct run *run, uint64_t step)
{
	const struct inode *inode = &copy->node->inode;
	unsigned int block_size = inode->dev->fs->blocksize;

	for (uint64_t at = 0; at < run->size; at += step) {
		struct run piece = {
			run->start + at, min_u64(step, run->size - at), run->device_offset + at
		};
		uint64_t size = min_u64(piece.size, inode->size - piece.start);
		const uint8_t *bytes;
		const char *problem = contents_read_run(&bytes, inode, &copy->node->cipher, &piece);

		if (problem && piece.size > block_size) {
			copy_in_steps(copy, &piece, block_size);
			continue;
		}
		if (problem) {
			pax_write_zeros(copy->pax, size);
			copy->lost += size;
			copy->problem = problem;
		} else {
			report_lost(copy);
			pax_write(copy->pax, bytes, size);
		}
		copy->done += size;
	}
}

static const char *copy_run(const struct run *run, void *copy)
{
	skip_to(copy, run->start);
	copy_in_steps(copy, run, CHUNK_SIZE);
	return NULL;
}

static void copy_large(struct archive *pax, const struct node *node)
{
	struct copy copy = { .pax = pax, .node = node };
	const char *problem = runs_each(&node->inode, copy_run, &copy);

	report_lost(&copy);
	/* The map could be read a moment ago, but the disk may be dying. */
	if (problem)
		report_loss(node->path, "the bytes from %" PRIu64 " on became zeros: %s", copy.done,
			    problem);
	skip_to(&copy, node->inode.size);
}

const char *copy_file(struct archive *pax, struct archive_entry *entry, const struct node *node)
{
	const struct inode *inode = &node->inode;
	bool is_large = inode->size > CHUNK_SIZE && !(inode->raw.i_flags & EXT4_INLINE_DATA_FL);
	const uint8_t *bytes = NULL;
	const char *problem;

	archive_entry_set_size(entry, inode->size);
	problem = mark_holes(entry, inode);
	if (!problem && !is_large)
		problem = contents_read_whole(&bytes, inode, &node->cipher);
	if (problem)
		return problem;
	pax_write_header(pax, entry);
	if (is_large)
		copy_large(pax, node);
	else
		pax_write(pax, bytes, inode->size);
	return NULL;
}
