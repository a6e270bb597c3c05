// SPDX-License-Identifier: GPL-2.0-only

#include <fnmatch.h>

#include "dm/activate.h"
#include "volume/options.h"

#define MAX_LABEL	47
#define HEX4		"[[:xdigit:]][[:xdigit:]][[:xdigit:]][[:xdigit:]]"
#define UUID_PATTERN	HEX4 HEX4 "-" HEX4 "-" HEX4 "-" HEX4 "-" HEX4 HEX4 HEX4
/* udev would alter any other character in a name. */
#define NAME_CHARACTERS	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789#+-.:=@_"

static const char help[] =
"Usage: gemcrypt-volume format [OPTION]... DEVICE      make a volume, erasing DEVICE\n"
"       gemcrypt-volume open [OPTION]... DEVICE NAME   map it as /dev/mapper/NAME\n"
"       gemcrypt-volume close [OPTION]... NAME\n"
"       gemcrypt-volume status [--json] NAME\n"
"       gemcrypt-volume list [--json]                  show all volumes, open or closed\n"
"       gemcrypt-volume resize [OPTION]... NAME        grow an open volume\n"
"       gemcrypt-volume scrub [OPTION]... NAME         list the sectors that fail\n"
"       gemcrypt-volume repair [OPTION]... DEVICE      mend its superblock or journal\n"
"       gemcrypt-volume reencrypt [OPTION]... DEVICE   give a closed volume a new key\n"
"       gemcrypt-volume inspect [OPTION]... DEVICE     check what shows with no key\n"
"       gemcrypt-volume attach [--dry-run] NAME DEVICE [KEY_FILE [OPTIONS]]\n"
"                                                      open a line of /etc/gemcrypttab\n"
"Make and look after LUKS2 volumes that are authenticated with gemcrypt's AEADs.\n"
"\n"
"For format, open, resize, repair and reencrypt:\n"
"  -d, --key-file FILE       read the passphrase from FILE (- for standard input)\n"
"      --keyfile-offset BYTES  skip the start of that file\n"
"  -l, --keyfile-size BYTES  read only this much of it\n"
"      --volume-key-file FILE  take the volume key from FILE\n"
"      --header FILE         the LUKS2 header is in FILE, and not on DEVICE\n"
"  -S, --key-slot NUMBER     use only this keyslot\n"
"  -q, --batch-mode          write without asking, and show no progress\n"
"For open, resize and repair:\n"
"  -T, --tries NUMBER        ask this often for the passphrase (default: 3)\n"
"      --ask-systemd         ask through systemd's password agents\n"
"For format and resize:\n"
"      --device-size SIZE    the volume's size, such as 500G (default: all there is)\n"
"For format:\n"
"      --resume              finish a format that was cut short\n"
"  -c, --cipher SPEC         the AEAD (default: aes-kcxaes-random)\n"
"      --sector-size BYTES   512, 1024, 2048 or 4096 (the default)\n"
"  -o, --offset SECTORS      leave this many 512-byte sectors for the header\n"
"      --label LABEL         label the header\n"
"      --uuid UUID           give it this UUID\n"
"      --pbkdf NAME          argon2id, argon2i or pbkdf2, with these costs:\n"
"  -i, --iter-time MS, --pbkdf-memory KIB, --pbkdf-parallel THREADS,\n"
"      --pbkdf-force-iterations NUMBER\n"
"For open:\n"
"  -r, --readonly            refuse writes to the volume\n"
"      --integrity-no-journal  write faster, but a power cut can destroy sectors\n"
"      --perf-same_cpu_crypt, --perf-submit_from_crypt_cpus, --perf-high_priority,\n"
"      --perf-no_read_workqueue, --perf-no_write_workqueue  as in cryptsetup\n"
"      --persistent          store these options in the header\n"
"      --if-closed           succeed if NAME is this volume already\n"
"      --test-passphrase     only try the passphrase; this needs no NAME\n"
"For close:\n"
"      --if-open             succeed if NAME is closed already\n"
"      --deferred            close it once it is no longer in use\n"
"For status, list, inspect and scrub:\n"
"      --json                print JSON\n"
"For scrub:\n"
"      --all                 scrub each open volume, in place of NAME\n"
"      --limit RATE          read at most this much a second, such as 50M\n"
"      --resume              go on from where a scrub was stopped\n"
"      --erase               overwrite the sectors that fail their tags with zeros\n"
"For repair:\n"
"      --undo-file FILE      save what is overwritten in FILE\n"
"      --undo FILE           put that back, if the volume has not changed since\n"
"For reencrypt:\n"
"  -S, --key-slot NUMBER     keep only this keyslot\n"
"      --new-keyfile FILE    give it the passphrase in FILE\n"
"\n"
"      --debug               show what the libraries do\n"
"  -h, --help, --version\n"
"\n"
"Exit status: 0 done, 1 failed, 2 wrong passphrase or not root,\n"
"4 no such volume, 5 in use or already open, 6 damage was found.\n";

