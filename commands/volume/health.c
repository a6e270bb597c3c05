// SPDX-License-Identifier: GPL-2.0-only

#include <stdio.h>
#include <time.h>

#include "disk/fields.h"
#include "volume/health.h"
#include "volume/report.h"

void health_find(struct health *health, const struct active *active, const struct kernel_log *log)
{
	history_load(&health->history, mapping_luks_uuid(&active->crypt));
	health->failures = kernel_log_failures(log, active);
}

const char *health_word(const struct health *health)
{
	const struct failures *failures = &health->failures;

	if (history_shows_damage(&health->history) || failures->count > failures->settled)
		return "damaged";
	return failures->known ? "good" : "unknown";
}

static void print_findings(const struct damage *damage)
{
	printf("               %" PRIu64 " bytes have a bad tag, and the disk cannot read %" PRIu64
	       "\n", damage->bytes[SECTOR_FAILS], damage->bytes[SECTOR_UNREADABLE]);
}

/* As lines of status, for a volume of @size bytes */
void health_print(const struct health *health, uint64_t size)
{
	const struct failures *failures = &health->failures;
	const struct history *history = &health->history;
	time_t ended = history->ended;
	char date[64];

	printf("  health:      %s\n", health_word(health));
	if (!failures->known)
		puts("  failures:    unknown, as systemd's journal does not show its opening");
	else if (failures->count)
		printf("  failures:    at least %" PRIu64 " since it was opened\n",
		       failures->count);
	else
		puts("  failures:    none since it was opened");

	strftime(date, sizeof(date), "%F %T %Z", localtime(&ended));
	if (!ended)
		puts("  last scrub:  none on this machine");
	else if (history->needs_repair)
		printf("  last scrub:  ended %s, and found that it needs repair\n", date);
	else if (history->damage.count)
		printf("  last scrub:  ended %s, and found damage\n", date);
	else
		printf("  last scrub:  ended %s, and found no damage\n", date);
	if (history->damage.count)
		print_findings(&history->damage);

	if (history->reached)
		printf("  scrub:       has reached byte %" PRIu64 ", or %d%%\n", history->reached,
		       (int)(100.0 * history->reached / size));
	if (history->so_far.count)
		print_findings(&history->so_far);
}

static json_object *add_scrub(json_object *report, const char *name, const struct damage *damage)
{
	json_object *scrub = json_object_new_object();

	report_number(scrub, "bad_tag_bytes", damage->bytes[SECTOR_FAILS]);
	report_number(scrub, "disk_error_bytes", damage->bytes[SECTOR_UNREADABLE]);
	field_set(report, name, scrub);
	return scrub;
}

void health_report(const struct health *health, json_object *report)
{
	const struct history *history = &health->history;
	json_object *scrub;

	report_string(report, "health", health_word(health));
	report_nulls(report, "failures last_scrub unfinished_scrub");
	if (health->failures.known)
		report_number(report, "failures", health->failures.count);
	if (history->ended) {
		scrub = add_scrub(report, "last_scrub", &history->damage);
		report_number(scrub, "ended", history->ended);
		report_bool(scrub, "needs_repair", history->needs_repair);
	}
	if (history->reached)
		report_number(add_scrub(report, "unfinished_scrub", &history->so_far), "reached",
			      history->reached);
}
