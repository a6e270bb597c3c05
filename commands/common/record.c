// SPDX-License-Identifier: GPL-2.0-only
/*
 * The size record: a LUKS2 token with no keyslots, which other programs pass over.
 * A requirement, or a fixed size in the segment, would lock them out.
 */

#include <errno.h>
#include <stdio.h>

#include <json.h>

#include "reader.h"

#define TOKEN_TYPE	"gemcrypt-size"

/* Return the record's token, or else the last free one, as scripts count on the first. */
static int find_token(struct crypt_device *cd, bool *found)
{
	int vacant = -ENOSPC;

	for (int token = 0; token < crypt_token_max(CRYPT_LUKS2); token++) {
		const char *type = NULL;

		if (crypt_token_status(cd, token, &type) == CRYPT_TOKEN_INACTIVE)
			vacant = token;
		*found = type && !strcmp(type, TOKEN_TYPE);
		if (*found)
			return token;
	}
	return vacant;
}

static uint64_t field(json_object *token, const char *name, uint64_t max)
{
	const char *digits = json_object_get_string(json_object_object_get(token, name));
	uint64_t value;

	return digits && number_parse(&value, digits, max) ? value : 0;
}

/* A record that makes no sense counts as none. */
void record_read(struct size_record *record, struct crypt_device *cd)
{
	size_t sector_size = crypt_get_sector_size(cd);
	json_object *token;
	const char *json;
	bool found = false;
	int id = find_token(cd, &found);

	*record = (struct size_record){};
	if (!found || crypt_token_json_get(cd, id, &json) < 0)
		return;
	token = json_tokener_parse(json);
	record->size = field(token, "size", INT64_MAX);
	record->filled = field(token, "filled", INT64_MAX);
	record->layout = (struct layout){
		.block_size = sector_size,
		.record_size = field(token, "tag_size", MAX_RECORD_SIZE),
		.sections = field(token, "journal_sections", UINT32_MAX),
		.interleave = field(token, "interleave_sectors", UINT32_MAX),
		.legacy_padding =
			!json_object_get_boolean(json_object_object_get(token, "fix_padding")),
	};
	json_object_put(token);
	if (!record->size || !sector_size || (record->size | record->filled) % sector_size)
		*record = (struct size_record){};
}

/* A resize fills only past the recorded size. Unlike the label, this outlasts a relabelling. */
bool record_shows_unfinished_format(const struct size_record *record)
{
	return record->filled && record->filled <= record->size;
}

static void add(json_object *token, const char *name, json_object *value)
{
	if (!token || !value || json_object_object_add(token, name, value))
		die("out of memory");
}

/* As elsewhere in LUKS2, a 64-bit number is a string. */
static json_object *long_number(uint64_t value)
{
	char digits[21];

	sprintf(digits, "%" PRIu64, value);
	return json_object_new_string(digits);
}

/* Return 0 or an errno. */
int record_write(const struct size_record *record, struct crypt_device *cd)
{
	const struct layout *layout = &record->layout;
	json_object *token = json_object_new_object();
	bool found;
	int id = find_token(cd, &found);

	add(token, "type", json_object_new_string(TOKEN_TYPE));
	add(token, "keyslots", json_object_new_array());
	add(token, "size", long_number(record->size));
	add(token, "filled", long_number(record->filled));
	add(token, "tag_size", json_object_new_int64(layout->record_size));
	add(token, "journal_sections", json_object_new_int64(layout->sections));
	add(token, "interleave_sectors", json_object_new_int64(layout->interleave));
	add(token, "fix_padding", json_object_new_boolean(!layout->legacy_padding));
	if (id >= 0)
		id = crypt_token_json_set(cd, id, json_object_to_json_string(token));
	json_object_put(token);
	return id < 0 ? -id : 0;
}
