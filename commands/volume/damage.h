/* SPDX-License-Identifier: GPL-2.0-only */
/* The list of a volume's bytes that fail their tags, or that the disk cannot read */
#ifndef GEMCRYPT_VOLUME_DAMAGE_H
#define GEMCRYPT_VOLUME_DAMAGE_H

#include <json.h>

#include "disk/segment.h"

struct range {
	uint64_t start, end;
	enum verdict verdict;
	json_object *files;	/* the paths of those that have blocks here, or NULL */
};

struct damage {
	struct range *ranges;
	size_t count;
	uint64_t bytes[SECTOR_UNREADABLE + 1];
};

static inline struct range *damage_end(const struct damage *damage)
{
	return damage->ranges + damage->count;
}

void damage_add(struct damage *damage, uint64_t start, uint64_t end, enum verdict verdict);
void range_print(const struct range *range);
json_object *damage_to_json(const struct damage *damage);
struct damage damage_from_json(json_object *list);

#endif /* GEMCRYPT_VOLUME_DAMAGE_H */
