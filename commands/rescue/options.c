// SPDX-License-Identifier: GPL-2.0-only
/* The command line. An option that cryptsetup also has means the same here. */

#include <ctype.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#include "rescue.h"

static const char help[] =
"Usage: gemcrypt-rescue [OPTION]... VOLUME OUTPUT\n"
"  or:  gemcrypt-rescue [OPTION]... --verify VOLUME\n"
"Decrypt a gemcrypt VOLUME into OUTPUT (- for standard output), with no kernel\n"
"module and no root. VOLUME is only read.\n"
"\n"
"  --key-file FILE         read the passphrase from FILE (- for standard input)\n"
"  --keyfile-offset BYTES  skip the start of that file\n"
"  --keyfile-size BYTES    read only this much of it\n"
"  --volume-key-file FILE  use the volume key in FILE, not a passphrase\n"
"  --header FILE           use a detached LUKS header, or a backup of one\n"
"  --start BYTES           begin at this byte of the plaintext\n"
"  --length BYTES          stop after this many bytes\n"
"  --skip-unreadable       write zeros for sectors that are unreadable or fail\n"
"                          their tags, and list them\n"
"  --force                 overwrite OUTPUT if it exists\n"
"  --resume[=BYTE]         finish an OUTPUT that the same command left incomplete\n"
"  --verify                check every sector's tag, and write nothing\n"
"  --help, --version\n"
"\n"
"A volume with no header takes the options that cryptsetup opened it with:\n"
"  --type plain --cipher SPEC [--key-size BITS] [--hash NAME] [--offset SECTORS]\n"
"  [--skip SECTORS] [--sector-size BYTES] [--iv-large-sectors]\n"
"Add --systemd if systemd opened it, from crypttab, with a key file.\n"
"\n"
"BYTES may end in K, M, G or T (powers of 1024). SECTORS are 512 bytes each.\n"
"Exit status: 0 done, 1 failed, 2 bad usage, 3 wrong passphrase or key,\n"
"4 done as far as possible, but data is missing or damaged.\n";

static const struct option long_options[] = {
	{ "key-file",		required_argument,	NULL, 'd' },
	{ "keyfile-offset",	required_argument,	NULL, 'e' },
	{ "keyfile-size",	required_argument,	NULL, 'l' },
	{ "volume-key-file",	required_argument,	NULL, 'k' },
	{ "header",		required_argument,	NULL, 'r' },
	{ "start",		required_argument,	NULL, 'a' },
	{ "length",		required_argument,	NULL, 'n' },
	{ "skip-unreadable",	no_argument,		NULL, 'u' },
	{ "force",		no_argument,		NULL, 'f' },
	{ "resume",		optional_argument,	NULL, 'c' },
	{ "verify",		no_argument,		NULL, 'y' },
	{ "key-size",		required_argument,	NULL, 's' },
	{ "type",		required_argument,	NULL, 't' },
	{ "help",		no_argument,		NULL, 'h' },
	{ "version",		no_argument,		NULL, 'v' },
	/* Capital letters mark the options of plain mode. */
	{ "cipher",		required_argument,	NULL, 'C' },
	{ "hash",		required_argument,	NULL, 'H' },
	{ "offset",		required_argument,	NULL, 'O' },
	{ "skip",		required_argument,	NULL, 'P' },
	{ "sector-size",	required_argument,	NULL, 'S' },
	{ "iv-large-sectors",	no_argument,		NULL, 'L' },
	{ "systemd",		no_argument,		NULL, 'D' },
	{}
};

static uint64_t parse_number(const char *option, const char *units, uint64_t max)
{
	uint64_t value;

	if (!number_parse(&value, optarg, units, max))
		bad_usage("--%s: '%s' is not a valid number", option, optarg);
	return value;
}

static uint64_t parse_bytes(const char *option)
{
	return parse_number(option, "KMGT", INT64_MAX);
}

