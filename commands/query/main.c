// SPDX-License-Identifier: GPL-2.0-only
/*
 * gemcrypt-query answers the questions of the hooks, the guards and gemcrypt-check, so that the
 * shell needs no readers of its own. It is no command for users, and it never writes.
 *
 * An answer is any number of rows, with tabs between the fields and "-" for an empty one. Any
 * exit status but 0 means that there is no answer.
 */

#include <stdarg.h>
#include <stdio.h>
#include <sys/sysmacros.h>

#include "disk/fields.h"
#include "disk/header.h"
#include "disk/stack.h"
#include "tab/table.h"
#include "util/start.h"
#include "util/utf8.h"

static const char help[] =
"Usage: gemcrypt-query QUESTION, for gemcrypt's own scripts\n"
"\n"
"  algorithms          NAME, for each of the module's\n"
"  cipher SPEC         aead|wide ALGORITHM IV_MODE, or else other\n"
"  header FILE         data CIPHER SECTOR_SIZE INTEGRITY inline|-, for each segment, and\n"
"                      SLOT CIPHER LUKS_VERSION, for each keyslot; nothing if it has none\n"
"  below PLACE...      the device-mapper NAME of all that holds a file, a device or MAJOR:MINOR,\n"
"                      and / if some file system on the way names no device\n"
"  table FILE WHEN...  NAME DEVICE KEY_FILE OPTIONS HEADER WHEN, for each line of a gemcrypttab\n"
"                      that is opened at one of: initramfs, boot, request, never\n"
"  table-faults FILE   what is wrong with its lines\n"
"  findings            gemcrypt-check's JSON, from LEVEL, FINDING and FIX on standard input,\n"
"                      each ending in a NUL\n";

static const char *const when_names[] = {
	[WHEN_INITRAMFS]	= "initramfs",
	[WHEN_BOOT]		= "boot",
	[WHEN_REQUEST]		= "request",
	[WHEN_NEVER]		= "never",
};

/* The fields end with NULL. What a disk holds must not be able to make up a field or a row. */
static __attribute__((sentinel)) void print_row(const char *field, ...)
{
	va_list rest;

	va_start(rest, field);
	while (field) {
		for (const char *c = *field ? field : "-"; *c; c++)
			putchar(*c == '\t' || *c == '\n' ? '?' : *c);
		field = va_arg(rest, const char *);
		putchar(field ? '\t' : '\n');
	}
	va_end(rest);
}

static void answer_algorithms(char **none)
{
	for (size_t i = 0; gemcrypt_algorithm_by_index(i); i++)
		print_row(gemcrypt_algorithm_by_index(i)->name, NULL);
}

static void answer_cipher(char **spec)
{
	const struct gemcrypt_algorithm *algorithm = cipher_find_algorithm(*spec);

	if (algorithm)
		print_row(algorithm->type == GEMCRYPT_AEAD ? "aead" : "wide", algorithm->name,
			  cipher_find_iv_mode(*spec), NULL);
	else
		print_row("other", NULL);
}

static void print_luks1(const struct header *header)
{
	const char *cipher = text("%s-%s", crypt_get_cipher(header->cd),
				  crypt_get_cipher_mode(header->cd));

	print_row("data", cipher, "512", "", "", NULL);
	for (int slot = 0; slot < crypt_keyslot_max(CRYPT_LUKS1); slot++)
		if (crypt_keyslot_status(header->cd, slot) > CRYPT_SLOT_INACTIVE)
			print_row(text("%d", slot), cipher, "1", NULL);
}

static void print_luks2(const struct header *header)
{
	bool inline_tags = field_lists(header_requirements(header), "inline-hw-tags");
	json_object_iter each;

	json_object_object_foreachC(field(header->json, "segments"), each)
		if (field(each.val, "encryption"))
			print_row("data", field_string(each.val, "encryption"),
				  field_string(each.val, "sector_size"),
				  field_string(field(each.val, "integrity"), "type"),
				  inline_tags ? "inline" : "", NULL);
	json_object_object_foreachC(field(header->json, "keyslots"), each)
		if (field(field(each.val, "area"), "encryption"))
			print_row(each.key, field_string(field(each.val, "area"), "encryption"),
				  "2", NULL);
}

