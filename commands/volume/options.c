// SPDX-License-Identifier: GPL-2.0-only
/* The command line. An option that cryptsetup also has means the same here. */

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "volume.h"

#define MAX_LABEL	47
/* udev would alter any other character in a name. */
#define NAME_CHARACTERS	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789#+-.:=@_"

static const char help[] =
"Usage: gemcrypt-volume format [OPTION]... DEVICE\n"
"       gemcrypt-volume open [OPTION]... DEVICE NAME\n"
"       gemcrypt-volume close NAME\n"
"       gemcrypt-volume status NAME\n"
"Make and open LUKS2 volumes that are authenticated with gemcrypt's AEADs.\n"
"\n"
"For format and open:\n"
"  -d, --key-file FILE       read the passphrase from FILE (- for standard input)\n"
"      --keyfile-offset BYTES  skip the start of that file\n"
"  -l, --keyfile-size BYTES  read only this much of it\n"
"      --volume-key-file FILE  take the volume key from FILE\n"
"      --header FILE         keep the LUKS2 header in FILE, and not on DEVICE\n"
"  -q, --batch-mode          erase without asking, and show no progress\n"
"For format:\n"
"  -c, --cipher SPEC         the AEAD (default: aes-kcxaes-random)\n"
"      --sector-size BYTES   512, 1024, 2048 or 4096 (the default)\n"
"  -o, --offset SECTORS      leave this many 512-byte sectors for the header\n"
"      --label LABEL         label the header\n"
"      --pbkdf NAME          argon2id, argon2i or pbkdf2, with these costs:\n"
"  -i, --iter-time MS, --pbkdf-memory KIB, --pbkdf-parallel THREADS,\n"
"      --pbkdf-force-iterations NUMBER\n"
"For open:\n"
"  -r, --readonly            refuse writes to the volume\n"
"  -T, --tries NUMBER        ask this often for the passphrase (default: 3)\n"
"      --ask-systemd         ask through systemd's password agents\n"
"\n"
"      --help, --version\n"
"\n"
"Exit status: 0 done, 1 failed, 2 wrong passphrase or not root,\n"
"4 no such volume, 5 in use or already open.\n";

static const struct option long_options[] = {
	{ "key-file",			required_argument,	NULL, 'd' },
	{ "keyfile-offset",		required_argument,	NULL, 'e' },
	{ "keyfile-size",		required_argument,	NULL, 'l' },
	{ "volume-key-file",		required_argument,	NULL, 'k' },
	{ "header",			required_argument,	NULL, 'H' },
	{ "batch-mode",			no_argument,		NULL, 'q' },
	{ "cipher",			required_argument,	NULL, 'c' },
	{ "sector-size",		required_argument,	NULL, 's' },
	{ "offset",			required_argument,	NULL, 'o' },
	{ "label",			required_argument,	NULL, 'L' },
	{ "pbkdf",			required_argument,	NULL, 'K' },
	{ "iter-time",			required_argument,	NULL, 'i' },
	{ "pbkdf-memory",		required_argument,	NULL, 'M' },
	{ "pbkdf-parallel",		required_argument,	NULL, 'P' },
	{ "pbkdf-force-iterations",	required_argument,	NULL, 'F' },
	{ "readonly",			no_argument,		NULL, 'r' },
	{ "tries",			required_argument,	NULL, 'T' },
	{ "ask-systemd",		no_argument,		NULL, 'a' },
	{ "help",			no_argument,		NULL, 'h' },
	{ "version",			no_argument,		NULL, 'V' },
	{}
};

static const struct action {
	const char *name;
	action_fn *run;
	bool takes_device, takes_name;
	const char *options;	/* by their letters above */
} actions[] = {
	{ "format",	action_format,	true,	false,	"delkHqcsoLKiMPF" },
	{ "open",	action_open,	true,	true,	"delkHqrTa" },
	{ "close",	action_close,	false,	true,	"q" },
	{ "status",	action_status,	false,	true,	"q" },
	{}
};

static const char *long_name(int letter)
{
	const struct option *option = long_options;

	while (option->val != letter)
		option++;
	return option->name;
}

static uint64_t parse_number(int letter, const char *units, uint64_t min, uint64_t max)
{
	uint64_t value;

	if (!number_parse(&value, optarg, units, max) || value < min)
		die("--%s: '%s' is not a valid number", long_name(letter), optarg);
	return value;
}

static const struct gemcrypt_algorithm *parse_cipher(const char *spec)
{
	const char *iv_mode;
	const struct gemcrypt_algorithm *cipher = cipher_parse(spec, &iv_mode);

	if (!cipher)
		die("--cipher: '%s' is none of gemcrypt's AEADs; for other ciphers use cryptsetup",
		    spec);
	if (strcmp(iv_mode, "random"))
		die("--cipher: the IV mode must be 'random', as any other repeats nonces");
	return cipher;
}

