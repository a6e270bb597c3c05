// SPDX-License-Identifier: GPL-2.0-only

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#include "options.h"
#include "report.h"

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
"      --help, --version\n"
"\n"
"Exit status: 0 done, 1 failed, 2 bad usage, 3 wrong passphrase or key,\n"
"4 done as far as possible, but files or names are missing or damaged.\n";

static const struct option long_options[] = {
	{ "key-file",		required_argument,	NULL, 'd' },
	{ "metadata",		required_argument,	NULL, 'm' },
	{ "master-key-file",	required_argument,	NULL, 'k' },
	{ "list",		no_argument,		NULL, 'l' },
	{ "help",		no_argument,		NULL, 'H' },
	{ "version",		no_argument,		NULL, 'v' },
	{}
};

static void set_once(const char **value, int letter)
{
	if (*value)
		errx(STATUS_USAGE, "give --%s only once", option_name(letter));
	*value = optarg;
}

void options_parse(struct options *opt, int argc, char **argv)
{
	int letter;

	*opt = (struct options){};
	while ((letter = option_next(argc, argv, "d:", long_options, STATUS_USAGE))) {
		switch (letter) {
		case 'd':
			set_once(&opt->key_file.path, letter);
			break;
		case 'm':
			set_once(&opt->metadata, letter);
			break;
		case 'k':
			set_once(&opt->master_key_file, letter);
			break;
		case 'l':
			opt->list = true;
			break;
		case 'H':
			fputs(help, stdout);
			exit(STATUS_OK);
		case 'v':
			puts("gemcrypt-rescue-files " GEMCRYPT_VERSION);
			exit(STATUS_OK);
		}
	}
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
