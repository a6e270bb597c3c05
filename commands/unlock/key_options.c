// SPDX-License-Identifier: GPL-2.0-only

#include "unlock/key_options.h"

/* Give @opt its defaults, and @line the options that all commands share, for @scope. */
void key_options_add(struct command_line *line, struct key_options *opt, unsigned int scope)
{
	*opt = (struct key_options){ .tries = 3, .keyslot = ANY_KEYSLOT };
	options_add(line, (struct option_row[]){
		{ "key-file",		'd', scope, .text = &opt->file.path },
		{ "keyfile-offset",	0,   scope, .size = &opt->file.offset, .max = INT64_MAX },
		{ "keyfile-size",	'l', scope, .size = &opt->file.size, .max = INT32_MAX },
		{ "volume-key-file",	0,   scope, .text = &opt->volume_key_file },
		{}
	});
}

/* Only a new volume takes @both a passphrase and a volume key. */
void key_options_check(const struct command_line *line, const struct key_options *opt, bool both)
{
	if (!opt->file.path && (opt->file.offset || opt->file.size))
		errx(line->bad_usage, "--keyfile-offset and --keyfile-size need --key-file");
	if (opt->file.path && opt->volume_key_file && !both)
		errx(line->bad_usage, "give --key-file or --volume-key-file, not both");
}
