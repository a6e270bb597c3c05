/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Device-mapper devices
 *
 * A new one is provisional until mappings_keep(): mappings_undo() removes it, and
 * runs at exit. Meanwhile, the signals that would end the program have to wait.
 */
#ifndef GEMCRYPT_DM_MAPPING_H
#define GEMCRYPT_DM_MAPPING_H

#include "disk/segment.h"

/* What cryptsetup appends to a volume's name for its dm-integrity device */
#define TAGS_SUFFIX	"_dif"
/* The longest that fits in that device's UUID */
#define MAX_NAME	78

/* A device-mapper device, and the first line of its table */
struct mapping {
	char *name, *uuid, *target;	/* the last is "" if there is no table */
	char *table;		/* without dm-crypt's key */
	dev_t number;
	uint64_t size;
	bool readonly, suspended, in_use, has_next_table;
	bool closing;		/* by close --deferred */
};

const char *mapping_uuid(const char *luks_uuid, const char *type, const char *name);
dev_t mapping_create(const char *name, const char *uuid);
int mapping_prepare(const char *name, uint32_t flags, uint64_t size, const char *target,
		    const char *table);
void mapping_abandon(const char *name);
int mapping_suspend(const char *name);
int mapping_resume(const char *name, uint32_t flags);
int mapping_open(const char *name, int flags);
enum verdict mapping_check(int fd, size_t sector_size, uint64_t pos);
bool mapping_is_dead(const char *name, size_t sector_size, uint64_t size);
void mappings_keep(void);
void mappings_undo(void);
bool mapping_stays_in_use(const char *name);
int mapping_remove(const char *name);
int mapping_remove_later(const char *name);
const char *mapping_luks_uuid(const struct mapping *map);
bool mapping_find(struct mapping *map, const char *name, dev_t number);

#endif /* GEMCRYPT_DM_MAPPING_H */
