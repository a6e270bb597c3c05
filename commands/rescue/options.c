// SPDX-License-Identifier: GPL-2.0-only

#include "disk/segment.h"
#include "rescue/options.h"
#include "util/start.h"

static const char help[] =
"Usage: gemcrypt-rescue [OPTION]... VOLUME OUTPUT\n"
"  or:  gemcrypt-rescue [OPTION]... --verify VOLUME\n"
"Decrypt a gemcrypt VOLUME into OUTPUT (- for standard output), with no kernel\n"
"module and no root. VOLUME is only read.\n"
"\n"
"  -d, --key-file FILE       read the passphrase from FILE (- for standard input)\n"
"      --keyfile-offset BYTES  skip the start of that file\n"
"  -l, --keyfile-size BYTES  read only this much of it\n"
"      --volume-key-file FILE  use the volume key in FILE, not a passphrase\n"
"      --header FILE         use a detached LUKS header, or a backup of one\n"
"      --start BYTES         begin at this byte of the plaintext\n"
"      --length BYTES        stop after this many bytes\n"
"      --skip-unreadable     write zeros for sectors that are unreadable or fail\n"
"                            their tags, and list them\n"
"      --force               overwrite OUTPUT if it exists\n"
"      --resume[=BYTE]       finish an OUTPUT that the same command left incomplete\n"
"      --verify              check every sector's tag, and write nothing\n"
"      --debug               show what libcryptsetup does\n"
"  -h, --help, --version\n"
"\n"
"A volume with no header takes the options that cryptsetup opened it with:\n"
"  -M, --type plain    -c, --cipher SPEC      -s, --key-size BITS\n"
"  -h, --hash NAME     -o, --offset SECTORS   -p, --skip SECTORS\n"
"  --sector-size BYTES, --iv-large-sectors\n"
"Add --systemd if systemd opened it, from crypttab, with a key file.\n"
"\n"
"BYTES may end in K, M, G or T (powers of 1024). SECTORS are 512 bytes each.\n"
"Exit status: 0 done, 1 failed, 2 bad usage, 3 wrong passphrase or key,\n"
"4 done as far as possible, but data is missing, damaged or still changing.\n";

/* The scopes of the options */
enum { LUKS = 1, PLAIN = 2 };

static void read_options(struct command_line *line, struct options *opt, int argc, char **argv)
{
	uint64_t *key_size = &opt->key.key_size;
	const char *type = "luks";
	bool debug = false;

	*opt = (struct options){ .length = TO_THE_END, .resume_at = TO_THE_END };
	key_options_add(line, &opt->key, 0);
	options_add(line, (struct option_row[]){
		{ "header",	0,   .text = &opt->header },
		{ "start",	0,   .size = &opt->start, .max = INT64_MAX },
		{ "length",	0,   .size = &opt->length, .max = INT64_MAX },
		{ "skip-unreadable", 0, .on = &opt->skip_unreadable },
		{ "force",	0,   .on = &opt->force },
		{ "resume",	0,   .on = &opt->resume, .size = &opt->resume_at,
		  .max = INT64_MAX },
		{ "debug",	0,   .on = &debug },
		{ "verify",	0,   .on = &opt->verify },
		{ "key-size",	's', .number = key_size, .max = INT32_MAX },
		{ "type",	'M', .text = &type },

		{ "cipher",	'c', PLAIN, .text = &opt->cipher },
		{ "hash",	'h', PLAIN, .text = &opt->hash },
		{ "offset",	'o', PLAIN, .number = &opt->offset,
		  .max = INT64_MAX / SECTOR_SIZE },
		{ "skip",	'p', PLAIN, .number = &opt->skip, .max = UINT64_MAX },
		{ "sector-size", 0,  PLAIN, .size = &opt->sector_size, .max = INT64_MAX },
		{ "iv-large-sectors", 0, PLAIN, .on = &opt->iv_large_sectors },
		{ "systemd",	0,   PLAIN, .on = &opt->systemd },
		{}
	});
	options_read(line, argc, argv);
	if (debug)
		program_debug();

	opt->plain = !strcmp(type, "plain");
	if (!opt->plain && strcmp(type, "luks") && strcmp(type, "luks2"))
		bad_usage("--type is 'luks' or 'plain', not '%s'", type);
	if (option_named(line, "key-size")->given &&
	    *key_size != 128 && *key_size != 192 && *key_size != 256)
		bad_usage("--key-size is 128, 192 or 256");
	*key_size /= 8;
	if (option_named(line, "sector-size")->given &&
	    (opt->sector_size < SECTOR_SIZE || MAX_SECTOR_SIZE % opt->sector_size))
		bad_usage("--sector-size is 512, 1024, 2048 or 4096");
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
	struct command_line line = { "gemcrypt-rescue", help, .bad_usage = STATUS_USAGE };
	const char *plain_option;

	read_options(&line, opt, argc, argv);
	plain_option = options_outside(&line, LUKS);
	if (argc - optind != (opt->verify ? 1 : 2))
		bad_usage(opt->verify ? "--verify takes VOLUME and no OUTPUT" :
					"expected VOLUME and OUTPUT; try --help");
	opt->volume = argv[optind];
	opt->output = argv[optind + 1];

	if (opt->resume && (opt->verify || !strcmp(opt->output, "-")))
		bad_usage("--resume needs a file or a block device as OUTPUT");
	if (opt->force && opt->verify)
		bad_usage("--force does not go with --verify, which writes nothing");
	key_options_check(&line, &opt->key, false);
	if (opt->key.key_size && !opt->plain && !opt->key.volume_key_file)
		bad_usage("--key-size needs --type plain or --volume-key-file");
	if (opt->plain)
		check_plain_options(opt);
	else if (plain_option)
		bad_usage("--%s needs --type plain; for part of a volume, see --start",
			  plain_option);
}
