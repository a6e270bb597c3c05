/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The one parser of /etc/gemcrypttab: see gemcrypttab(5). The generator, the initramfs hooks,
 * the removal guards and gemcrypt-check all get their lines from here, by gemcrypt-query.
 */
#ifndef GEMCRYPT_TAB_TABLE_H
#define GEMCRYPT_TAB_TABLE_H

#include <stddef.h>

/* When a line's volume is opened */
enum when {
	WHEN_INITRAMFS,
	WHEN_BOOT,		/* later in the boot */
	WHEN_REQUEST,	/* noauto */
	WHEN_NEVER,		/* the line has a fault that makes it unusable */
};

/* A field that is left out is "-". */
struct table_entry {
	const char *name, *device, *key_file;
	const char *options;	/* such that systemd's generator agrees about @when */
	const char *header;	/* the value of header= */
	enum when when;
};

struct table {
	struct table_entry *entries;
	size_t entry_count;
	const char **faults;	/* messages that name the file and the line */
	size_t fault_count;
};

/* Exit if @path cannot be read. Of the usable lines that share a name, only the first counts. */
void table_read(struct table *table, const char *path);

#endif /* GEMCRYPT_TAB_TABLE_H */
