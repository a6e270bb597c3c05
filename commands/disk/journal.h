/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * dm-integrity's journal. The kernel puts each write there first, and copies it to its
 * place later. So after a power cut, the newest version of a block may be nowhere else.
 *
 * This file finds the journal's entries and their order, and needs no key. replay.h
 * decides what is to become of them.
 */
#ifndef GEMCRYPT_JOURNAL_H
#define GEMCRYPT_JOURNAL_H

#include "disk/integrity.h"

#define NO_BLOCK	UINT64_MAX
#define LIST_SIZE	(SECTION_HEAD_SECTORS * SECTOR_SIZE)
#define NOTE_ID_SIZE	16

#define UNREADABLE_JOURNAL	"has a journal that cannot be read"

enum entry_state {
	ENTRY_UNUSED,
	ENTRY_USED,
	ENTRY_TORN,		/* a power cut kept the write from arriving whole */
	ENTRY_NOT_UNDERSTOOD,	/* it may have been a write, and is damaged */
	ENTRY_UNREADABLE,	/* it may be a write, and the disk did not return it */
};

struct entry {
	ALIGNED uint8_t data[MAX_SECTOR_SIZE];	/* valid only if it is in use */
	uint8_t record[MAX_RECORD_SIZE];	/* valid if the block is known */
	uint64_t block;				/* or NO_BLOCK */
};

/*
 * What gemcrypt-volume repair writes in the journal's first sector. The kernel's first
 * write replaces it, so a note that is still there shows that the volume is unchanged.
 */
struct note {
	uint8_t id[NOTE_ID_SIZE];	/* of the repair's undo file */
	bool under_way;			/* all entries are void, and the kernel refuses them */
	bool loss;			/* that repair found that data may be missing */
};

struct journal {
	const struct integrity *in;
	const char *problem;	/* why the kernel would refuse it, or NULL */
	uint64_t entries;	/* how many the kernel would go through, unused ones included */
	bool unreadable;	/* in part */
	bool out_of_order;	/* damage hides which of them are the newest */
	struct note note;

	/* The rest is private. */
	uint32_t first, loaded;
	struct summary *summaries;
	uint8_t *section, *stamps;
};

void journal_load(struct journal *journal, const struct integrity *in);
void journal_free(struct journal *journal);

/* An entry's @age counts from the oldest, which the kernel would replay first. */
enum entry_state journal_entry(struct journal *journal, uint64_t age, struct entry *entry);
int journal_drop_entry(struct journal *journal, uint64_t age);

bool journal_is_stamped(const struct integrity *in, uint32_t section, size_t sector);
void journal_put_entry(const struct integrity *in, uint8_t *bytes, size_t n, uint64_t block,
		       const uint8_t *data, const uint8_t *record);
void journal_stamp(const struct integrity *in, uint8_t *bytes, size_t used, uint32_t section,
		   uint64_t lap);
void journal_make_empty(const struct integrity *in, uint32_t section, uint8_t *bytes);
struct note journal_parse_note(const uint8_t *sector);
void journal_put_note(uint8_t *sector, const struct note *note);

#endif /* GEMCRYPT_JOURNAL_H */
