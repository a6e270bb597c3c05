/* SPDX-License-Identifier: GPL-2.0-only */
/* The fields of a LUKS2 header's JSON. One that is absent reads as NULL, "" or 0. */
#ifndef GEMCRYPT_DISK_FIELDS_H
#define GEMCRYPT_DISK_FIELDS_H

#include <json.h>

#include "util/base.h"

struct json_object *field(struct json_object *object, const char *name);
const char *field_string(json_object *object, const char *name);
uint64_t field_number(json_object *object, const char *name);
const char *field_item(json_object *list, size_t i);
bool field_lists(json_object *list, const char *item);
void field_set(json_object *object, const char *name, json_object *value);
void field_set_string(json_object *object, const char *name, const char *value);
void field_set_long(json_object *object, const char *name, uint64_t value);

#endif /* GEMCRYPT_DISK_FIELDS_H */
