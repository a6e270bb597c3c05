// SPDX-License-Identifier: GPL-2.0-only
/*
 * dm-integrity's journal. A write is durable once it is here, so after a power cut
 * the newest version of a block may be nowhere else. The kernel would copy those
 * blocks to their places; we keep an index, and read them from the journal.
 *
 * The journal is a ring of sections. A section is eight sectors of entries, which
 * are dealt out to the eight in turn, and then one block for each entry.
 *
 * Every sector of the ring ends in a stamp, made of its position and of the lap
 * in which it was written. Laps count modulo 4. A section whose stamps do not all
 * agree was torn. An entry is
 *
 *	the block's first 512-byte sector (8) | the bytes that its stamps hide | record
 */

#include <stdlib.h>

#include "integrity.h"

#define LAPS		4
#define UNUSED_ENTRY	UINT32_MAX	/* in the upper half of the sector's number */

/* Enough for twice the largest default journal. A bigger one is indexed piece by piece. */
#ifndef INDEX_SIZE
#define INDEX_SIZE	(1 << 18)
#endif

#define CANNOT_READ	"has a journal that cannot be read"
#define DAMAGED(what)	"has a damaged journal: " what

struct version {
	uint64_t block;
	uint64_t age;		/* the entry's number, counted from the first to be replayed */
};

struct journal {
	const struct integrity *in;
	uint32_t first, replayed;	/* the sections that count */

	/* The newest version of each block in [from, until), in the blocks' order */
	uint64_t from, until;
	size_t count;
	struct version index[INDEX_SIZE];

	uint8_t section[];
};

static unsigned int lap_before(unsigned int lap)
{
	return (lap + LAPS - 1) % LAPS;
}

static uint64_t section_offset(const struct journal *j, uint64_t section)
{
	return j->in->journal_offset + section % j->in->sections * j->in->section_size;
}

static int read_section(struct journal *j, uint64_t section, size_t size)
{
	return read_at(j->in->fd, j->section, size, section_offset(j, section));
}

static int read_entries(struct journal *j, uint64_t section)
{
	return read_section(j, section, SECTION_HEAD_SECTORS * SECTOR_SIZE);
}

static const uint8_t *entry_at(const struct journal *j, size_t n)
{
	return j->section + n % SECTION_HEAD_SECTORS * SECTOR_SIZE +
	       n / SECTION_HEAD_SECTORS * j->in->entry_size;
}

/* Read a section, and set a bit in @laps for each lap that has stamped it. */
static const char *read_laps(struct journal *j, uint32_t section, unsigned int *laps)
{
	const uint64_t unit = 0x1111111111111111;

	if (read_section(j, section, j->in->section_size))
		return CANNOT_READ;
	*laps = 0;
	for (size_t i = 0; i < j->in->section_size / SECTOR_SIZE; i++) {
		uint64_t stamp = le_at(j->section + (i + 1) * SECTOR_SIZE - STAMP_SIZE, STAMP_SIZE);

		stamp ^= (uint64_t)section << 32 | i;
		if (!stamp || stamp % unit || stamp / unit > LAPS)
			return DAMAGED("a commit ID is wrong, or the journal is encrypted");
		*laps |= 1 << (stamp / unit - 1);
	}
	return NULL;
}

/*
 * Find the oldest section, which follows the last that the newest lap has reached,
 * and the @lap that it should bear. That is LAPS if nothing is to be replayed.
 */
static const char *find_first(struct journal *j, unsigned int *lap)
{
	unsigned int seen = 0, newest, laps;
	uint32_t reached[LAPS] = {};

	for (uint32_t section = 0; section < j->in->sections; section++) {
		const char *problem = read_laps(j, section, &laps);

		if (problem)
			return problem;
		seen |= laps;
		for (unsigned int i = 0; i < LAPS; i++)
			if (laps & 1 << i)
				reached[i] = section;
	}
	if (seen == (1 << LAPS) - 1)
		return DAMAGED("it has all four commit IDs at once");

	/* The highest lap is the newest, unless the count has wrapped around. */
	newest = 31 - __builtin_clz(seen);
	if (newest == LAPS - 1)
		newest = lap_before(__builtin_ctz(~seen));

	j->first = (reached[newest] + 1) % j->in->sections;
	*lap = j->first ? lap_before(newest) : newest;

	/* The kernel erases a journal with the lap opposite the newest. It was cut off at that. */
	if (!(seen & 1 << lap_before(newest)) && seen & 1 << lap_before(lap_before(newest)))
		*lap = LAPS;
	return NULL;
}