#define WITH_A_KEY	(FORMAT | RESUME | OPEN | RESIZE | REPAIR | REKEY | TEST)
#define UNLOCKING	(WITH_A_KEY & ~FORMAT)
#define FORMATTING	(FORMAT | RESUME)

/* Give @opt its defaults, and describe each option to @line. */
void options_describe(struct command_line *line, struct options *opt)
{
	*opt = (struct options){};
	*line = (struct command_line){ "gemcrypt-volume", help, .bad_usage = STATUS_FAILED,
				       .has_actions = true };
	key_options_add(line, &opt->key, WITH_A_KEY);
	options_add(line, (struct option_row[]){
		{ "batch-mode",	'q', .on = &opt->batch_mode },
		{ "debug",	0,   .on = &opt->debug },
		{ "json",	0,   STATUS | INSPECT | SCRUB | ALL | LIST, .on = &opt->json },
		{ "header",	0,   WITH_A_KEY | UNDO | INSPECT, .text = &opt->header },
		{ "tries",	'T', UNLOCKING, .number = &opt->key.tries, .max = UINT32_MAX },
		{ "key-slot",	'S', WITH_A_KEY, .number = &opt->key.keyslot,
		  .max = MAX_KEYSLOTS - 1 },
		{ "ask-systemd", 0,  UNLOCKING & ~REKEY, .on = &opt->key.ask_systemd },
		{ "device-size", 0,  FORMATTING | RESIZE, .size = &opt->device_size,
		  .max = INT64_MAX },

		{ "resume",	0,   RESUME | SCRUB | ALL, .on = &opt->resume },
		{ "cipher",	'c', FORMATTING, .text = &opt->cipher_spec },
		{ "label",	0,   FORMATTING, .text = &opt->label },
		{ "uuid",	0,   FORMATTING, .text = &opt->uuid },
		{ "pbkdf",	0,   FORMATTING, .text = &opt->pbkdf },
		{ "sector-size", 0,  FORMATTING, .number = &opt->sector_size,
		  .min = 1, .max = UINT64_MAX },
		{ "offset",	'o', FORMATTING, .number = &opt->offset,
		  .max = INT64_MAX / SECTOR_SIZE },
		{ "iter-time",	'i', FORMATTING, .number = &opt->iter_time,
		  .min = 1, .max = UINT32_MAX },
		{ "pbkdf-memory", 0, FORMATTING, .number = &opt->pbkdf_memory,
		  .min = 1, .max = UINT32_MAX },
		{ "pbkdf-parallel", 0, FORMATTING, .number = &opt->pbkdf_parallel,
		  .min = 1, .max = UINT32_MAX },
		{ "pbkdf-force-iterations", 0, FORMATTING, .number = &opt->pbkdf_force_iterations,
		  .min = 1, .max = UINT32_MAX },

		{ "test-passphrase", 0, TEST, .on = &opt->test_passphrase },
		{ "if-closed",	0,   OPEN, .on = &opt->if_needed },
		{ "persistent",	0,   OPEN, .on = &opt->persistent },
		{ "readonly",	'r', OPEN, .on = &opt->readonly },
		{ "integrity-no-journal", 0, OPEN, .flags = &opt->flags,
		  .flag = CRYPT_ACTIVATE_NO_JOURNAL },
		{ "perf-same_cpu_crypt", 0, OPEN, .flags = &opt->flags,
		  .flag = CRYPT_ACTIVATE_SAME_CPU_CRYPT },
		{ "perf-submit_from_crypt_cpus", 0, OPEN, .flags = &opt->flags,
		  .flag = CRYPT_ACTIVATE_SUBMIT_FROM_CRYPT_CPUS },
		{ "perf-no_read_workqueue", 0, OPEN, .flags = &opt->flags,
		  .flag = CRYPT_ACTIVATE_NO_READ_WORKQUEUE },
		{ "perf-no_write_workqueue", 0, OPEN, .flags = &opt->flags,
		  .flag = CRYPT_ACTIVATE_NO_WRITE_WORKQUEUE },
		{ "perf-high_priority", 0, OPEN, .flags = &opt->flags,
		  .flag = CRYPT_ACTIVATE_HIGH_PRIORITY },

		{ "if-open",	0,   CLOSE, .on = &opt->if_needed },
		{ "deferred",	0,   CLOSE, .on = &opt->deferred },
		{ "all",	0,   ALL, .on = &opt->all },
		{ "limit",	0,   SCRUB | ALL, .size = &opt->limit, .max = INT64_MAX },
		{ "erase",	0,   SCRUB, .on = &opt->erase },
		{ "undo-file",	0,   REPAIR, .text = &opt->undo_file },
		{ "undo",	0,   UNDO, .text = &opt->undo },
		{ "new-keyfile", 0,  REKEY, .text = &opt->new_key_file },
		{ "dry-run",	0,   ATTACH, .on = &opt->dry_run },
		{}
	});
}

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

