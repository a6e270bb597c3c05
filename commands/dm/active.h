/* SPDX-License-Identifier: GPL-2.0-only */
/* An open volume, as its two tables describe it. This needs neither its header nor its key. */
#ifndef GEMCRYPT_DM_ACTIVE_H
#define GEMCRYPT_DM_ACTIVE_H

#include "disk/device.h"
#include "disk/integrity.h"
#include "dm/mapping.h"

struct active {
	struct mapping crypt, tags;
	struct cipher cipher;
	const char *spec, *rest;	/* dm-crypt's table, before and after the key */
	dev_t device;
	uint64_t offset;
	size_t sector_size, record_size;
	bool journal;
};

bool mapping_is_luks(const struct mapping *map, const char *target);
const char *active_load_layout(const struct active *active, const struct device *dev,
			       struct integrity *in);
void active_parse_or_die(struct active *active, const struct mapping *crypt);
void active_find(struct active *active, const char *name);
bool active_lies_on(const struct active *active, const char *path);
bool active_by_number(struct active *active, dev_t number);
void active_require_life(const struct active *active);

#endif /* GEMCRYPT_DM_ACTIVE_H */