/* Go once around the ring, as far as the first section that is torn or out of turn. */
static const char *find_last(struct journal *j, unsigned int lap)
{
	uint32_t section = j->first;

	for (; lap < LAPS && j->replayed < j->in->sections; j->replayed++) {
		unsigned int laps;
		const char *problem = read_laps(j, section, &laps);

		if (problem || laps != 1U << lap)
			return problem;
		for (size_t n = 0; n < j->in->section_entries; n++) {
			uint64_t sector = le_at(entry_at(j, n), 8);

			if (sector >> 32 != UNUSED_ENTRY &&
			    sector % (j->in->block_size / SECTOR_SIZE))
				return DAMAGED("an entry starts in the middle of a sector");
		}
		if (++section == j->in->sections) {
			section = 0;
			lap = (lap + 1) % LAPS;
		}
	}
	return NULL;
}

/* free() releases *@result. */
const char *journal_load(struct journal **result, const struct integrity *in)
{
	struct journal *j = calloc(1, sizeof(*j) + in->section_size);
	const char *problem;
	unsigned int lap;

	if (!j)
		return "has a journal that there is no memory for";
	j->in = in;
	problem = find_first(j, &lap) ?: find_last(j, lap);
	if (problem)
		free(j);
	*result = problem ? NULL : j;
	return problem;
}

static int by_block(const void *left, const void *right)
{
	const struct version *a = left, *b = right;

	return (a->block > b->block) - (a->block < b->block);
}

static int by_block_and_newest_first(const void *left, const void *right)
{
	const struct version *a = left, *b = right;

	return by_block(a, b) ?: (a->age < b->age) - (a->age > b->age);
}

/* Sort the index and drop outdated versions. Beyond @limit blocks, narrow its range. */
static void compact_index(struct journal *j, size_t limit)
{
	size_t kept = 0;

	qsort(j->index, j->count, sizeof(*j->index), by_block_and_newest_first);
	for (size_t i = 0; i < j->count; i++)
		if (!kept || j->index[i].block != j->index[kept - 1].block)
			j->index[kept++] = j->index[i];
	if (kept > limit)
		j->until = j->index[limit].block;
	j->count = min_u64(kept, limit);
}

static int build_index(struct journal *j, uint64_t from)
{
	const struct integrity *in = j->in;

	j->from = from;
	j->until = in->blocks;	/* which also leaves out the unused entries */
	j->count = 0;
	for (uint64_t i = 0; i < j->replayed; i++) {
		int error = read_entries(j, j->first + i);

		if (error) {
			j->until = from;
			return error;
		}
		for (size_t n = 0; n < in->section_entries; n++) {
			uint64_t block = le_at(entry_at(j, n), 8) / (in->block_size / SECTOR_SIZE);

			if (j->count == INDEX_SIZE)
				compact_index(j, INDEX_SIZE / 2);
			if (block >= from && block < j->until)
				j->index[j->count++] =
					(struct version){ block, i * in->section_entries + n };
		}
	}
	compact_index(j, INDEX_SIZE);
	return 0;
}

static int read_version(struct journal *j, uint64_t age, uint8_t *data, uint8_t *record)
{
	const struct integrity *in = j->in;
	uint64_t section = j->first + age / in->section_entries;
	size_t n = age % in->section_entries;
	const uint8_t *field = entry_at(j, n) + sizeof(uint64_t);
	int error;

	error = read_entries(j, section) ?:
		read_at(in->fd, data, in->block_size, section_offset(j, section) +
			SECTION_HEAD_SECTORS * SECTOR_SIZE + n * in->block_size);
	if (error)
		return error;
	for (size_t end = SECTOR_SIZE; end <= in->block_size; end += SECTOR_SIZE) {
		memcpy(data + end - STAMP_SIZE, field, STAMP_SIZE);
		field += STAMP_SIZE;
	}
	memcpy(record, field, in->record_size);
	return 0;
}

/* If the journal has @block, replace @data and @record with its newest version. */
int journal_read(struct journal *j, uint64_t block, uint8_t *data, uint8_t *record, bool *found)
{
	const struct version wanted = { .block = block }, *version;
	int error = block < j->from || block >= j->until ? build_index(j, block) : 0;

	if (error)
		return error;
	version = bsearch(&wanted, j->index, j->count, sizeof(*j->index), by_block);
	*found = version;
	return version ? read_version(j, version->age, data, record) : 0;
}
