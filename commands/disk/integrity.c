// SPDX-License-Identifier: GPL-2.0-only
/* dm-integrity's superblock, and where it puts each block and its record */

#include <strings.h>

#include "disk/integrity.h"
#include "util/io.h"

#define MAGIC			"integrt"
#define NEWEST_VERSION		5	/* later ones come only with flags that we refuse */

/* The fields of the superblock */
#define AT_VERSION		8
#define AT_LOG2_RUN_SECTORS	9
#define AT_RECORD_SIZE		10
#define AT_SECTIONS		12
#define AT_DATA_SECTORS		16
#define AT_FLAGS		24
#define AT_LOG2_BLOCK_SECTORS	28
#define AT_LOG2_BITMAP_BLOCKS	29	/* unused with a journal, but the kernel sets it */

#define LOG2_BITMAP_SECTORS	15

#define FLAG_FIXED_PADDING	0x08
#define FLAG_FIXED_HMAC		0x10	/* changes nothing where dm-crypt makes the tags */

/* A run of records is padded to a multiple of one of these. */
#define PADDING			4096
#define LEGACY_PADDING		(128 << 10)

#define CANNOT_READ		"has a dm-integrity superblock that cannot be read"

static const char *check_features(const uint8_t *super)
{
	static const struct {
		uint32_t flags;
		const char *refusal;
	} features[] = {
		{ 0x01, "has a superblock that we cannot follow: a journal MAC" },
		{ 0x02, "has a superblock that we cannot follow: tags being recalculated" },
		{ 0x04, "has a superblock that we cannot follow: a bitmap, and no journal" },
		{ 0x20, "has a superblock that we cannot follow: inline tags" },
		{ 0x40, "has a superblock that we cannot follow: keyed discards" },
		{ ~(FLAG_FIXED_PADDING | FLAG_FIXED_HMAC),
		  "has a superblock that we cannot follow: an unknown flag" },
	};

	if (memcmp(super, MAGIC, sizeof(MAGIC)))
		return "has no dm-integrity superblock where its data should start";
	for (size_t i = 0; i < COUNT(features); i++)
		if (le_at(super + AT_FLAGS, 4) & features[i].flags)
			return features[i].refusal;
	if (!super[AT_VERSION] || super[AT_VERSION] > NEWEST_VERSION)
		return "has a superblock that we cannot follow: an unknown version";
	if (!super[AT_LOG2_RUN_SECTORS])
		return "has a superblock that we cannot follow: its tags on a separate device";
	return NULL;
}

static bool is_power_of_2(uint64_t value, uint64_t min, uint64_t max)
{
	return value >= min && value <= max && !(value & (value - 1));
}

static uint64_t run_size(const struct integrity *in)
{
	return in->run_records_size + in->run_blocks * in->layout.block_size;
}

/* Work out where things are, from @in's offset, device size and layout. */
const char *integrity_place(struct integrity *in)
{
	const struct layout *layout = &in->layout;
	size_t block_size = layout->block_size;
	uint64_t room, last_run;

	if (!is_power_of_2(block_size, SECTOR_SIZE, MAX_SECTOR_SIZE))
		return "has a damaged dm-integrity superblock: the sector size is impossible";
	if (!is_power_of_2(layout->interleave, 8, 1U << 31))
		return "has a damaged dm-integrity superblock: the interleave is impossible";
	if (!layout->record_size || layout->record_size > MAX_RECORD_SIZE)
		return "has a damaged dm-integrity superblock: the tag size is impossible";
	if (!layout->sections)
		return "has a damaged dm-integrity superblock: there is no journal";

	in->run_blocks = layout->interleave / (block_size / SECTOR_SIZE);
	in->run_records_size = round_up(in->run_blocks * layout->record_size,
					layout->legacy_padding ? LEGACY_PADDING : PADDING);
	/* The place of these records would depend on the table's buffer_sectors. */
	if (layout->legacy_padding && in->run_blocks * block_size < LEGACY_PADDING)
		return "has a superblock that we cannot follow: legacy padding in short runs";

	/* journal.c describes an entry. */
	in->entry_size = round_up(sizeof(uint64_t) + block_size / SECTOR_SIZE * STAMP_SIZE +
				  layout->record_size, 8);
	in->section_entries = (SECTOR_SIZE - STAMP_SIZE) / in->entry_size * SECTION_HEAD_SECTORS;
	in->section_size = SECTION_HEAD_SECTORS * SECTOR_SIZE + in->section_entries * block_size;

	in->journal_offset = in->offset + SUPERBLOCK_SIZE;
	in->runs_offset = in->journal_offset + (uint64_t)layout->sections * in->section_size;
	if (in->offset > in->device_size || in->runs_offset > in->device_size)
		return "is truncated within dm-integrity's journal, or the superblock is damaged";

	room = in->device_size - in->runs_offset;
	last_run = room % run_size(in);
	in->blocks_that_fit = room / run_size(in) * in->run_blocks +
			      (last_run - min_u64(last_run, in->run_records_size)) / block_size;
	in->capacity = in->blocks_that_fit * block_size / MAX_SECTOR_SIZE * MAX_SECTOR_SIZE;
	return NULL;
}

