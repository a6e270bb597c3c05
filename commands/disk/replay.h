/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the journal's entries mean for the volume. The kernel has no key at that layer, so
 * it copies every entry to its place, even one that would destroy a good sector. We check
 * each by its tag. open, repair and gemcrypt-rescue all follow the plan that is made here.
 */
#ifndef GEMCRYPT_REPLAY_H
#define GEMCRYPT_REPLAY_H

#include <stdio.h>

#include "disk/journal.h"
#include "disk/segment.h"

/* What becomes of a block that the journal names */
struct fate {
	uint64_t block;
	uint64_t age : 56;
	bool from_journal : 1;	/* the entry of that age is the block's content */
	bool lost : 1;		/* its last write is damaged */
	bool conflict : 1;	/* its place and an entry both pass, and either may be the newer */
};

struct replay {
	struct journal journal;
	const struct segment *seg;
	struct fate *fates;	/* in the order of their blocks */
	size_t count;

	const char *problem;	/* why the kernel must not replay this journal, or NULL */
	bool torn;		/* some entries must be dropped before it does */
	bool unknown_loss;	/* a write may be missing, and nothing tells to which block */
	bool unreadable;	/* the plan rests on something that the disk did not return */
};

/* With no @seg there is no key, and every entry that looks whole is believed. */
void replay_plan(struct replay *replay, const struct integrity *in, const struct segment *seg);
void replay_free(struct replay *replay);

const struct fate *replay_find(const struct replay *replay, uint64_t block);
int replay_read(struct replay *replay, const struct fate *fate, uint8_t *data, uint8_t *record);
bool replay_is_done(struct replay *replay);
bool replay_loses_data(const struct replay *replay);
void replay_list_losses(const struct replay *replay, FILE *out);
int replay_drop_torn(struct replay *replay);

#endif /* GEMCRYPT_REPLAY_H */
