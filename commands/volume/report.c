// SPDX-License-Identifier: GPL-2.0-only

#include <stdio.h>

#include "disk/fields.h"
#include "volume/report.h"

#define REPLACEMENT	"\xef\xbf\xbd"

/* Return the length of the character that @bytes starts with, or 0 if that is no valid UTF-8. */
static size_t character_size(const uint8_t *bytes)
{
	static const uint32_t least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	size_t size = __builtin_clz(~((uint32_t)bytes[0] << 24));
	uint32_t code = bytes[0] & 0x7f >> size;

	if (size < 2 || size > 4)
		return !size;
	for (size_t i = 1; i < size; i++) {
		if (bytes[i] >> 6 != 2)
			return 0;
		code = code << 6 | (bytes[i] & 0x3f);
	}
	return code < least[size] || code > 0x10ffff || code >> 11 == 0xd800 >> 11 ? 0 : size;
}

/* Return @string as valid UTF-8, and if it is for a @terminal, with no control characters. */
char *report_clean(const char *string, bool terminal)
{
	char *clean = allocated(calloc(strlen(string) + 1, strlen(REPLACEMENT))), *end = clean;

	for (size_t size; *string; string += size ?: 1) {
		const uint8_t *bytes = (const uint8_t *)string;
		bool control = *bytes < ' ' || *bytes == 0x7f || (*bytes == 0xc2 && bytes[1] < 0xa0);

		size = character_size(bytes);
		end = size && !(terminal && control) ? mempcpy(end, string, size) :
						       stpcpy(end, REPLACEMENT);
	}
	return clean;
}

/* Give each of the @names, which have spaces between them, the value null. */
void report_nulls(json_object *report, const char *names)
{
	for (char *rest = text("%s", names), *name; (name = strsep(&rest, " "));)
		json_object_object_add(allocated(report), name, NULL);
}

void report_string(json_object *report, const char *name, const char *value)
{
	if (value)
		field_set_string(report, name, report_clean(value, false));
	else
		report_nulls(report, name);
}

void report_number(json_object *report, const char *name, uint64_t value)
{
	field_set(report, name, json_object_new_int64(value));
}

void report_bool(json_object *report, const char *name, bool value)
{
	field_set(report, name, json_object_new_boolean(value));
}

void report_append(json_object *list, json_object *item)
{
	if (json_object_array_add(allocated(list), allocated(item)))
		die("out of memory");
}

/* On one line */
void report_print(json_object *report)
{
	puts(json_object_to_json_string_ext(report, JSON_C_TO_STRING_NOSLASHESCAPE));
}
