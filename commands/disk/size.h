/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * How large an authenticated volume is. The header's record, or else the superblock, states
 * a size. But a header can be older than its device, or be shared with a copy that has grown.
 *
 * So format and resize put an end mark on the device itself, in the record of the first
 * sector that is not the volume's. Where there is none, the tags may still show the volume to
 * be larger than is stated. They never make it smaller, since a sector that fails may be
 * damaged and not unwritten. Only a mark can do that.
 */
#ifndef GEMCRYPT_DISK_SIZE_H
#define GEMCRYPT_DISK_SIZE_H

#include "disk/volume.h"

enum certainty {
	SIZE_KNOWN,
	SIZE_UNCONFIRMED,	/* as stated, but some sectors past it cannot be read */
	SIZE_GUESSED,		/* from the last sector that passes, so later ones may be damaged */
	SIZE_UNREADABLE,	/* the sectors that would tell cannot be read */
};

struct size {
	uint64_t bytes;
	enum certainty certainty;
};

uint64_t size_stated(const struct volume *vol);
bool size_is_marked(const struct volume *vol, uint64_t size);
uint64_t size_written(const struct volume *vol, uint64_t from);
struct size size_find(const struct volume *vol, bool thorough);

#endif /* GEMCRYPT_DISK_SIZE_H */
