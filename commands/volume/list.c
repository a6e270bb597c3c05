// SPDX-License-Identifier: GPL-2.0-only

#include <stdio.h>

#include "disk/fields.h"
#include "disk/header.h"
#include "disk/signatures.h"
#include "disk/stack.h"
#include "util/utf8.h"
#include "volume/health.h"
#include "volume/list.h"
#include "volume/report.h"

#define COLUMNS		"%-16s %-8s %-36s %-16s %-24s %s\n"

/* A volume with no tags has no @health. */
static void add_row(json_object *rows, const char *name, dev_t device, const char *uuid,
		    const char *cipher, const struct health *health)
{
	json_object *row = json_object_new_object();
	const char *path = device_path(device);
	struct luks_signature found;
	/* An open volume's header may be elsewhere, and its disk may be suspended. */
	bool labelled = !storage_is_suspended(device) && signatures_find_luks(path, &found) &&
			!strcmp(found.uuid, uuid) && *found.label;

	report_string(row, "name", name);
	report_bool(row, "open", name);
	report_string(row, "uuid", uuid);
	report_string(row, "device", path);
	report_string(row, "cipher", cipher);
	report_string(row, "label", labelled ? found.label : NULL);
	report_nulls(row, "health failures last_scrub unfinished_scrub");
	if (health)
		health_report(health, row);
	report_append(rows, row);
}

static void add_open(json_object *rows)
{
	struct devices open = storage_find_mappings("CRYPT-LUKS");
	struct kernel_log log;
	struct health health;
	struct active active;

	if (open.count)
		kernel_log_read(&log);
	for (size_t i = 0; i < open.count; i++) {
		bool has_tags = active_by_number(&active, open.numbers[i]);

		if (!active.spec || !cipher_is_ours(active.spec))
			continue;
		if (has_tags)
			health_find(&health, &active, &log);
		add_row(rows, active.crypt.name, active.device, mapping_luks_uuid(&active.crypt),
			has_tags && !active.cipher.hmac ? cipher_header_spelling(&active.cipher) :
							  active.spec, has_tags ? &health : NULL);
	}
}

static void add_if_closed(json_object *rows, dev_t device)
{
	const char *path = device_path(device), *cipher;
	struct luks_signature found;
	struct health health = {};
	struct header header;
	json_object *segment;

	if (!signatures_find_luks(path, &found) && !found.unreadable)
		return;
	if (header_load(&header, path) == HEADER_LUKS2) {
		segment = header_segment(&header, 0);
		cipher = field_string(segment, "encryption");
		history_load(&health.history, header.uuid);
		if (cipher_is_ours(cipher))
			add_row(rows, NULL, device, header.uuid, cipher,
				field(segment, "integrity") ? &health : NULL);
	} else if (found.unreadable || !strcmp(found.type, "LUKS2")) {
		warnx("cannot read the header of %s, so it is not listed", path);
	}
	header_free(&header);
}

static const char *cell(json_object *row, const char *name)
{
	return field(row, name) ? utf8_clean(field_string(row, name), true) : "-";
}

enum status action_list(const struct options *opt)
{
	json_object *rows = allocated(json_object_new_array()), *row;
	struct devices unused = storage_find_top_devices();

	require_root();
	headers_only_read();
	add_open(rows);
	for (size_t i = 0; i < unused.count; i++)
		add_if_closed(rows, unused.numbers[i]);

	if (opt->json) {
		report_print(rows);
		return STATUS_OK;
	}
	printf(COLUMNS, "NAME", "HEALTH", "UUID", "DEVICE", "CIPHER", "LABEL");
	for (size_t i = 0; (row = json_object_array_get_idx(rows, i)); i++)
		printf(COLUMNS, cell(row, "name"), cell(row, "health"), cell(row, "uuid"),
		       cell(row, "device"), cell(row, "cipher"), cell(row, "label"));
	return STATUS_OK;
}
