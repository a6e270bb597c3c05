// SPDX-License-Identifier: GPL-2.0-only

#include <stdio.h>

#include "disk/fields.h"
#include "volume/damage.h"
#include "volume/report.h"

static const char *cause_of(enum verdict verdict)
{
	return verdict == SECTOR_FAILS ? "bad tag" : "disk error";
}

/* Ranges come in order, and neighbours with the same verdict become one. */
void damage_add(struct damage *damage, uint64_t start, uint64_t end, enum verdict verdict)
{
	struct range *last = damage->count ? &damage->ranges[damage->count - 1] : NULL;

	damage->bytes[verdict] += end - start;
	if (last && last->end == start && last->verdict == verdict) {
		last->end = end;
		return;
	}
	damage->ranges = array_grow(damage->ranges, damage->count, sizeof(*damage->ranges));
	damage->ranges[damage->count++] = (struct range){ start, end, .verdict = verdict };
}

void range_print(const struct range *range)
{
	printf("bytes %" PRIu64 " to %" PRIu64 ": %s\n", range->start, range->end - 1,
	       cause_of(range->verdict));
}

json_object *damage_to_json(const struct damage *damage)
{
	json_object *list = allocated(json_object_new_array());

	for (struct range *range = damage->ranges; range < damage_end(damage); range++) {
		json_object *item = json_object_new_object();

		report_number(item, "first", range->start);
		report_number(item, "last", range->end - 1);
		report_string(item, "cause", cause_of(range->verdict));
		if (range->files)
			field_set(item, "files", json_object_get(range->files));
		report_append(list, item);
	}
	return list;
}

/* @list is damage_to_json()'s, or NULL. */
struct damage damage_from_json(json_object *list)
{
	struct damage damage = {};

	for (size_t i = 0; list && i < json_object_array_length(list); i++) {
		json_object *item = json_object_array_get_idx(list, i);
		bool fails = !strcmp(field_string(item, "cause"), cause_of(SECTOR_FAILS));

		damage_add(&damage, field_number(item, "first"), field_number(item, "last") + 1,
			   fails ? SECTOR_FAILS : SECTOR_UNREADABLE);
	}
	return damage;
}
