// SPDX-License-Identifier: GPL-2.0-only
/*
 * gemcrypt-volume makes, opens and looks after LUKS2 volumes with gemcrypt's AEADs.
 *
 * libcryptsetup takes every AEAD's tag for 16 bytes, so it cannot map these. It keeps the
 * header and the keyslots, and we do the rest. Each action has the file of its name. Errors
 * are fatal, and exiting removes unfinished mappings.
 */

#include "dm/mapping.h"
#include "util/progress.h"
#include "util/signals.h"
#include "util/start.h"
#include "volume/attach.h"
#include "volume/close.h"
#include "volume/format.h"
#include "volume/inspect.h"
#include "volume/open.h"
#include "volume/reencrypt.h"
#include "volume/repair.h"
#include "volume/resize.h"
#include "volume/scrub.h"
#include "volume/status.h"
#include "volume/undo.h"

static const struct command {
	const char *name;
	enum action action;
	enum status (*run)(const struct options *opt);
	const char *words;	/* that follow the options */
} commands[] = {
	{ "format",	FORMAT,		action_format,	"DEVICE" },
	{ "open",	OPEN,		action_open,	"DEVICE NAME" },
	{ "close",	CLOSE,		action_close,	"NAME" },
	{ "status",	STATUS,		action_status,	"NAME" },
	{ "resize",	RESIZE,		action_resize,	"NAME" },
	{ "scrub",	SCRUB,		action_scrub,	"NAME" },
	{ "repair",	REPAIR,		action_repair,	"DEVICE" },
	{ "reencrypt",	REKEY,		action_reencrypt, "DEVICE" },
	{ "inspect",	INSPECT,	action_inspect,	"DEVICE" },
	{ "attach",	ATTACH,		action_attach,	"NAME DEVICE [KEY_FILE [OPTIONS]]" },
};

static const struct command *find_command(const char *name)
{
	for (size_t i = 0; name && i < COUNT(commands); i++)
		if (!strcmp(name, commands[i].name))
			return &commands[i];
	die("expected format, open, close, status or another action; try --help");
}

/* Put each of @words where the command's usage says. Return false if they do not fit that. */
static bool take_words(struct options *opt, const struct command *command, char **words)
{
	char *usage = text("%s", command->words), *what;

	while ((what = strsep(&usage, " ")) && *what) {
		if (!*words)
			return *what == '[';
		if (!strcmp(what, "DEVICE"))
			opt->device = *words++;
		else if (!strcmp(what, "NAME"))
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
	enum action action;
	const char *stray;

	program_start();
	options_describe(&line, &opt);
	options_read(&line, argc, argv);
	command = find_command(argv[optind]);
	if (!take_words(&opt, command, argv + optind + 1))
		die("usage: gemcrypt-volume %s [OPTION]... %s", command->name, command->words);

	action = command->action;
	if (action == FORMAT && opt.resume)
		action = RESUME;
	if (action == REPAIR && opt.undo)
		action = UNDO;
	stray = options_outside(&line, action);
	if (stray)
		die("--%s does not go with %s", stray, action == UNDO ? "--undo" : command->name);
	options_check(&line, &opt, action);

	if (opt.batch_mode)
		progress_disable();
	atexit(signals_release);
	atexit(mappings_undo);
	return action == UNDO ? action_undo(&opt) : command->run(&opt);
}
