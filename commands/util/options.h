/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading a command line by a table of options. Every command gets --help and --version. */
#ifndef GEMCRYPT_UTIL_OPTIONS_H
#define GEMCRYPT_UTIL_OPTIONS_H

#include <getopt.h>

#include "util/base.h"

#define MAX_OPTIONS	64

/* A pointer says where the option goes. With both @on and @size, its value is optional. */
struct option_row {
	const char *name;
	char letter;		/* or 0 */
	unsigned int scope;	/* a bit for each action or mode that it is for, or 0 for all */

	bool *on;
	uint32_t *flags;	/* gets @flag */
	const char **text;
	uint64_t *number;	/* from @min to @max */
	uint64_t *size;		/* up to @max bytes, with a unit such as M if the user likes */

	uint32_t flag;
	uint64_t min, max;
	bool given;
};

struct command_line {
	const char *program, *help;
	enum status bad_usage;
	bool only_once;		/* an option may not be repeated */
	bool has_actions;	/* so the caller answers --list-options, and sees that by: */
	bool listing;
	struct option_row rows[MAX_OPTIONS];
	int count;
};

bool number_parse(uint64_t *value, const char *digits, uint64_t max);
void options_add(struct command_line *line, const struct option_row *rows);
struct option_row *option_named(struct command_line *line, const char *name);
void option_set(const struct command_line *line, struct option_row *row, const char *value);
void options_read(struct command_line *line, int argc, char **argv);
_Noreturn void options_list(const struct command_line *line, unsigned int scope);
const char *options_outside(const struct command_line *line, unsigned int scope);

#endif /* GEMCRYPT_UTIL_OPTIONS_H */