/* Exit unless the values suit each other, and @action. */
void options_check(struct command_line *line, struct options *opt, enum action action)
{
	uint64_t size = opt->sector_size ?: MAX_SECTOR_SIZE;

	if (opt->name)
		opt->name = parse_name(opt->name);
	if (opt->cipher_spec)
		opt->cipher = parse_cipher(opt->cipher_spec);
	if (option_named(line, "device-size")->given &&
	    (!opt->device_size || opt->device_size % MAX_SECTOR_SIZE))
		die("--device-size must be a multiple of 4096 bytes, such as %" PRIu64,
		    round_up(opt->device_size ?: 1, MAX_SECTOR_SIZE));
	if (size < SECTOR_SIZE || size > MAX_SECTOR_SIZE || (size & (size - 1)))
		die("--sector-size is 512, 1024, 2048 or 4096");
	if (opt->offset % (MAX_SECTOR_SIZE / SECTOR_SIZE))
		die("--offset must be a multiple of 8");
	if (opt->label && strlen(opt->label) > MAX_LABEL)
		die("--label takes at most %d bytes", MAX_LABEL);
	if (opt->iter_time && opt->pbkdf_force_iterations)
		die("give --iter-time or --pbkdf-force-iterations, not both");
	if (opt->uuid && fnmatch(UUID_PATTERN, opt->uuid, 0))
		die("--uuid takes 32 hexadecimal digits, in groups of 8-4-4-4-12");
	if (opt->erase && opt->resume)
		die("--resume does not go with --erase, which must see the whole volume");
	if (opt->persistent && opt->if_needed)
		die("--persistent does not go with --if-closed, which may not open the volume");
	if (opt->key.volume_key_file && opt->key.keyslot != ANY_KEYSLOT && !(action & FORMATTING))
		die("give --key-slot or --volume-key-file, not both");
	key_options_check(line, &opt->key, action & FORMATTING);
}