static void set_option(struct options *opt, int letter, const char *name)
{
	switch (letter) {
	case 'd':
		opt->key_file.path = optarg;
		break;
	case 'e':
		opt->key_file.offset = parse_bytes(name);
		break;
	case 'l':
		opt->key_file.size = parse_number(name, "KMGT", INT32_MAX);
		break;
	case 'k':
		opt->volume_key_file = optarg;
		break;
	case 'r':
		opt->header = optarg;
		break;
	case 'a':
		opt->start = parse_bytes(name);
		break;
	case 'n':
		opt->length = parse_bytes(name);
		break;
	case 'u':
		opt->skip_unreadable = true;
		break;
	case 'f':
		opt->force = true;
		break;
	case 'c':
		opt->resume = true;
		opt->resume_at = optarg ? parse_bytes(name) : TO_THE_END;
		break;
	case 'y':
		opt->verify = true;
		break;
	case 's':
		opt->key_size = parse_number(name, "", INT32_MAX);
		if (opt->key_size != 128 && opt->key_size != 192 && opt->key_size != 256)
			bad_usage("--key-size is 128, 192 or 256");
		opt->key_size /= 8;
		break;
	case 't':
		opt->plain = !strcmp(optarg, "plain");
		if (!opt->plain && strcmp(optarg, "luks") && strcmp(optarg, "luks2"))
			bad_usage("--type is 'luks' or 'plain', not '%s'", optarg);
		break;
	case 'C':
		opt->cipher = optarg;
		break;
	case 'H':
		opt->hash = optarg;
		break;
	case 'O':
		opt->offset = parse_number(name, "", INT64_MAX / SECTOR_SIZE);
		break;
	case 'P':
		opt->skip = parse_number(name, "", UINT64_MAX);
		break;
	case 'S':
		opt->sector_size = parse_bytes(name);
		if (opt->sector_size < SECTOR_SIZE || MAX_SECTOR_SIZE % opt->sector_size)
			bad_usage("--sector-size is 512, 1024, 2048 or 4096");
		break;
	case 'L':
		opt->iv_large_sectors = true;
		break;
	case 'D':
		opt->systemd = true;
		break;
	case 'h':
		fputs(help, stdout);
		exit(STATUS_OK);
	case 'v':
		puts("gemcrypt-rescue " GEMCRYPT_VERSION);
		exit(STATUS_OK);
	default:
		bad_usage("try --help");
	}
}

static void check_plain_options(const struct options *opt)
{
	uint64_t size = opt->sector_size ?: SECTOR_SIZE;

	if (!opt->cipher)
		bad_usage("--type plain needs --cipher, such as 'capi:daryainoor(aes)-plain64'");
	if (opt->header)
		bad_usage("--header does not go with --type plain");
	if (opt->skip % (size / SECTOR_SIZE))
		bad_usage("--skip must come to a whole number of %" PRIu64 "-byte sectors", size);
}

void options_parse(struct options *opt, int argc, char **argv)
{
	const char *plain_option = NULL;
	int letter, i = 0;

	*opt = (struct options){ .length = TO_THE_END };
	while ((letter = getopt_long(argc, argv, "", long_options, &i)) != -1) {
		set_option(opt, letter, long_options[i].name);
		if (isupper(letter))
			plain_option = long_options[i].name;
	}
	if (argc - optind != (opt->verify ? 1 : 2))
		bad_usage(opt->verify ? "--verify takes VOLUME and no OUTPUT" :
					"expected VOLUME and OUTPUT; try --help");
	opt->volume = argv[optind];
	opt->output = argv[optind + 1];

	if (opt->resume && (opt->verify || !strcmp(opt->output, "-")))
		bad_usage("--resume needs a file or a block device as OUTPUT");
	if (opt->key_file.path && opt->volume_key_file)
		bad_usage("give --key-file or --volume-key-file, not both");
	if (!opt->key_file.path && (opt->key_file.offset || opt->key_file.size))
		bad_usage("--keyfile-offset and --keyfile-size need --key-file");
	if (opt->key_size && !opt->plain && !opt->volume_key_file)
		bad_usage("--key-size needs --type plain or --volume-key-file");
	if (opt->plain)
		check_plain_options(opt);
	else if (plain_option)
		bad_usage("--%s needs --type plain; for part of a volume, see --start",
			  plain_option);
}
