// SPDX-License-Identifier: GPL-2.0-only

#include <fnmatch.h>
#include <stdio.h>

#include "tab/table.h"
#include "util/base.h"

#define FIELDS	4

static const char bad_device[] =
	"the device must be an absolute path, UUID=, PARTUUID=, LABEL= or PARTLABEL=";

static void add_fault(struct table *table, const char *fault)
{
	table->faults = array_grow(table->faults, table->fault_count, sizeof(*table->faults));
	table->faults[table->fault_count++] = fault;
}

static bool is_taken(const struct table *table, const char *name)
{
	for (size_t i = 0; i < table->entry_count; i++)
		if (table->entries[i].when != WHEN_NEVER &&
		    !strcmp(table->entries[i].name, name))
			return true;
	return false;
}

/* Where options contradict each other the last one holds, but nothing overrides "initramfs". */
static void read_options(struct table_entry *entry)
{
	char *rest = text("%s", entry->options), *option;
	bool early = false;

	while ((option = strsep(&rest, ","))) {
		if (!strcmp(option, "initramfs") || !strcmp(option, "x-initrd.attach"))
			early = true;
		else if (!strcmp(option, "noauto"))
			entry->when = WHEN_REQUEST;
		else if (!strcmp(option, "auto"))
			entry->when = WHEN_BOOT;
		else if (!fnmatch("header=?*", option, 0))
			entry->header = option + strlen("header=");
	}
	if (early) {
		entry->when = WHEN_INITRAMFS;
		entry->options = text("%s,auto,x-initrd.attach", entry->options);
	}
}

/* The entry keeps pointers into @line. @place says where that is from. */
static void read_line(struct table *table, char *line, const char *place)
{
	const char *field[FIELDS + 1] = { NULL, "-", "-", "-", NULL };
	struct table_entry entry;
	size_t count = 0;
	char *word;

	while (count <= FIELDS && (word = strsep(&line, " \t")) && *word != '#')
		if (*word)
			field[count++] = word;
	if (!count)
		return;
	if (is_taken(table, field[0])) {
		add_fault(table, text("%s: %s is named twice", place, field[0]));
		return;
	}

	entry = (struct table_entry){
		.name = field[0], .device = field[1], .key_file = field[2], .options = field[3],
		.header = "-", .when = WHEN_BOOT,
	};
	read_options(&entry);
	if (fnmatch("@(/*|?(PART)@(UUID|LABEL)=?*)", entry.device, FNM_EXTMATCH)) {
		add_fault(table, text("%s: %s", place, bad_device));
		entry.when = WHEN_NEVER;
	} else if (count > FIELDS) {
		add_fault(table, text("%s: ignoring '%s', as a line has only four fields", place,
				      field[FIELDS]));
	}
	table->entries = array_grow(table->entries, table->entry_count, sizeof(entry));
	table->entries[table->entry_count++] = entry;
}

void table_read(struct table *table, const char *path)
{
	FILE *file = fopen(path, "re");
	unsigned int number = 0;
	char *buffer = NULL;
	size_t room;

	if (!file)
		die_errno("cannot read %s", path);
	*table = (struct table){};
	while (getline(&buffer, &room, file) >= 0) {
		char *rest = text("%.*s", (int)strcspn(buffer, "\n"), buffer);

		/* As for systemd, a carriage return ends a line too, with a newline or without. */
		do
			read_line(table, strsep(&rest, "\r"), text("%s, line %u", path, ++number));
		while (rest && *rest);
	}
	if (ferror(file))
		die_errno("cannot read %s", path);
	free(buffer);
	fclose(file);
}
