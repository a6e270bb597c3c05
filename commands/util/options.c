// SPDX-License-Identifier: GPL-2.0-only

#include <assert.h>
#include <ctype.h>
#include <stdio.h>
#include <strings.h>

#include "util/options.h"

#define FIRST_ROW	256	/* what getopt_long() returns for it: more than any letter */

/* Return what follows the digits, or NULL. */
static const char *parse_digits(uint64_t *value, const char *digits)
{
	char *end;

	errno = 0;
	*value = strtoull(digits, &end, 10);
	return isdigit((unsigned char)*digits) && !errno ? end : NULL;
}

bool number_parse(uint64_t *value, const char *digits, uint64_t max)
{
	const char *rest = parse_digits(value, digits);

	return rest && !*rest && *value <= max;
}

/* cryptsetup's: S is 512 bytes, K and KiB are 1024, KB is 1000, and so on. 0 if unknown. */
static uint64_t unit_size(const char *suffix)
{
	uint64_t binary = 1, decimal = 1;

	if (!*suffix || !strcasecmp(suffix, "B"))
		return 1;
	if (!strcasecmp(suffix, "S"))
		return SECTOR_SIZE;
	for (const char *letter = "KMGT"; *letter; letter++) {
		binary *= 1024;
		decimal *= 1000;
		if (toupper((unsigned char)*suffix) != *letter)
			continue;
		if (!suffix[1] || !strcasecmp(suffix + 1, "iB"))
			return binary;
		if (!strcasecmp(suffix + 1, "B"))
			return decimal;
	}
	return 0;
}

static bool size_parse(uint64_t *value, const char *digits, uint64_t max)
{
	const char *suffix = parse_digits(value, digits);
	uint64_t unit = suffix ? unit_size(suffix) : 0;

	if (!unit || *value > max / unit)
		return false;
	*value *= unit;
	return true;
}

/* @rows ends with one that has no name. */
void options_add(struct command_line *line, const struct option_row *rows)
{
	for (; rows->name; rows++) {
		assert(line->count < MAX_OPTIONS);
		line->rows[line->count++] = *rows;
	}
}

/* The option must exist. */
struct option_row *option_named(struct command_line *line, const char *name)
{
	struct option_row *row = line->rows;

	while (strcmp(row->name, name))
		row++;
	return row;
}

/* Act as if the option had been given, with @value or NULL. */
void option_set(const struct command_line *line, struct option_row *row, const char *value)
{
	if (row->given && line->only_once)
		errx(line->bad_usage, "give --%s only once", row->name);
	row->given = true;
	if (row->on)
		*row->on = true;
	if (row->flags)
		*row->flags |= row->flag;
	if (row->text)
		*row->text = value;
	if ((row->number && (!number_parse(row->number, value, row->max) ||
			     *row->number < row->min)) ||
	    (row->size && value && !size_parse(row->size, value, row->max)))
		errx(line->bad_usage, "--%s: '%s' is not a valid number", row->name, value);
}

static int argument_of(const struct option_row *row)
{
	if (!row->text && !row->number && !row->size)
		return no_argument;
	return row->on ? optional_argument : required_argument;
}

/* Set all the options that are given. The other words are then those from argv[optind] on. */
void options_read(struct command_line *line, int argc, char **argv)
{
	/* gemcrypt-rescue has cryptsetup's "-h HASH", so there only a lone -h asks for help. */
	bool help = argc == 2 && !strcmp(argv[1], "-h"), version = false;
	struct option names[MAX_OPTIONS + 1] = {};
	char letters[2 * MAX_OPTIONS + 1], *end = letters;
	int found;

	options_add(line, (struct option_row[]){
		{ "help",	'h',	.on = &help },
		{ "version",	0,	.on = &version },
		{ "list-options", 0,	.on = &line->listing },
		{}
	});
	for (int i = 0; i < line->count; i++) {
		const struct option_row *row = &line->rows[i];

		names[i] = (struct option){ row->name, argument_of(row), NULL, FIRST_ROW + i };
		if (row->letter)
			end += sprintf(end, "%c%s", row->letter, argument_of(row) ? ":" : "");
	}

	while (!help && !version && (found = getopt_long(argc, argv, letters, names, NULL)) != -1) {
		int i = 0;

		if (found == '?')
			errx(line->bad_usage, "try --help");
		while (found != FIRST_ROW + i && found != line->rows[i].letter)
			i++;
		option_set(line, &line->rows[i], optarg);
	}
	if (help)
		fputs(line->help, stdout);
	else if (version)
		printf("%s " GEMCRYPT_VERSION "\n", line->program);
	if (help || version)
		exit(STATUS_OK);
	if (line->listing && !line->has_actions)
		options_list(line, ~0U);
}

/* For the shell's completion: print the options that are for @scope, and exit. */
_Noreturn void options_list(const struct command_line *line, unsigned int scope)
{
	for (const struct option_row *row = line->rows; row < line->rows + line->count; row++)
		if (row->on != &line->listing && (!row->scope || row->scope & scope))
			printf("--%s\n", row->name);
	exit(STATUS_OK);
}

/* Return the name of an option that was given though it is not for @scope, or NULL. */
const char *options_outside(const struct command_line *line, unsigned int scope)
{
	for (const struct option_row *row = line->rows; row < line->rows + line->count; row++)
		if (row->given && row->scope && !(row->scope & scope))
			return row->name;
	return NULL;
}
