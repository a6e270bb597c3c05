// SPDX-License-Identifier: GPL-2.0-only

#include <stdio.h>

#include "disk/fields.h"
#include "util/utf8.h"
#include "volume/report.h"

/* Give each of the @names, which have spaces between them, the value null. */
void report_nulls(json_object *report, const char *names)
{
	for (char *rest = text("%s", names), *name; (name = strsep(&rest, " "));)
		json_object_object_add(allocated(report), name, NULL);
}

void report_string(json_object *report, const char *name, const char *value)
{
	if (value)
		field_set_string(report, name, utf8_clean(value, false));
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
