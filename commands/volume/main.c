// SPDX-License-Identifier: GPL-2.0-only
/*
 * gemcrypt-volume makes, opens and looks after LUKS2 volumes with gemcrypt's AEADs.
 *
 * libcryptsetup takes every AEAD's tag for 16 bytes, so it cannot map these. It keeps the
 * header and the keyslots, and we do the rest. Each action has the file of its name. Errors
 * are fatal, and exiting removes unfinished mappings.
 */

#include <stdio.h>

#include "dm/mapping.h"
#include "util/progress.h"
#include "util/signals.h"
#include "util/start.h"
#include "volume/attach.h"
#include "volume/close.h"
#include "volume/format.h"
#include "volume/inspect.h"
#include "volume/list.h"
#include "volume/open.h"
#include "volume/reencrypt.h"
#include "volume/repair.h"
#include "volume/resize.h"
#include "volume/scrub.h"
#include "volume/status.h"
#include "volume/undo.h"

/* The first row that fits is taken. */
static const struct command {
	const char *name;
	enum action action;
	enum status (*run)(const struct options *opt);
	const char *words;	/* that follow the options */
	const char *option;	/* that must be given, or NULL */
} commands[] = {
	{ "format",	RESUME,		action_format,	"DEVICE", "resume" },
	{ "format",	FORMAT,		action_format,	"DEVICE", NULL },
	{ "open",	TEST,		action_test_passphrase, "DEVICE [NAME]",
	  "test-passphrase" },
	{ "open",	OPEN,		action_open,	"DEVICE NAME", NULL },
	{ "close",	CLOSE,		action_close,	"NAME", NULL },
	{ "status",	STATUS,		action_status,	"NAME", NULL },
	{ "list",	LIST,		action_list,	"", NULL },
	{ "resize",	RESIZE,		action_resize,	"NAME", NULL },
	{ "scrub",	ALL,		action_scrub_all, "", "all" },
	{ "scrub",	SCRUB,		action_scrub,	"NAME", NULL },
	{ "repair",	UNDO,		action_undo,	"DEVICE", "undo" },
	{ "repair",	REPAIR,		action_repair,	"DEVICE", NULL },
	{ "reencrypt",	REKEY,		action_reencrypt, "DEVICE", NULL },
	{ "inspect",	INSPECT,	action_inspect,	"DEVICE", NULL },
	{ "attach",	ATTACH,		action_attach,	"NAME DEVICE [KEY_FILE [OPTIONS]]", NULL },
};

static const struct command *find_command(struct command_line *line, const char *name)
{
	for (const struct command *each = commands; each < commands + COUNT(commands); each++)
		if (name && !strcmp(name, each->name) &&
		    (!each->option || option_named(line, each->option)->given))
			return each;
	die("expected format, open, close, status or another action; try --help");
}

/* For the shell's completion: the options of the action @name, or with none the actions too */
static _Noreturn void list_options(const struct command_line *line, const char *name)
{
	unsigned int scope = 0;

	for (size_t i = 0; i < COUNT(commands); i++)
		if (name && !strcmp(name, commands[i].name))
			scope |= commands[i].action;
		else if (!name && !commands[i].option)
			puts(commands[i].name);
	options_list(line, scope);
}

/* Put each of @words where the command's usage says. Return false if they do not fit that. */
static bool take_words(struct options *opt, const struct command *command, char **words)
{
	char *usage = text("%s", command->words), *what;

	while ((what = strsep(&usage, " ")) && *what) {
		if (!*words)
			return *what == '[';
		if (strstr(what, "DEVICE"))
			opt->device = *words++;
		else if (strstr(what, "NAME"))
			opt->name = *words++;
		else if (!opt->table_key)
			opt->table_key = *words++;
		else
			opt->table_options = *words++;
	}
	return !*words;
}

int main(int argc, char **argv)
{
	const struct command *command;
	struct command_line line;
	struct options opt;
	const char *stray;

	program_start();
	options_describe(&line, &opt);
	options_read(&line, argc, argv);
	if (line.listing)
		list_options(&line, argv[optind]);
	command = find_command(&line, argv[optind]);
	if (!take_words(&opt, command, argv + optind + 1))
		die("usage: gemcrypt-volume %s [OPTION]... %s", command->name, command->words);
	stray = options_outside(&line, command->action);
	if (stray)
		die("--%s does not go with %s", stray,
		    command->option ? text("--%s", command->option) : command->name);
	options_check(&line, &opt, command->action);

	if (opt.debug)
		program_debug();
	if (opt.batch_mode)
		progress_disable();
	atexit(signals_release);
	atexit(mappings_undo);
	return command->run(&opt);
}
