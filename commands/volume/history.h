/* SPDX-License-Identifier: GPL-2.0-only */
/* What this machine remembers of a volume's scrubs, in a file that is named by its UUID */
#ifndef GEMCRYPT_VOLUME_HISTORY_H
#define GEMCRYPT_VOLUME_HISTORY_H

#include "volume/damage.h"

struct history {
	const char *uuid;
	bool warned;		/* that it cannot be saved */

	/* The last scrub that finished */
	uint64_t ended;		/* in seconds since 1970, or 0 if none has */
	struct damage damage;
	bool needs_repair;

	/* One that is running, or was stopped */
	uint64_t reached;	/* in bytes, or 0 if there is none */
	struct damage so_far;
};

void history_load(struct history *history, const char *uuid);
void history_save(struct history *history);
void history_forget(const char *uuid);
bool history_shows_damage(const struct history *history);

#endif /* GEMCRYPT_VOLUME_HISTORY_H */
