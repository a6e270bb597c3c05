// SPDX-License-Identifier: GPL-2.0-only
/*
 * A block's content is its newest entry. The hard case is an entry that is damaged, so that
 * we cannot tell which block it was for. It may have superseded any older entry, and the
 * kernel may have copied it to its place already. So every older entry is in doubt, and
 * replaces only a sector that fails its tag.
 */

#include "disk/replay.h"

static bool decrypt(const struct replay *replay, struct entry *version)
{
	return !replay->seg || segment_decrypt(replay->seg, version->data, version->record,
					       version->block * replay->seg->sector_size);
}

/* Read and decrypt what lies in @block's place. One failed read is tried again. */
static enum verdict read_place(struct replay *replay, uint64_t block, struct entry *place)
{
	const struct integrity *in = replay->journal.in;

	place->block = block;
	for (int tries = 0; tries < 2; tries++)
		if (!integrity_read(in, block, 1, place->data, place->record))
			return decrypt(replay, place) ? SECTOR_PASSES : SECTOR_FAILS;
	replay->unreadable = true;
	return SECTOR_UNREADABLE;
}

/* A record holds a random nonce, so no two writes have the same one. */
static bool same_write(const struct replay *replay, const struct entry *a, const struct entry *b)
{
	return !memcmp(a->record, b->record, replay->journal.in->layout.record_size);
}

static void add(struct replay *replay, struct fate fate)
{
	replay->fates = array_grow(replay->fates, replay->count, sizeof(fate));
	replay->fates[replay->count++] = fate;
}

static const char *problem_of(enum entry_state state)
{
	if (state == ENTRY_UNREADABLE)
		return UNREADABLE_JOURNAL;
	if (state == ENTRY_USED)
		return "has a damaged journal: an entry fails its tag";
	return "has a damaged journal: an entry makes no sense";
}

/* Add an entry that cannot be replayed. Return whether it casts doubt on all older ones. */
static bool add_damaged(struct replay *replay, uint64_t age, enum entry_state state,
			const struct entry *entry)
{
	struct entry place;
	enum verdict verdict;
	bool placed;

	replay->problem = replay->problem ?: problem_of(state);
	if (entry->block == NO_BLOCK) {
		replay->unreadable |= state == ENTRY_UNREADABLE;
		return true;
	}
	verdict = read_place(replay, entry->block, &place);
	placed = verdict == SECTOR_PASSES && same_write(replay, entry, &place);
	add(replay, (struct fate){ .block = entry->block, .age = age, .lost = !placed });
	if (placed)
		return false;
	replay->unreadable |= state == ENTRY_UNREADABLE;
	/* If the stamps show no damage, it may be the block's number that is wrong. */
	return state == ENTRY_USED || verdict == SECTOR_UNREADABLE;
}

/* Add a fate for each entry. Return the age below which they are in doubt. */
static uint64_t list_entries(struct replay *replay)
{
	struct journal *journal = &replay->journal;
	uint64_t doubt = 0;
	struct entry entry;

	for (uint64_t age = 0; age < journal->entries; age++) {
		enum entry_state state = journal_entry(journal, age, &entry);

		if (state == ENTRY_UNUSED)
			continue;
		if (state == ENTRY_TORN)
			replay->torn = true;
		else if (state == ENTRY_USED && decrypt(replay, &entry))
			add(replay, (struct fate){ entry.block, age, .from_journal = true });
		else if (add_damaged(replay, age, state, &entry))
			doubt = age + 1;
	}
	return journal->out_of_order && (doubt || replay->count) ? journal->entries : doubt;
}

static void settle_doubt(struct replay *replay, struct fate *fate)
{
	struct entry entry, place;
	enum verdict verdict = read_place(replay, fate->block, &place);

	fate->from_journal = verdict == SECTOR_FAILS;
	if (verdict != SECTOR_PASSES)
		return;
	if (journal_entry(&replay->journal, fate->age, &entry) != ENTRY_USED ||
	    !decrypt(replay, &entry))
		replay->unreadable = true;
	else
		fate->conflict = memcmp(entry.data, place.data,
					replay->journal.in->layout.block_size);
}

static int by_block(const void *left, const void *right)
{
	const struct fate *a = left, *b = right;

	return (a->block > b->block) - (a->block < b->block);
}

static int by_block_and_newest_first(const void *left, const void *right)
{
	const struct fate *a = left, *b = right;

	return by_block(a, b) ?: (a->age < b->age) - (a->age > b->age);
}