/* One failed read is tried again. */
static int read_superblock(const struct integrity *in, uint8_t *bytes, size_t size)
{
	return read_at(in->fd, bytes, size, in->offset) ? read_at(in->fd, bytes, size, in->offset) :
							  0;
}

/* Its fields lie in the first sector, but the kernel reads it all. Call this to find out. */
const char *integrity_check_padding(const struct integrity *in)
{
	uint8_t super[SUPERBLOCK_SIZE];

	return read_superblock(in, super, sizeof(super)) ? CANNOT_READ : NULL;
}

/* Take the layout from the superblock, given @in's descriptor, offset and device size. */
const char *integrity_load(struct integrity *in)
{
	uint8_t super[SECTOR_SIZE];
	uint64_t sectors;

	if (in->offset > in->device_size || in->device_size - in->offset < SUPERBLOCK_SIZE)
		return "is truncated before its dm-integrity superblock";
	if (read_superblock(in, super, sizeof(super)))
		return CANNOT_READ;

	in->version = super[AT_VERSION];
	/* A shift that is too large leaves 0, which integrity_place() refuses. */
	in->layout = (struct layout){
		.block_size = (uint32_t)(512ULL << min_u64(super[AT_LOG2_BLOCK_SECTORS], 32)),
		.record_size = le_at(super + AT_RECORD_SIZE, 2),
		.sections = le_at(super + AT_SECTIONS, 4),
		.interleave = 1ULL << min_u64(super[AT_LOG2_RUN_SECTORS], 32),
		.legacy_padding = !(le_at(super + AT_FLAGS, 4) & FLAG_FIXED_PADDING),
	};
	/* The kernel takes no notice of this field, but to make it fit the device. */
	sectors = le_at(super + AT_DATA_SECTORS, 8);
	in->stated_size = 0;
	if (sectors <= INT64_MAX / SECTOR_SIZE && in->layout.block_size &&
	    !(sectors * SECTOR_SIZE % in->layout.block_size))
		in->stated_size = sectors * SECTOR_SIZE;
	return check_features(super) ?: integrity_place(in);
}

/* Complete a layout that has its two sizes, as the kernel would on formatting the device. */
const char *integrity_default(struct integrity *in)
{
	/* The kernel keeps the whole journal in memory, of which a 32-bit one has little. */
	uint64_t most = sizeof(long) == 8 ? MAX_DEFAULT_JOURNAL : MAX_DEFAULT_JOURNAL / 16;
	const char *problem;

	in->layout.interleave = DEFAULT_INTERLEAVE;
	in->layout.legacy_padding = false;
	in->layout.sections = 1;
	problem = integrity_place(in);
	if (problem)
		return problem;
	in->layout.sections = min_u64(in->device_size / 128, most) / in->section_size ?: 1;
	return integrity_place(in);
}

/* Fill SUPERBLOCK_SIZE bytes, for @size bytes of data. */
void integrity_make_superblock(const struct integrity *in, uint64_t size, uint8_t *super)
{
	const struct layout *layout = &in->layout;

	memset(super, 0, SUPERBLOCK_SIZE);
	memcpy(super, MAGIC, sizeof(MAGIC));
	super[AT_VERSION] = layout->legacy_padding ? 1 : FIXED_PADDING_VERSION;
	super[AT_LOG2_RUN_SECTORS] = ffs(layout->interleave) - 1;
	le_put(super + AT_RECORD_SIZE, 2, layout->record_size);
	le_put(super + AT_SECTIONS, 4, layout->sections);
	le_put(super + AT_DATA_SECTORS, 8, size / SECTOR_SIZE);
	le_put(super + AT_FLAGS, 4, layout->legacy_padding ? 0 : FLAG_FIXED_PADDING);
	super[AT_LOG2_BLOCK_SECTORS] = ffs(layout->block_size / SECTOR_SIZE) - 1;
	super[AT_LOG2_BITMAP_BLOCKS] = LOG2_BITMAP_SECTORS - super[AT_LOG2_BLOCK_SECTORS];
}

/* How many blocks lie side by side from @block on */
uint64_t integrity_run_left(const struct integrity *in, uint64_t block)
{
	return in->run_blocks - block % in->run_blocks;
}

static uint64_t run_at(const struct integrity *in, uint64_t block)
{
	return in->runs_offset + block / in->run_blocks * run_size(in);
}

uint64_t integrity_record_at(const struct integrity *in, uint64_t block)
{
	return run_at(in, block) + block % in->run_blocks * in->layout.record_size;
}

uint64_t integrity_data_at(const struct integrity *in, uint64_t block)
{
	return run_at(in, block) + in->run_records_size +
	       block % in->run_blocks * in->layout.block_size;
}

/* The last run has room for more records than blocks. */
bool integrity_has_record(const struct integrity *in, uint64_t block)
{
	return integrity_record_at(in, block) + in->layout.record_size <= in->device_size;
}

/* Read @count blocks of one run, and their records, from their places. */
int integrity_read(const struct integrity *in, uint64_t block, size_t count, uint8_t *data,
		   uint8_t *records)
{
	const struct layout *layout = &in->layout;

	return read_at(in->fd, data, count * layout->block_size, integrity_data_at(in, block)) ?:
	       read_at(in->fd, records, count * layout->record_size,
		       integrity_record_at(in, block));
}
