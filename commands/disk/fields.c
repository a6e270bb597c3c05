// SPDX-License-Identifier: GPL-2.0-only

#include <stdio.h>

#include "disk/fields.h"

json_object *field(json_object *object, const char *name)
{
	json_object *value = NULL;

	json_object_object_get_ex(object, name, &value);
	return value;
}

const char *field_string(json_object *object, const char *name)
{
	return json_object_get_string(field(object, name)) ?: "";
}

uint64_t field_number(json_object *object, const char *name)
{
	return strtoull(field_string(object, name), NULL, 10);
}

/* Item @i of a list of strings, or NULL past its end or if there is no list */
const char *field_item(json_object *list, size_t i)
{
	if (!json_object_is_type(list, json_type_array))
		return NULL;
	return json_object_get_string(json_object_array_get_idx(list, i));
}

/* Whether a list of strings has one that equals @item */
bool field_lists(json_object *list, const char *item)
{
	for (size_t i = 0; field_item(list, i); i++)
		if (!strcmp(field_item(list, i), item))
			return true;
	return false;
}

void field_set(json_object *object, const char *name, json_object *value)
{
	if (json_object_object_add(allocated(object), name, allocated(value)))
		die("out of memory");
}

void field_set_string(json_object *object, const char *name, const char *value)
{
	field_set(object, name, json_object_new_string(value));
}

/* In LUKS2, a 64-bit number is a string. */
void field_set_long(json_object *object, const char *name, uint64_t value)
{
	char digits[21];

	sprintf(digits, "%" PRIu64, value);
	field_set_string(object, name, digits);
}
