/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Giving an open volume's dm-integrity device a new table. That changes its length, and is
 * the only way to make it forget the tags that it has cached.
 *
 * The new table believes the superblock on the disk, and replays the journal on the disk.
 * If either was damaged since the volume was opened, that would destroy a volume that still
 * works. So both are checked first, and the journal stands still only while the device is
 * suspended. A child process does that part, so that killing the command cannot leave a
 * mounted volume frozen.
 */
#ifndef GEMCRYPT_DM_RELOAD_H
#define GEMCRYPT_DM_RELOAD_H

#include "disk/batch.h"
#include "dm/active.h"

/* What resize asks of reload_tags() */
struct growth {
	uint64_t size;
	const struct batch *uncommitted;	/* from fill_beyond(), or NULL */
};

bool reload_is_unfinished(const struct active *active);
enum status reload_tags(const struct active *active, const struct growth *growth);
void active_find_running(struct active *active, const char *name);

#endif /* GEMCRYPT_DM_RELOAD_H */
