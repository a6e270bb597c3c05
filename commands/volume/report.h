/* SPDX-License-Identifier: GPL-2.0-only */
/* What --json prints. Names come from users and from disks, and may hold any bytes. */
#ifndef GEMCRYPT_VOLUME_REPORT_H
#define GEMCRYPT_VOLUME_REPORT_H

#include <json.h>

#include "util/base.h"

void report_nulls(struct json_object *report, const char *names);
void report_string(json_object *report, const char *name, const char *value);
void report_number(json_object *report, const char *name, uint64_t value);
void report_bool(json_object *report, const char *name, bool value);
void report_append(json_object *list, json_object *item);
void report_print(json_object *report);

#endif /* GEMCRYPT_VOLUME_REPORT_H */
