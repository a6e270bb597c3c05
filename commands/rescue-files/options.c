// SPDX-License-Identifier: GPL-2.0-only

#include "options.h"
#include "report.h"
#include "util/options.h"

static const char help[] =
"Usage: gemcrypt-rescue-files [OPTION]... DEVICE PATH ARCHIVE\n"
"  or:  gemcrypt-rescue-files [--metadata DIR] --list DEVICE\n"
"Decrypt the fscrypt directory PATH of an ext4 DEVICE or image into a tar ARCHIVE\n"
"(- for standard output), on any kernel. DEVICE is only read, and PATH counts\n"
"from its top.\n"
"\n"
"  -d, --key-file FILE         read the passphrase, or a raw-key protector's key,\n"
"                              from FILE (- for standard input)\n"
"      --metadata DIR          also look in DIR, the .fscrypt folder of another\n"
"                              file system, or a backup of this one's\n"
"      --master-key-file FILE  use the master key in FILE, and no protector\n"
"      --list                  show the encrypted directories; this needs no key\n"
"  -h, --help, --version\n"
"\n"
"Exit status: 0 done, 1 failed, 2 bad usage, 3 wrong passphrase or key,\n"
"4 done as far as possible, but files or names are missing or damaged.\n";

void options_parse(struct options *opt, int argc, char **argv)
{
	struct command_line line = {
		"gemcrypt-rescue-files", help, .bad_usage = STATUS_USAGE, .only_once = true,
	};

	*opt = (struct options){};
	options_add(&line, (struct option_row[]){
		{ "key-file",		'd', .text = &opt->key_file.path },
		{ "metadata",		0,   .text = &opt->metadata },
		{ "master-key-file",	0,   .text = &opt->master_key_file },
		{ "list",		0,   .on = &opt->list },
		{}
	});
	options_read(&line, argc, argv);
	if (opt->list && (argc - optind != 1 || opt->key_file.path || opt->master_key_file))
		errx(STATUS_USAGE, "--list takes DEVICE, and no PATH, ARCHIVE or key");
	if (!opt->list && (argc - optind != 3 || !*argv[optind + 2]))
		errx(STATUS_USAGE, "expected DEVICE, PATH and ARCHIVE; try --help");
	if (opt->master_key_file && (opt->key_file.path || opt->metadata))
		errx(STATUS_USAGE, "--master-key-file goes with neither --key-file nor --metadata");
	opt->device = argv[optind];
	if (!opt->list) {
		opt->path = argv[optind + 1];
		opt->archive = argv[optind + 2];
	}
}