static void set_option(struct options *opt, int letter)
{
	switch (letter) {
	case 'd':
		opt->key_file.path = optarg;
		break;
	case 'e':
		opt->key_file.offset = parse_number(letter, "KMGT", 0, INT64_MAX);
		break;
	case 'l':
		opt->key_file.size = parse_number(letter, "KMGT", 0, INT32_MAX);
		break;
	case 'k':
		opt->volume_key_file = optarg;
		break;
	case 'H':
		opt->header = optarg;
		break;
	case 'q':
		opt->batch_mode = true;
		break;
	case 'c':
		opt->cipher = parse_cipher(optarg);
		break;
	case 's':
		opt->sector_size = parse_number(letter, "", 0, UINT64_MAX);
		break;
	case 'o':
		opt->offset = parse_number(letter, "", 0, INT64_MAX / SECTOR_SIZE);
		break;
	case 'L':
		opt->label = optarg;
		break;
	case 'K':
		opt->pbkdf = optarg;
		break;
	case 'i':
		opt->iter_time = parse_number(letter, "", 1, UINT32_MAX);
		break;
	case 'M':
		opt->pbkdf_memory = parse_number(letter, "", 1, UINT32_MAX);
		break;
	case 'P':
		opt->pbkdf_parallel = parse_number(letter, "", 1, UINT32_MAX);
		break;
	case 'F':
		opt->pbkdf_force_iterations = parse_number(letter, "", 1, UINT32_MAX);
		break;
	case 'r':
		opt->readonly = true;
		break;
	case 'T':
		/* As in crypttab, 0 sets no limit. */
		opt->tries = parse_number(letter, "", 0, UINT32_MAX) ?: UINT64_MAX;
		break;
	case 'a':
		opt->ask_systemd = true;
		break;
	case 'h':
		fputs(help, stdout);
		exit(STATUS_OK);
	case 'V':
		puts("gemcrypt-volume " GEMCRYPT_VERSION);
		exit(STATUS_OK);
	default:
		die("try --help");
	}
}

static const char *parse_name(const char *name)
{
	static const char directory[] = "/dev/mapper/";

	if (!strncmp(name, directory, strlen(directory)))
		name += strlen(directory);
	if (!*name || *name == '.' || !strcmp(name, "control") || strlen(name) > MAX_NAME ||
	    name[strspn(name, NAME_CHARACTERS)])
		die("'%s' is no valid name: use up to %d letters, digits and # + - . : = @ _",
		    name, MAX_NAME);
	return name;
}

static void check_values(const struct options *opt)
{
	uint64_t size = opt->sector_size;

	if (size < SECTOR_SIZE || size > MAX_SECTOR_SIZE || (size & (size - 1)))
		die("--sector-size is 512, 1024, 2048 or 4096");
	if (opt->offset % (MAX_SECTOR_SIZE / SECTOR_SIZE))
		die("--offset must be a multiple of 8");
	if (opt->label && strlen(opt->label) > MAX_LABEL)
		die("--label takes at most %d bytes", MAX_LABEL);
	if (!opt->key_file.path && (opt->key_file.offset || opt->key_file.size))
		die("--keyfile-offset and --keyfile-size need --key-file");
	if (opt->iter_time && opt->pbkdf_force_iterations)
		die("give --iter-time or --pbkdf-force-iterations, not both");
}

action_fn *options_parse(struct options *opt, int argc, char **argv)
{
	char given[sizeof(long_options) / sizeof(*long_options)] = "";
	const struct action *action = actions;
	int letter;

	*opt = (struct options){
		.cipher = parse_cipher("aes-kcxaes-random"),
		.sector_size = MAX_SECTOR_SIZE,
		.tries = 3,
	};
	while ((letter = getopt_long(argc, argv, "c:d:i:l:o:qrT:", long_options, NULL)) != -1) {
		set_option(opt, letter);
		if (!strchr(given, letter))
			given[strlen(given)] = letter;
	}

	while (action->name && (optind == argc || strcmp(action->name, argv[optind])))
		action++;
	if (!action->name)
		die("expected format, open, close or status; try --help");
	if (argc - ++optind != action->takes_device + action->takes_name)
		die("usage: gemcrypt-volume %s%s%s", action->name,
		    action->takes_device ? " [OPTION]... DEVICE" : "",
		    action->takes_name ? " NAME" : "");
	letter = given[strspn(given, action->options)];
	if (letter)
		die("--%s does not go with %s", long_name(letter), action->name);

	if (action->takes_device)
		opt->device = argv[optind++];
	if (action->takes_name)
		opt->name = parse_name(argv[optind]);
	check_values(opt);
	return action->run;
}
