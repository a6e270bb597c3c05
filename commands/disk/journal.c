// SPDX-License-Identifier: GPL-2.0-only
/*
 * The journal is a ring of sections. A section starts with a list of entries, which are
 * dealt out to its first eight sectors in turn. One block for each entry follows.
 *
 * Every sector of the ring ends in a stamp, which the kernel calls a commit ID. It is made
 * of the sector's position, and of the lap around the ring in which it was written. Laps
 * count modulo 4. A section whose stamps do not all agree was torn. An entry is
 *
 *	the block's first 512-byte sector (8) | the bytes that its stamps hide | record
 */

#include "disk/journal.h"
#include "util/io.h"

#define LAPS		4
#define ALL_LAPS	((1 << LAPS) - 1)
#define LAP_STEP	0x1111111111111111
#define UNUSED_ENTRY	UINT32_MAX	/* in the upper half of the sector's number */
#define PAYLOAD_SIZE	(SECTOR_SIZE - STAMP_SIZE)

/* What a sector's stamp shows is the bit of a lap, or one of these. */
#define UNSTAMPED	(1 << LAPS)
#define UNREAD		(2 << LAPS)

/* A note takes the place of the first entry. While it is under way, it has this for a stamp. */
#define AT_NOTE_ID	8
#define AT_NOTE_LOSS	(AT_NOTE_ID + NOTE_ID_SIZE)
#define UNDER_WAY	"gemcrypt"

#define NO_SECTION	UINT32_MAX

struct summary {
	uint8_t stamps;		/* those of all the section's sectors */
	bool idle;		/* it is undamaged, and none of its entries is in use */
};

static unsigned int lap_before(unsigned int lap)
{
	return (lap + LAPS - 1) % LAPS;
}

static uint64_t stamp(uint32_t section, size_t sector, unsigned int lap)
{
	return (uint64_t)LAP_STEP * (lap + 1) ^ ((uint64_t)section << 32 | sector);
}

static unsigned int parse_stamp(const uint8_t *bytes, uint32_t section, size_t sector)
{
	for (unsigned int lap = 0; lap < LAPS; lap++)
		if (le_at(bytes + PAYLOAD_SIZE, STAMP_SIZE) == stamp(section, sector, lap))
			return 1 << lap;
	return UNSTAMPED;
}

static uint64_t section_offset(const struct integrity *in, uint32_t section)
{
	return in->journal_offset + (uint64_t)section * in->section_size;
}

static size_t entry_offset(const struct integrity *in, size_t n)
{
	return n % SECTION_HEAD_SECTORS * SECTOR_SIZE + n / SECTION_HEAD_SECTORS * in->entry_size;
}

static bool is_unused(const uint8_t *entry)
{
	return le_at(entry, 8) >> 32 == UNUSED_ENTRY;
}

static void make_unused(const struct integrity *in, uint8_t *entry)
{
	memset(entry, 0, in->entry_size);
	le_put(entry, 8, (uint64_t)UNUSED_ENTRY << 32);
}

/* If the section cannot be read at once, each of its sectors gets a try of its own. */
static void load_section(struct journal *j, uint32_t section)
{
	const struct integrity *in = j->in;
	uint64_t offset = section_offset(in, section);
	int error;

	if (j->loaded == section)
		return;
	error = read_at(in->fd, j->section, in->section_size, offset);
	for (size_t i = 0; i < in->section_size / SECTOR_SIZE; i++) {
		uint8_t *bytes = j->section + i * SECTOR_SIZE;

		if (error && read_at(in->fd, bytes, SECTOR_SIZE, offset + i * SECTOR_SIZE))
			j->stamps[i] = UNREAD;
		else
			j->stamps[i] = parse_stamp(bytes, section, i);
	}
	j->loaded = section;
}

static struct summary summarize(struct journal *j, uint32_t section)
{
	struct summary sum = {};

	load_section(j, section);
	for (size_t i = 0; i < j->in->section_size / SECTOR_SIZE; i++)
		sum.stamps |= j->stamps[i];
	sum.idle = !(sum.stamps & ~ALL_LAPS);
	for (size_t n = 0; sum.idle && n < j->in->section_entries; n++)
		sum.idle = is_unused(j->section + entry_offset(j->in, n));
	return sum;
}

/*
 * Nothing on the disk points to the ring's oldest section, so it has to be found from the
 * stamps, and in just the way that the kernel will find it. The newest lap has overwritten the
 * ring from section 0 up to some section, and the one after that is the oldest. From there the
 * kernel replays once around the ring, but stops at a section that has a stamp of another lap
 * than it should: a power cut came while that one was written.
 *
 * @laps has a bit for each lap that occurs. Set j->first, and return how many sections count.
 */
