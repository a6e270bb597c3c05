// SPDX-License-Identifier: GPL-2.0-only

#include <ctype.h>
#include <stdio.h>

#include "disk/fields.h"
#include "volume/health.h"
#include "volume/report.h"
#include "volume/status.h"

/* The options that tune the volume, as cryptsetup status names them */
static json_object *find_flags(const struct active *active)
{
	json_object *flags = allocated(json_object_new_array());

	for (char *rest = text("%s", active->rest), *word; (word = strsep(&rest, " "));)
		if (isalpha((unsigned char)*word) && !strchr(word, ':'))
			report_append(flags, json_object_new_string(word));
	if (!active->journal)
		report_append(flags, json_object_new_string("no_journal"));
	return flags;
}

static void print(const struct active *active, const struct health *health)
{
	const struct gemcrypt_algorithm *algorithm = active->cipher.algorithm;
	const struct mapping *crypt = &active->crypt;
	json_object *flags = find_flags(active);

	if (crypt->in_use)
		printf("/dev/mapper/%s is active and is in use.\n", crypt->name);
	else
		printf("/dev/mapper/%s is active.\n", crypt->name);
	printf("  type:        LUKS2\n");
	printf("  cipher:      %s\n", cipher_header_spelling(&active->cipher));
	printf("  integrity:   aead, a %zu-byte nonce and a %zu-byte tag for each sector\n",
	       algorithm->iv_size, algorithm->tag_size);
	printf("  journal:     %s\n", active->journal ? "yes" : "no");
	printf("  device:      %s\n", device_path(active->device));
	printf("  sector size: %zu\n", active->sector_size);
	printf("  offset:      %" PRIu64 " sectors\n", active->offset / SECTOR_SIZE);
	printf("  size:        %" PRIu64 " sectors\n", crypt->size / SECTOR_SIZE);
	printf("  mode:        %s%s\n", crypt->readonly ? "readonly" : "read/write",
	       crypt->suspended ? " (suspended)" : "");
	printf("  UUID:        %s\n", health->history.uuid);
	printf("  flags:       %s", field_item(flags, 0) ?: "none");
	for (size_t i = 1; field_item(flags, i); i++)
		printf(" %s", field_item(flags, i));
	putchar('\n');
	health_print(health, crypt->size);
}

static void describe(json_object *report, const struct active *active, const struct health *health)
{
	report_bool(report, "in_use", active->crypt.in_use);
	report_string(report, "uuid", health->history.uuid);
	report_string(report, "device", device_path(active->device));
	report_string(report, "cipher", cipher_header_spelling(&active->cipher));
	report_number(report, "sector_size", active->sector_size);
	report_number(report, "offset", active->offset);
	report_number(report, "size", active->crypt.size);
	report_bool(report, "readonly", active->crypt.readonly);
	report_bool(report, "suspended", active->crypt.suspended);
	field_set(report, "flags", find_flags(active));
	health_report(health, report);
}

enum status action_status(const struct options *opt)
{
	json_object *report = json_object_new_object();
	struct kernel_log log;
	struct health health;
	struct active active;
	struct mapping crypt;
	bool open = mapping_find(&crypt, opt->name, 0);

	report_string(report, "name", opt->name);
	report_bool(report, "open", open);
	if (open) {
		active_parse_or_die(&active, &crypt);
		if (active.cipher.hmac)
			errx(STATUS_WRONG_DEVICE, "%s uses HMAC: ask cryptsetup status", opt->name);
		kernel_log_read(&log);
		health_find(&health, &active, &log);
		if (!crypt.suspended && !active.tags.suspended)
			active_require_life(&active);
		describe(report, &active, &health);
	}
	if (opt->json)
		report_print(report);
	else if (open)
		print(&active, &health);
	else
		printf("/dev/mapper/%s is inactive.\n", opt->name);
	return open ? STATUS_OK : STATUS_WRONG_DEVICE;
}
