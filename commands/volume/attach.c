// SPDX-License-Identifier: GPL-2.0-only

#include <fnmatch.h>

#include "volume/attach.h"
#include "volume/open.h"

#define TOKEN_SECONDS	30	/* systemd's default */

/* Patterns of the table's options, and open's name for each. The value stays as it is. */
static const struct translation {
	const char *pattern, *name;
} translations[] = {
	{ "header=@(/*|*:*)",			"header" },
	{ "keyfile-offset=*",			"keyfile-offset" },
	{ "keyfile-size=*",			"keyfile-size" },
	{ "key?(-)slot=@(?([12])[0-9]|3[01])",	"key-slot" },
	{ "tries=*",				"tries" },
	{ "read?(-)only",			"readonly" },
	{ "integrity-no-journal",		"integrity-no-journal" },
	{ "?(perf-)same[-_]cpu[-_]crypt",	"perf-same_cpu_crypt" },
	{ "?(perf-)submit[-_]from[-_]crypt[-_]cpus", "perf-submit_from_crypt_cpus" },
	{ "?(perf-)no[-_]read[-_]workqueue",	"perf-no_read_workqueue" },
	{ "?(perf-)no[-_]write[-_]workqueue",	"perf-no_write_workqueue" },
	{ "?(perf-)high[-_]priority",		"perf-high_priority" },
	/* These are for the units and the initramfs. */
	{ "@(?(no)auto|?(no)fail|_netdev|initramfs|x-initrd.attach)", NULL },
	{ "?(keyfile-|x-systemd.device-)timeout=*", NULL },
	/* These ask for what happens anyway. */
	{ "@(|-|none|defaults|luks|headless=@(no|false|off|0))", NULL },
	{}
};

static bool matches(const char *option, const char *pattern)
{
	return !fnmatch(pattern, option, FNM_EXTMATCH);
}

/* Take one number and one of systemd's units, as in 90 or 5min. As there, 0 sets no limit. */
static bool parse_seconds(uint64_t *seconds, const char *time)
{
	char *unit;
	uint64_t count = strtoull(time, &unit, 10);

	if (!matches(time, "+([0-9])?(s|sec|m|min|h)") || count > UINT32_MAX)
		return false;
	*seconds = count * (*unit == 'h' ? 3600 : *unit == 'm' ? 60 : 1) ?: UINT64_MAX;
	return true;
}

static void take_option(struct command_line *line, struct key_options *key, const char *option)
{
	const char *equals = strchr(option, '='), *value = equals ? equals + 1 : NULL;

	for (const struct translation *each = translations; each->pattern; each++) {
		if (!matches(option, each->pattern))
			continue;
		if (each->name && !key->file.path && matches(option, "keyfile-*"))
			warnx("ignoring the option '%s', as the line has no key file", option);
		else if (each->name)
			option_set(line, option_named(line, each->name), value);
		return;
	}
	if (matches(option, "headless?(=@(yes|true|on|1))"))
		key->headless = true;
	else if (matches(option, "@(tpm2-device|fido2-device|pkcs11-uri)=auto"))
		key->token_seconds = key->token_seconds ?: TOKEN_SECONDS;
	else if (!matches(option, "token-timeout=*") || !parse_seconds(&key->token_seconds, value))
		warnx("ignoring the option '%s'", option);
}

enum status action_attach(const struct options *given)
{
	char *options = text("%s", given->table_options ?: ""), *option;
	const char *key = given->table_key ?: "";
	struct command_line line;
	struct options opt;

	options_describe(&line, &opt);
	opt = *given;
	opt.key.at_boot = true;
	if (*key == '/')
		opt.key.file.path = key;
	else if (!matches(key, "@(|-|none)"))
		warnx("ignoring the key file '%s', which is no absolute path", key);
	while ((option = strsep(&options, ",")))
		take_option(&line, &opt.key, option);
	return opt.dry_run ? STATUS_OK : action_open(&opt);
}
