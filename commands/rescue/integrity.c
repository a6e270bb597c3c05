// SPDX-License-Identifier: GPL-2.0-only
/* dm-integrity's superblock, and where it puts each block and its record */

#include "integrity.h"

#define SUPERBLOCK_SIZE		4096
#define NEWEST_VERSION		7

/* The fields of the superblock */
#define AT_VERSION		8
#define AT_LOG2_RUN_SECTORS	9
#define AT_RECORD_SIZE		10
#define AT_SECTIONS		12
#define AT_DATA_SECTORS		16
#define AT_FLAGS		24
#define AT_LOG2_BLOCK_SECTORS	28

#define FLAG_FIXED_PADDING	0x08
#define FLAG_FIXED_HMAC		0x10	/* changes nothing where dm-crypt makes the tags */

/* A run of records is padded to a multiple of one of these. */
#define PADDING			4096
#define LEGACY_PADDING		(128 << 10)

#define DAMAGED(what)		"has a damaged dm-integrity superblock: " what
#define UNSUPPORTED(what)	"uses dm-integrity with " what ", which this tool cannot read"

static uint64_t round_up(uint64_t value, uint64_t unit)
{
	return (value + unit - 1) / unit * unit;
}

static const char *check_features(const uint8_t *super)
{
	static const struct {
		uint32_t flags;
		const char *refusal;
	} features[] = {
		{ 0x01, UNSUPPORTED("a journal MAC") },
		{ 0x02, UNSUPPORTED("tags that are being recalculated") },
		{ 0x04, UNSUPPORTED("a bitmap in place of the journal") },
		{ 0x20, UNSUPPORTED("inline tags") },
		{ 0x40, UNSUPPORTED("keyed discards") },
		{ ~(FLAG_FIXED_PADDING | FLAG_FIXED_HMAC), UNSUPPORTED("an unknown flag") },
	};

	if (memcmp(super, "integrt", 8))
		return "has no dm-integrity superblock where its data should start";
	if (!super[AT_VERSION] || super[AT_VERSION] > NEWEST_VERSION)
		return UNSUPPORTED("an unknown version of the superblock");
	for (size_t i = 0; i < sizeof(features) / sizeof(*features); i++)
		if (le_at(super + AT_FLAGS, 4) & features[i].flags)
			return features[i].refusal;
	if (!super[AT_LOG2_RUN_SECTORS])
		return UNSUPPORTED("its tags on a separate device");
	return NULL;
}

static const char *parse_sizes(struct integrity *in, const uint8_t *super)
{
	unsigned int log2_run = super[AT_LOG2_RUN_SECTORS];
	unsigned int log2_block = super[AT_LOG2_BLOCK_SECTORS];
	bool legacy = !(le_at(super + AT_FLAGS, 4) & FLAG_FIXED_PADDING);
	uint64_t sectors = le_at(super + AT_DATA_SECTORS, 8);

	in->record_size = le_at(super + AT_RECORD_SIZE, 2);
	in->sections = le_at(super + AT_SECTIONS, 4);
	if (log2_block > 3)
		return DAMAGED("the sector size is impossible");
	if (log2_run < 3 || log2_run > 31)
		return DAMAGED("the interleave is impossible");
	if (!in->record_size || in->record_size > MAX_RECORD_SIZE)
		return DAMAGED("the tag size is impossible");
	if (!in->sections)
		return DAMAGED("there is no journal");
	if (!sectors || sectors > INT64_MAX / SECTOR_SIZE || sectors % (1 << log2_block))
		return DAMAGED("the size of the data is impossible");

	in->block_size = SECTOR_SIZE << log2_block;
	in->blocks = sectors >> log2_block;
	in->run_blocks = 1ULL << (log2_run - log2_block);
	in->run_records_size = round_up(in->run_blocks * in->record_size,
					legacy ? LEGACY_PADDING : PADDING);
	/* The place of these records would depend on the table's buffer_sectors. */
	if (legacy && in->run_blocks * in->block_size < LEGACY_PADDING)
		return UNSUPPORTED("legacy padding and an interleave under 256 sectors");

	/* journal.c describes an entry. */
	in->entry_size = round_up(sizeof(uint64_t) + (STAMP_SIZE << log2_block) +
				  in->record_size, 8);
	in->section_entries = (SECTOR_SIZE - STAMP_SIZE) / in->entry_size * SECTION_HEAD_SECTORS;
	in->section_size = SECTION_HEAD_SECTORS * SECTOR_SIZE +
			   in->section_entries * in->block_size;
	return NULL;
}

static uint64_t run_size(const struct integrity *in)
{
	return in->run_records_size + in->run_blocks * in->block_size;
}

/* Read the superblock at @offset. */
const char *integrity_load(struct integrity *in, int fd, uint64_t offset, uint64_t device_size)
{
	uint8_t super[SECTOR_SIZE];
	uint64_t room, last_run;
	const char *problem;

	if (offset > device_size || device_size - offset < SUPERBLOCK_SIZE)
		return "is truncated before its dm-integrity superblock";
	if (read_at(fd, super, sizeof(super), offset))
		return "has a dm-integrity superblock that cannot be read";
	problem = check_features(super) ?: parse_sizes(in, super);
	if (problem)
		return problem;

	in->fd = fd;
	in->journal_offset = offset + SUPERBLOCK_SIZE;
	in->runs_offset = in->journal_offset + (uint64_t)in->sections * in->section_size;
	if (in->runs_offset > device_size)
		return "is truncated within dm-integrity's journal, or the superblock is damaged";

	room = device_size - in->runs_offset;
	last_run = room % run_size(in);
	in->blocks_that_fit = room / run_size(in) * in->run_blocks +
			      (last_run - min_u64(last_run, in->run_records_size)) / in->block_size;
	return NULL;
}

/* How many blocks lie side by side from @block on */
uint64_t integrity_run_left(const struct integrity *in, uint64_t block)
{
	return in->run_blocks - block % in->run_blocks;
}

/* Read @count blocks of one run, and their records. @journal may be NULL. */
int integrity_read(const struct integrity *in, struct journal *journal, uint64_t block,
		   size_t count, uint8_t *data, uint8_t *records)
{
	uint64_t run = in->runs_offset + block / in->run_blocks * run_size(in);
	uint64_t index = block % in->run_blocks;
	int error;

	error = read_at(in->fd, data, count * in->block_size,
			run + in->run_records_size + index * in->block_size) ?:
		read_at(in->fd, records, count * in->record_size, run + index * in->record_size);

	for (size_t i = 0; journal && i < count; i++) {
		bool found;
		int journal_error = journal_read(journal, block + i, data + i * in->block_size,
						 records + i * in->record_size, &found);

		/* An error in the run matters only to a block that the journal lacks. */
		if (journal_error || (error && !found))
			return journal_error ?: error;
	}
	return journal ? 0 : error;
}
