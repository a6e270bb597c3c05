// SPDX-License-Identifier: GPL-2.0-only
/* The command line. An option that cryptsetup also has means the same here. */

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#include "volume.h"

#define MAX_LABEL	47
/* udev would alter any other character in a name. */
#define NAME_CHARACTERS	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789#+-.:=@_"

static const char help[] =
"Usage: gemcrypt-volume format [OPTION]... DEVICE      make a volume, erasing DEVICE\n"
"       gemcrypt-volume open [OPTION]... DEVICE NAME   map it as /dev/mapper/NAME\n"
"       gemcrypt-volume close NAME\n"
"       gemcrypt-volume status NAME\n"
"       gemcrypt-volume resize [OPTION]... NAME        grow an open volume\n"
"       gemcrypt-volume scrub [OPTION]... NAME         list the sectors that fail\n"
"       gemcrypt-volume repair [OPTION]... DEVICE      mend its superblock or journal\n"
"       gemcrypt-volume inspect [--header FILE] DEVICE compare it with its device's size\n"
"       gemcrypt-volume attach [--dry-run] NAME DEVICE [KEY_FILE [OPTIONS]]\n"
"                                                      open a line of /etc/gemcrypttab\n"
"Make and look after LUKS2 volumes that are authenticated with gemcrypt's AEADs.\n"
"\n"
"For format, open, resize and repair:\n"
"  -d, --key-file FILE       read the passphrase from FILE (- for standard input)\n"
"      --keyfile-offset BYTES  skip the start of that file\n"
"  -l, --keyfile-size BYTES  read only this much of it\n"
"      --volume-key-file FILE  take the volume key from FILE\n"
"      --header FILE         the LUKS2 header is in FILE, and not on DEVICE\n"
"  -T, --tries NUMBER        ask this often for the passphrase (default: 3)\n"
"      --ask-systemd         ask through systemd's password agents\n"
"  -q, --batch-mode          write without asking, and show no progress\n"
"For format and resize:\n"
"      --device-size SIZE    the volume's size, such as 500G (default: all there is)\n"
"For format:\n"
"      --resume              finish a format that was cut short\n"
"  -c, --cipher SPEC         the AEAD (default: aes-kcxaes-random)\n"
"      --sector-size BYTES   512, 1024, 2048 or 4096 (the default)\n"
"  -o, --offset SECTORS      leave this many 512-byte sectors for the header\n"
"      --label LABEL         label the header\n"
"      --pbkdf NAME          argon2id, argon2i or pbkdf2, with these costs:\n"
"  -i, --iter-time MS, --pbkdf-memory KIB, --pbkdf-parallel THREADS,\n"
"      --pbkdf-force-iterations NUMBER\n"
"For open:\n"
"  -r, --readonly            refuse writes to the volume\n"
"      --integrity-no-journal  write faster, but a power cut can destroy sectors\n"
"      --perf-same_cpu_crypt, --perf-submit_from_crypt_cpus, --perf-high_priority,\n"
"      --perf-no_read_workqueue, --perf-no_write_workqueue  as in cryptsetup\n"
"For scrub:\n"
"      --erase               overwrite the sectors that fail their tags with zeros\n"
"For repair:\n"
"      --undo-file FILE      save what is overwritten in FILE\n"
"      --undo FILE           put that back, if the volume has not changed since\n"
"\n"
"      --help, --version\n"
"\n"
"Exit status: 0 done, 1 failed, 2 wrong passphrase or not root,\n"
"4 no such volume, 5 in use or already open, 6 damage was found.\n";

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
	{ "integrity-no-journal",	no_argument,		NULL, '0' },
	{ "perf-same_cpu_crypt",	no_argument,		NULL, '1' },
	{ "perf-submit_from_crypt_cpus", no_argument,		NULL, '2' },
	{ "perf-no_read_workqueue",	no_argument,		NULL, '3' },
	{ "perf-no_write_workqueue",	no_argument,		NULL, '4' },
	{ "perf-high_priority",		no_argument,		NULL, '5' },
	{ "device-size",		required_argument,	NULL, 'z' },
	{ "resume",			no_argument,		NULL, 'R' },
	{ "erase",			no_argument,		NULL, 'E' },
	{ "undo-file",			required_argument,	NULL, 'U' },
	{ "undo",			required_argument,	NULL, 'u' },
	{ "help",			no_argument,		NULL, 'h' },
	{ "version",			no_argument,		NULL, 'V' },
	{}
};

/* By their digits above */
static const uint32_t activation_flags[] = {
	CRYPT_ACTIVATE_NO_JOURNAL, CRYPT_ACTIVATE_SAME_CPU_CRYPT,
	CRYPT_ACTIVATE_SUBMIT_FROM_CRYPT_CPUS, CRYPT_ACTIVATE_NO_READ_WORKQUEUE,
	CRYPT_ACTIVATE_NO_WRITE_WORKQUEUE, CRYPT_ACTIVATE_HIGH_PRIORITY,
};

#define KEY_OPTIONS	"delkHqTa"
#define UNDO_OPTIONS	"uHq"