static uint32_t find_order(struct journal *j, unsigned int laps)
{
	uint32_t total = j->in->layout.sections, section = total - 1, count = 0;
	unsigned int lap = 31 - __builtin_clz(laps);

	/* The highest lap is the newest, unless the count has wrapped around. */
	if (lap == LAPS - 1)
		lap = lap_before(__builtin_ctz(~laps));
	while (!(j->summaries[section].stamps & 1 << lap))
		section--;
	j->first = (section + 1) % total;

	/*
	 * Two laps that are not neighbours occur only while the kernel erases the journal,
	 * which it does once all entries are in their places. So none is left to replay.
	 */
	if (!(laps & 1 << lap_before(lap)) && laps & 1 << lap_before(lap_before(lap)))
		return 0;

	if (j->first)
		lap = lap_before(lap);
	for (section = j->first; count < total; count++) {
		if (j->summaries[section].stamps & ALL_LAPS & ~(1U << lap))
			break;
		if (++section == total) {
			section = 0;
			lap = (lap + 1) % LAPS;
		}
	}
	return count;
}

void journal_load(struct journal *j, const struct integrity *in)
{
	uint32_t sections = in->layout.sections;
	unsigned int stamps = 0, laps;

	*j = (struct journal){
		.in = in,
		.loaded = NO_SECTION,
		.summaries = allocated(calloc(sections, sizeof(*j->summaries))),
		.section = aligned_new(in->section_size),
		.stamps = allocated(malloc(in->section_size / SECTOR_SIZE)),
	};

	load_section(j, 0);
	if (j->stamps[0] != UNREAD)
		j->note = journal_parse_note(j->section);
	if (j->note.under_way) {
		j->problem = "has a damaged journal: its repair was cut short";
		return;
	}

	for (uint32_t section = 0; section < sections; section++) {
		j->summaries[section] = summarize(j, section);
		stamps |= j->summaries[section].stamps;
	}
	laps = stamps & ALL_LAPS;
	j->unreadable = stamps & UNREAD;
	if (j->unreadable)
		j->problem = UNREADABLE_JOURNAL;
	else if (stamps & UNSTAMPED)
		j->problem =
			"has a damaged journal: a commit ID is wrong, or the journal is encrypted";
	else if (laps == ALL_LAPS)
		j->problem = "has a damaged journal: it has all four commit IDs at once";

	j->out_of_order = !laps || laps == ALL_LAPS;
	if (!j->out_of_order) {
		sections = find_order(j, laps);
		/* With no stamp left, what seems to be the oldest section may be the newest. */
		j->out_of_order = !(j->summaries[j->first].stamps & ALL_LAPS);
	}
	j->entries = (uint64_t)sections * in->section_entries;
}

void journal_free(struct journal *j)
{
	free(j->summaries);
	free(j->section);
	free(j->stamps);
}

static uint32_t section_of(const struct journal *j, uint64_t age)
{
	return (j->first + age / j->in->section_entries) % j->in->layout.sections;
}

/*
 * A torn write usually shows by sectors that still have the stamp of the lap before. That
 * fails after a device has been suspended: the kernel then erases its journal with the very
 * stamps that its next writes will bear. But an erased sector is all zeros, and no sector of
 * ciphertext is. So zeros under a good stamp mean that this part of the write never arrived.
 */
static bool is_erased(const struct journal *j, size_t sector)
{
	return j->stamps[sector] & ALL_LAPS &&
	       is_zero(j->section + sector * SECTOR_SIZE, PAYLOAD_SIZE);
}

static enum entry_state state_of_damage(unsigned int stamps)
{
	return stamps & UNREAD ? ENTRY_UNREADABLE : ENTRY_NOT_UNDERSTOOD;
}

enum entry_state journal_entry(struct journal *j, uint64_t age, struct entry *entry)
{
	const struct integrity *in = j->in;
	size_t n = age % in->section_entries, sectors = in->layout.block_size / SECTOR_SIZE;
	size_t first = SECTION_HEAD_SECTORS + n * sectors;
	const uint8_t *listed = j->section + entry_offset(in, n), *hidden = listed + 8;
	struct summary sum = j->summaries[section_of(j, age)];
	unsigned int list_stamp, stamps = 0;
	bool erased = false;
	uint64_t number;

	entry->block = NO_BLOCK;
	if (sum.idle)
		return ENTRY_UNUSED;
	/* Even if it could be read now, the order was found without it. */
	if (sum.stamps & UNREAD && !(sum.stamps & ALL_LAPS))
		return ENTRY_UNREADABLE;