static void log_nothing(int level, const char *message, void *unused)
{
}

static void answer_header(char **path)
{
	struct header header;
	enum header_kind kind;

	/* The caller says what it means that there is no header. */
	crypt_set_log_callback(NULL, log_nothing, NULL);
	headers_only_read();
	kind = header_load(&header, *path);
	if (kind == HEADER_LUKS1)
		print_luks1(&header);
	else if (kind == HEADER_LUKS2)
		print_luks2(&header);
	header_free(&header);
}

static void print_name(const char *name)
{
	print_row(name, NULL);
}

static void answer_below(char **places)
{
	unsigned int maj, min;
	bool whole = true;
	char more;

	for (; *places; places++)
		if (sscanf(*places, "%u:%u%c", &maj, &min, &more) == 2)
			whole &= storage_mappings_under_device(makedev(maj, min), print_name);
		else
			whole &= storage_mappings_under(*places, print_name);
	if (!whole)
		print_name("/");	/* no mapping can have this name */
}

static void answer_table(char **words)
{
	struct table table;

	table_read(&table, words[0]);
	for (size_t i = 0; i < table.entry_count; i++) {
		const struct table_entry *entry = &table.entries[i];

		for (char **when = words + 1; *when; when++)
			if (!strcmp(*when, when_names[entry->when]))
				print_row(entry->name, entry->device, entry->key_file,
					  entry->options, entry->header, *when, NULL);
	}
}

static void answer_table_faults(char **path)
{
	struct table table;

	table_read(&table, *path);
	for (size_t i = 0; i < table.fault_count; i++)
		print_row(table.faults[i], NULL);
}

static json_object *next_word(void)
{
	char *word = NULL;
	size_t room;

	if (getdelim(&word, &room, '\0', stdin) <= 1)
		return NULL;
	if (!strcmp(word, "PROBLEM"))
		return json_object_new_string("problem");
	return json_object_new_string(utf8_clean(word, false));
}

static void answer_findings(char **none)
{
	json_object *report = json_object_new_object(), *list = allocated(json_object_new_array());
	bool passed = true;

	for (json_object *level; (level = next_word());) {
		json_object *finding = json_object_new_object();

		field_set(finding, "level", level);
		field_set(finding, "finding", next_word());
		json_object_object_add(finding, "fix", next_word());
		json_object_array_add(list, finding);
		passed &= !!strcmp(field_string(finding, "level"), "problem");
	}
	field_set(report, "passed", json_object_new_boolean(passed));
	field_set(report, "findings", list);
	puts(json_object_to_json_string_ext(report, JSON_C_TO_STRING_NOSLASHESCAPE));
}

static const struct question {
	const char *name;
	void (*answer)(char **words);
	int words;
	bool or_more;
} questions[] = {
	{ "algorithms",		answer_algorithms,	0, false },
	{ "cipher",		answer_cipher,		1, false },
	{ "header",		answer_header,		1, false },
	{ "below",		answer_below,		1, true },
	{ "table",		answer_table,		2, true },
	{ "table-faults",	answer_table_faults,	1, false },
	{ "findings",		answer_findings,	0, false },
	{}
};

int main(int argc, char **argv)
{
	bool wants_help = argc == 2 && (!strcmp(argv[1], "-h") || !strcmp(argv[1], "--help"));

	program_start();
	for (const struct question *each = questions; argc > 1 && each->name; each++) {
		if (strcmp(argv[1], each->name) || argc - 2 < each->words ||
		    (argc - 2 > each->words && !each->or_more))
			continue;
		each->answer(argv + 2);
		return STATUS_OK;
	}
	fputs(help, wants_help ? stdout : stderr);
	return wants_help ? STATUS_OK : STATUS_USAGE;
}