static const struct action {
	const char *name;
	action_fn *run;
	bool takes_device, takes_name;
	const char *options;	/* by their letters above */
} actions[] = {
	{ "format",	action_format,	true,	false,	KEY_OPTIONS "zRcsoLKiMPF" },
	{ "open",	action_open,	true,	true,	KEY_OPTIONS "r012345" },
	{ "close",	action_close,	false,	true,	"q" },
	{ "status",	action_status,	false,	true,	"q" },
	{ "resize",	action_resize,	false,	true,	KEY_OPTIONS "z" },
	{ "scrub",	action_scrub,	false,	true,	"qE" },
	{ "repair",	action_repair,	true,	false,	KEY_OPTIONS "Uu" },
	{ "inspect",	action_inspect,	true,	false,	"qH" },
	{}
};

/* Beside every full spelling, take one with no IV mode, and the bare name. */
static const struct gemcrypt_algorithm *parse_cipher(const char *spec)
{
	struct cipher cipher = {};
	const char *problem = cipher_parse(&cipher, text("%s-random", spec), NULL);

	if (problem)
		problem = cipher_parse(&cipher, spec, NULL);
	if (!cipher.algorithm || cipher.algorithm->type != GEMCRYPT_AEAD)
		die("--cipher: '%s' is none of gemcrypt's AEADs; for other ciphers use cryptsetup",
		    spec);
	if (problem || cipher.iv_mode != IV_RANDOM)
		die("--cipher: the IV mode must be 'random', as any other repeats nonces");
	return cipher.algorithm;
}

static void set_option(struct options *opt, int letter)
{
	switch (letter) {
	case 'd':
		opt->key_file.path = optarg;
		break;
	case 'e':
		opt->key_file.offset = option_size(INT64_MAX);
		break;
	case 'l':
		opt->key_file.size = option_size(INT32_MAX);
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
		opt->sector_size = option_number(1, UINT64_MAX);
		break;
	case 'o':
		opt->offset = option_number(0, INT64_MAX / SECTOR_SIZE);
		break;
	case 'L':
		opt->label = optarg;
		break;
	case 'K':
		opt->pbkdf = optarg;
		break;
	case 'i':
		opt->iter_time = option_number(1, UINT32_MAX);
		break;
	case 'M':
		opt->pbkdf_memory = option_number(1, UINT32_MAX);
		break;
	case 'P':
		opt->pbkdf_parallel = option_number(1, UINT32_MAX);
		break;
	case 'F':
		opt->pbkdf_force_iterations = option_number(1, UINT32_MAX);
		break;
	case 'r':
		opt->readonly = true;
		break;
	case 'T':
		/* As in crypttab, 0 sets no limit. */
		opt->tries = option_number(0, UINT32_MAX) ?: UINT64_MAX;
		break;
	case 'a':
		opt->ask_systemd = true;
		break;
	case '0' ... '5':
		opt->flags |= activation_flags[letter - '0'];
		break;
	case 'z':
		opt->device_size = option_size(INT64_MAX);
		if (!opt->device_size || opt->device_size % MAX_SECTOR_SIZE)
			die("--device-size must be a multiple of 4096 bytes, such as %" PRIu64,
			    round_up(opt->device_size ?: 1, MAX_SECTOR_SIZE));
		break;
	case 'R':
		opt->resume = true;
		break;
	case 'E':
		opt->erase = true;
		break;
	case 'U':
		opt->undo_file = optarg;
		break;
	case 'u':
		opt->undo = optarg;
		break;
	case 'h':
		fputs(help, stdout);
		exit(STATUS_OK);
	case 'V':
		puts("gemcrypt-volume " GEMCRYPT_VERSION);
		exit(STATUS_OK);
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
	uint64_t size = opt->sector_size ?: MAX_SECTOR_SIZE;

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
	char given[COUNT(long_options)] = "";
	const struct action *action = actions;
	int letter;

	*opt = (struct options){ .tries = 3 };
	while ((letter = option_next(argc, argv, "c:d:i:l:o:qrT:", long_options, STATUS_FAILED))) {
		set_option(opt, letter);
		if (!strchr(given, letter))
			given[strlen(given)] = letter;
	}

	while (action->name && (optind == argc || strcmp(action->name, argv[optind])))
		action++;
	if (!action->name)
		die("expected format, open, close, status or another action; try --help");
	if (argc - ++optind != action->takes_device + action->takes_name)
		die("usage: gemcrypt-volume %s%s%s", action->name,
		    action->takes_device ? " [OPTION]... DEVICE" : "",
		    action->takes_name ? " NAME" : "");
	letter = given[strspn(given, action->options)];
	if (letter)
		die("--%s does not go with %s", option_name(letter), action->name);

	letter = given[strspn(given, UNDO_OPTIONS)];
	if (opt->undo && letter)
		die("--%s does not go with --undo", option_name(letter));

	if (action->takes_device)
		opt->device = argv[optind++];
	if (action->takes_name)
		opt->name = parse_name(argv[optind]);
	check_values(opt);
	if (action->run != action_format && opt->volume_key_file && opt->key_file.path)
		die("give --key-file or --volume-key-file, not both");
	return opt->undo ? action_undo : action->run;
}