/* Keep one fate for each block: that of the newest of its writes that is left. */
static void keep_newest(struct replay *replay, uint64_t doubt)
{
	size_t kept = 0;

	qsort(replay->fates, replay->count, sizeof(*replay->fates), by_block_and_newest_first);
	for (size_t i = 0; i < replay->count;) {
		struct fate fate = replay->fates[i];
		bool lost = fate.lost;

		for (i++; i < replay->count && replay->fates[i].block == fate.block; i++) {
			/* A damaged entry's number is unproved: it may be another block's. */
			replay->unknown_loss |= replay->fates[i].lost && !lost;
			if (fate.lost)
				fate = replay->fates[i];
		}
		fate.lost = lost;
		if (fate.from_journal && fate.age < doubt)
			settle_doubt(replay, &fate);
		replay->fates[kept++] = fate;
	}
	replay->count = kept;
}

void replay_plan(struct replay *replay, const struct integrity *in, const struct segment *seg)
{
	uint64_t doubt;

	*replay = (struct replay){ .seg = seg };
	journal_load(&replay->journal, in);
	replay->problem = replay->journal.problem;
	doubt = list_entries(replay);
	replay->unknown_loss = doubt || replay->journal.note.loss;
	if (replay->count)
		keep_newest(replay, doubt);
}

void replay_free(struct replay *replay)
{
	journal_free(&replay->journal);
	free(replay->fates);
}

/* Return NULL unless the journal has the content of @block. */
const struct fate *replay_find(const struct replay *replay, uint64_t block)
{
	const struct fate wanted = { .block = block }, *fate = NULL;

	if (replay->count)
		fate = bsearch(&wanted, replay->fates, replay->count, sizeof(*fate), by_block);
	return fate && fate->from_journal ? fate : NULL;
}

/* Read a block's content from the journal, still encrypted. Return 0 or an errno. */
int replay_read(struct replay *replay, const struct fate *fate, uint8_t *data, uint8_t *record)
{
	const struct layout *layout = &replay->journal.in->layout;
	struct entry entry;
	bool found = journal_entry(&replay->journal, fate->age, &entry) == ENTRY_USED &&
		     entry.block == fate->block;

	if (found) {
		memcpy(data, entry.data, layout->block_size);
		memcpy(record, entry.record, layout->record_size);
	}
	return found ? 0 : EIO;
}

/* Whether the kernel's replay is certain to leave every sector as it is */
bool replay_is_done(struct replay *replay)
{
	const struct integrity *in = replay->journal.in;
	struct entry entry, place;

	if (replay->problem || replay->torn)
		return false;
	for (const struct fate *fate = replay->fates; fate < replay->fates + replay->count; fate++)
		if (replay_read(replay, fate, entry.data, entry.record) ||
		    integrity_read(in, fate->block, 1, place.data, place.record) ||
		    !same_write(replay, &entry, &place) ||
		    memcmp(entry.data, place.data, in->layout.block_size))
			return false;
	return true;
}

/* A conflict needs no test of its own, as only an unknown loss leads to one. */
bool replay_loses_data(const struct replay *replay)
{
	for (size_t i = 0; i < replay->count; i++)
		if (replay->fates[i].lost)
			return true;
	return replay->unknown_loss;
}

/* List the sectors that may not hold what was last written, with neighbours together. */
void replay_list_losses(const struct replay *replay, FILE *out)
{
	uint64_t size = replay->journal.in->layout.block_size;

	for (size_t i = 0; i < replay->count;) {
		const struct fate *first = &replay->fates[i];
		uint64_t end = first->block + 1;

		for (i++; i < replay->count && replay->fates[i].block == end &&
		     replay->fates[i].lost == first->lost &&
		     replay->fates[i].conflict == first->conflict; i++)
			end++;
		if (first->lost || first->conflict)
			fprintf(out, "bytes %" PRIu64 " to %" PRIu64 ": %s\n", first->block * size,
				end * size - 1, first->lost ? "the last write is lost" :
				"the journal has other data, which may be newer; the volume's is kept");
	}
	if (replay->unknown_loss)
		fputs("Some of the last writes, to unknown sectors, may have been lost.\n", out);
}

/* No sync had returned for a torn write, so it may be forgotten. Return 0 or an errno. */
int replay_drop_torn(struct replay *replay)
{
	struct entry entry;
	int error = 0;

	for (uint64_t age = 0; !error && age < replay->journal.entries; age++) {
		enum entry_state state = journal_entry(&replay->journal, age, &entry);

		if (state == ENTRY_TORN)
			error = journal_drop_entry(&replay->journal, age);
		else if (state != ENTRY_USED && state != ENTRY_UNUSED)
			error = EIO;
	}
	return error;
}