	load_section(j, section_of(j, age));
	list_stamp = j->stamps[n % SECTION_HEAD_SECTORS];
	for (size_t i = first; i < first + sectors; i++) {
		erased |= is_erased(j, i);
		stamps |= j->stamps[i];
	}
	if (!(list_stamp & ALL_LAPS))
		return erased ? ENTRY_UNUSED : state_of_damage(list_stamp | stamps);
	if (is_unused(listed))
		return ENTRY_UNUSED;
	if (erased)
		return ENTRY_TORN;

	number = le_at(listed, 8);
	if (number % sectors || number / sectors >= in->blocks_that_fit)
		return ENTRY_NOT_UNDERSTOOD;
	entry->block = number / sectors;
	memcpy(entry->record, hidden + sectors * STAMP_SIZE, in->layout.record_size);
	if (stamps & ~ALL_LAPS)
		return state_of_damage(stamps);

	memcpy(entry->data, j->section + first * SECTOR_SIZE, in->layout.block_size);
	for (size_t i = 0; i < sectors; i++)
		memcpy(entry->data + i * SECTOR_SIZE + PAYLOAD_SIZE, hidden + i * STAMP_SIZE,
		       STAMP_SIZE);
	return ENTRY_USED;
}

/* Mark an entry as unused, on the disk. Return 0 or an errno. */
int journal_drop_entry(struct journal *j, uint64_t age)
{
	size_t at = entry_offset(j->in, age % j->in->section_entries), sector = at / SECTOR_SIZE;

	load_section(j, section_of(j, age));
	make_unused(j->in, j->section + at);
	return !(j->stamps[sector] & ALL_LAPS) ? EIO :
	       write_at(j->in->fd, j->section + sector * SECTOR_SIZE, SECTOR_SIZE,
			section_offset(j->in, j->loaded) + sector * SECTOR_SIZE);
}

/* Whether a sector of @section bears its stamp, however many sections @in says there are */
bool journal_is_stamped(const struct integrity *in, uint32_t section, size_t sector)
{
	uint8_t bytes[SECTOR_SIZE];

	return !read_at(in->fd, bytes, sizeof(bytes),
			section_offset(in, section) + sector * SECTOR_SIZE) &&
	       parse_stamp(bytes, section, sector) != UNSTAMPED;
}

/* Make entry @n of the section in @bytes a write of @block, or with no @data an unused one. */
void journal_put_entry(const struct integrity *in, uint8_t *bytes, size_t n, uint64_t block,
		       const uint8_t *data, const uint8_t *record)
{
	size_t size = in->layout.block_size, sectors = size / SECTOR_SIZE;
	uint8_t *listed = bytes + entry_offset(in, n), *hidden = listed + 8;

	if (!n)
		memset(bytes, 0, LIST_SIZE);
	if (!data) {
		make_unused(in, listed);
		memset(bytes + LIST_SIZE + n * size, 0, size);
		return;
	}
	le_put(listed, 8, block * sectors);
	for (size_t i = 0; i < sectors; i++)
		memcpy(hidden + i * STAMP_SIZE, data + i * SECTOR_SIZE + PAYLOAD_SIZE, STAMP_SIZE);
	memcpy(hidden + sectors * STAMP_SIZE, record, in->layout.record_size);
	memcpy(bytes + LIST_SIZE + n * size, data, size);
}

/* Finish a section whose first @used entries have been put, for that @lap around the ring. */
void journal_stamp(const struct integrity *in, uint8_t *bytes, size_t used, uint32_t section,
		   uint64_t lap)
{
	for (size_t n = used; n < in->section_entries; n++)
		journal_put_entry(in, bytes, n, NO_BLOCK, NULL, NULL);
	for (size_t i = 0; i < in->section_size / SECTOR_SIZE; i++)
		le_put(bytes + i * SECTOR_SIZE + PAYLOAD_SIZE, STAMP_SIZE,
		       stamp(section, i, lap % LAPS));
}

/* Fill @bytes with a section as the kernel writes it on formatting. */
void journal_make_empty(const struct integrity *in, uint32_t section, uint8_t *bytes)
{
	journal_stamp(in, bytes, 0, section, 0);
}

/* @sector is the journal's first. */
struct note journal_parse_note(const uint8_t *sector)
{
	struct note note = { .under_way = !memcmp(sector + PAYLOAD_SIZE, UNDER_WAY, STAMP_SIZE) };

	if (note.under_way || is_unused(sector))
		memcpy(note.id, sector + AT_NOTE_ID, NOTE_ID_SIZE);
	note.loss = note.under_way && sector[AT_NOTE_LOSS];
	return note;
}

void journal_put_note(uint8_t *sector, const struct note *note)
{
	memcpy(sector + AT_NOTE_ID, note->id, NOTE_ID_SIZE);
	if (!note->under_way)
		return;
	sector[AT_NOTE_LOSS] = note->loss;
	memcpy(sector + PAYLOAD_SIZE, UNDER_WAY, STAMP_SIZE);
}
