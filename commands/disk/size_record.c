// SPDX-License-Identifier: GPL-2.0-only

#include <libcryptsetup.h>

#include "disk/fields.h"
#include "disk/size_record.h"
#include "util/options.h"

#define TOKEN_TYPE	"gemcrypt-size"

/* Return the record's token, or else the last free one, as scripts count on the first. */
static int find_token(struct crypt_device *cd, bool *found)
{
	int vacant = -ENOSPC;

	for (int token = 0; token < MAX_TOKENS; token++) {
		const char *type = NULL;

		if (crypt_token_status(cd, token, &type) == CRYPT_TOKEN_INACTIVE)
			vacant = token;
		*found = type && !strcmp(type, TOKEN_TYPE);
		if (*found)
			return token;
	}
	return vacant;
}

static uint64_t bounded(json_object *token, const char *name, uint64_t max)
{
	uint64_t value;

	return number_parse(&value, field_string(token, name), max) ? value : 0;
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
	record->size = bounded(token, "size", INT64_MAX);
	record->filled = bounded(token, "filled", INT64_MAX);
	record->layout = (struct layout){
		.block_size = sector_size,
		.record_size = bounded(token, "tag_size", MAX_RECORD_SIZE),
		.sections = bounded(token, "journal_sections", UINT32_MAX),
		.interleave = bounded(token, "interleave_sectors", UINT32_MAX),
		.legacy_padding = !json_object_get_boolean(field(token, "fix_padding")),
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

/* Return 0 or an errno. */
int record_write(const struct size_record *record, struct crypt_device *cd)
{
	const struct layout *layout = &record->layout;
	json_object *token = json_object_new_object();
	bool found;
	int id = find_token(cd, &found);

	field_set_string(token, "type", TOKEN_TYPE);
	field_set(token, "keyslots", json_object_new_array());
	field_set_long(token, "size", record->size);
	field_set_long(token, "filled", record->filled);
	field_set(token, "tag_size", json_object_new_int64(layout->record_size));
	field_set(token, "journal_sections", json_object_new_int64(layout->sections));
	field_set(token, "interleave_sectors", json_object_new_int64(layout->interleave));
	field_set(token, "fix_padding", json_object_new_boolean(!layout->legacy_padding));
	if (id >= 0)
		id = crypt_token_json_set(cd, id, json_object_to_json_string(token));
	json_object_put(token);
	return id < 0 ? -id : 0;
}
