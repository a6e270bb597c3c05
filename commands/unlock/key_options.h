/* SPDX-License-Identifier: GPL-2.0-only */
/* What the user has said of where the key is */
#ifndef GEMCRYPT_UNLOCK_KEY_OPTIONS_H
#define GEMCRYPT_UNLOCK_KEY_OPTIONS_H

#include "util/options.h"
#include "util/secret.h"

#define ANY_KEYSLOT	UINT64_MAX

struct key_options {
	struct key_file file;
	const char *volume_key_file;
	uint64_t key_size;	/* in bytes, for a header that has no keyslot to give it, or 0 */
	uint64_t tries;		/* 0 sets no limit */
	uint64_t keyslot;
	bool ask_systemd;

	/* For a line of /etc/gemcrypttab */
	bool at_boot;		/* so a key file that fails is not the end */
	bool headless;		/* ask nobody */
	uint64_t token_seconds;	/* to wait for a token's device */
};

void key_options_add(struct command_line *line, struct key_options *opt, unsigned int scope);
void key_options_check(const struct command_line *line, const struct key_options *opt, bool both);

#endif /* GEMCRYPT_UNLOCK_KEY_OPTIONS_H */
