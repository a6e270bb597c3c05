// SPDX-License-Identifier: GPL-2.0-only

#include "disk/layout.h"
#include "disk/reader.h"
#include "util/progress.h"

/* The sectors that are tried: 0, 1, and then each so many times as far in as the last */
#define CLOSELY		2
#define ROUGHLY		16

struct search {
	struct volume *vol;
	struct integrity best;
	unsigned int best_score;
};

bool layout_equal(const struct layout *a, const struct layout *b)
{
	return a->block_size == b->block_size && a->record_size == b->record_size &&
	       a->sections == b->sections && a->interleave == b->interleave &&
	       a->legacy_padding == b->legacy_padding;
}

/* Read the volume by @in from now on. Return false if the cipher rules that out. */
static bool adopt(struct volume *vol, const struct integrity *in)
{
	*vol->integrity = *in;
	vol->segments[0].sector_size = in->layout.block_size;
	return cipher_set_record_size(&vol->segments[0].cipher, in->layout.record_size);
}

/* A candidate wins only if more sectors pass with it than with any before it. */
static void try(struct search *s, struct integrity in, unsigned int step)
{
	unsigned int score = 0;

	if (integrity_place(&in) || !adopt(s->vol, &in))
		return;
	for (uint64_t block = 0; block < in.blocks_that_fit; block = block * step ?: 1)
		score += volume_check(s->vol, block * in.layout.block_size) == SECTOR_PASSES;
	if (score > s->best_score) {
		s->best = in;
		s->best_score = score;
	}
}

/* Those with runs of records of the same size are @alike: they agree on the first sectors. */
static void try_interleaves(struct search *s, struct integrity in, bool alike)
{
	uint64_t records_size = in.run_records_size;

	for (int legacy = 0; legacy <= 1; legacy++) {
		in.layout.legacy_padding = legacy;
		for (in.layout.interleave = 1U << 31; in.layout.interleave;
		     in.layout.interleave /= 2)
			if (!integrity_place(&in) &&
			    (!alike || in.run_records_size == records_size))
				try(s, in, CLOSELY);
	}
}

/*
 * Try the kernel's default, and each length at which the journal's stamps end. With
 * @blindly, try instead every length that the kernel might have chosen by default.
 */
static void try_journals(struct search *s, struct integrity in, bool blindly)
{
	uint64_t limit;
	bool stamped = false;

	if (integrity_default(&in))
		return;
	try(s, in, CLOSELY);
	limit = MAX_DEFAULT_JOURNAL / in.section_size;
	progress_start_if_slow(MAX_DEFAULT_JOURNAL);
	for (uint32_t sections = 0; sections <= limit; sections++) {
		bool follows_stamps = stamped;

		in.layout.sections = sections;
		if (sections && integrity_place(&in))
			break;
		progress_update(min_u64(sections * in.section_size, MAX_DEFAULT_JOURNAL));
		stamped = !blindly &&
			  (journal_is_stamped(&in, sections, 0) ||
			   journal_is_stamped(&in, sections, in.section_size / SECTOR_SIZE - 1));
		if (stamped && sections == limit)
			limit++;
		if (follows_stamps && !stamped) {
			try(s, in, CLOSELY);
			try_interleaves(s, in, false);
		} else if (blindly) {
			struct integrity legacy = in;

			legacy.layout.legacy_padding = true;
			try(s, in, ROUGHLY);
			try(s, legacy, ROUGHLY);
		}
	}
	progress_break();
}

/* Without a header, the sector size may be unknown too. */
static void derive(struct search *s, struct integrity in, size_t sector_size, bool blindly)
{
	for (size_t size = MAX_SECTOR_SIZE; size >= SECTOR_SIZE && !s->best_score; size /= 2) {
		in.layout.block_size = size;
		if (!sector_size || size == sector_size)
			try_journals(s, in, blindly);
	}
}

/* Return what is wrong with the superblock, as far as that shows without the key. */
static const char *load_superblock(struct integrity *in, struct segment *seg, size_t record_size)
{
	const struct layout *layout = &in->layout;
	const char *problem = integrity_load(in);

	if (problem)
		return problem;
	if (seg->sector_size && seg->sector_size != layout->block_size)
		return text("has a dm-integrity superblock that gives %zu-byte sectors, not %zu",
			    layout->block_size, seg->sector_size);
	/* Whoever can change the superblock must not get to shorten an HMAC. */
	if (layout->record_size < record_size ||
	    !cipher_set_record_size(&seg->cipher, layout->record_size))
		return text("has a superblock that gives %zu-byte tags, which do not suit %s",
			    layout->record_size, seg->cipher.algorithm->name);
	return NULL;
}

/*
 * Put dm-integrity under the volume's segment, which must have its key. @record_size is
 * what the header expects, or 0. Return why there is no usable layout, or NULL. If the
 * layout is not the superblock's, vol->bad_superblock says why.
 */
const char *layout_find(struct volume *vol, size_t record_size)
{
	struct segment *seg = &vol->segments[0];
	struct integrity stated = { .fd = vol->fd, .offset = seg->offset,
				    .device_size = vol->device_size }, other = stated;
	const char *problem = load_superblock(&stated, seg, record_size);
	bool has_tags = seg->cipher.hmac || seg->cipher.algorithm->tag_size;
	size_t sector_size = seg->sector_size;
	struct search s = { .vol = vol };

	vol->integrity = allocated(malloc(sizeof(*vol->integrity)));
	if (has_tags && (problem || !layout_equal(&stated.layout, &vol->record.layout))) {
		if (!problem)
			try(&s, stated, CLOSELY);
		other.layout = vol->record.layout;
		if (other.layout.record_size >= record_size)
			try(&s, other, CLOSELY);
		other.layout.record_size = record_size ?: cipher_record_size(&seg->cipher);
		derive(&s, other, sector_size, false);
		if (problem)
			derive(&s, other, sector_size, true);
		if (s.best_score)
			try_interleaves(&s, s.best, true);
	}

	if (!problem && (!s.best_score || layout_equal(&s.best.layout, &stated.layout))) {
		adopt(vol, &stated);
		vol->bad_superblock = integrity_check_padding(&stated);
		return NULL;
	}
	if (!s.best_score)
		return problem;
	s.best.stated_size = 0;
	adopt(vol, &s.best);
	vol->bad_superblock = problem ?: "has a dm-integrity superblock with the wrong layout";
	return NULL;
}
