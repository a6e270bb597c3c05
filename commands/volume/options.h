/* SPDX-License-Identifier: GPL-2.0-only */
/* gemcrypt-volume's options. One that cryptsetup also has means the same here. */
#ifndef GEMCRYPT_VOLUME_OPTIONS_H
#define GEMCRYPT_VOLUME_OPTIONS_H

#include "unlock/key_options.h"

/* What the command line asks for. An option's scope has the bits of those that take it. */
enum action {
	FORMAT	= 1 << 0,
	RESUME	= 1 << 1,	/* format --resume */
	OPEN	= 1 << 2,
	CLOSE	= 1 << 3,
	STATUS	= 1 << 4,
	RESIZE	= 1 << 5,
	SCRUB	= 1 << 6,
	REPAIR	= 1 << 7,
	UNDO	= 1 << 8,	/* repair --undo */
	INSPECT	= 1 << 9,
	ATTACH	= 1 << 10,
	REKEY	= 1 << 11,	/* reencrypt */
	LIST	= 1 << 12,
	TEST	= 1 << 13,	/* open --test-passphrase */
	ALL	= 1 << 14,	/* scrub --all */
};

/* By this, commands that may find their work done already take turns at one name. */
#define NAME_LOCK	"gemcrypt-%s"

/* Each has the name and the unit of cryptsetup's option. Numbers are 0 if not given. */
struct options {
	const char *device, *name, *header;
	struct key_options key;
	bool batch_mode, json, debug;
	bool if_needed;		/* --if-closed or --if-open */
	bool readonly, persistent, test_passphrase, deferred;
	uint32_t flags;		/* CRYPT_ACTIVATE_* */

	const struct gemcrypt_algorithm *cipher;
	const char *cipher_spec, *label, *uuid, *pbkdf;
	uint64_t offset, sector_size, device_size;
	uint64_t iter_time, pbkdf_memory, pbkdf_parallel, pbkdf_force_iterations;

	bool resume, erase, all;
	uint64_t limit;
	const char *undo_file, *undo, *new_key_file;

	/* attach's other two fields */
	const char *table_key, *table_options;
	bool dry_run;
};

void options_describe(struct command_line *line, struct options *opt);
void options_check(struct command_line *line, struct options *opt, enum action action);

#endif /* GEMCRYPT_VOLUME_OPTIONS_H */
