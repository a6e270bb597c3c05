/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reading a LUKS header. libcryptsetup validates it. Its getters describe a single segment,
 * though, and a volume that cryptsetup is reencrypting has several under two keys. So the
 * rest comes from the header's JSON.
 */
#ifndef GEMCRYPT_DISK_HEADER_H
#define GEMCRYPT_DISK_HEADER_H

#include <json.h>
#include <libcryptsetup.h>

#include "disk/volume.h"

#define MAX_KEYSLOTS	32

/* The header's subsystem label, until gemcrypt-volume format has written every sector */
#define UNFINISHED	"gemcrypt-unfinished"

enum header_kind {
	HEADER_LUKS2,
	HEADER_LUKS1,		/* it has only its path, UUID and cd */
	HEADER_NONE,
	HEADER_DAMAGED,
	HEADER_UNREADABLE,	/* errno says why */
};

struct header {
	const char *path, *uuid;
	struct crypt_device *cd;
	json_object *json;
	struct size_record record;	/* as it was loaded */
	bool unfinished;		/* its format was cut short */
};

enum header_kind header_load(struct header *header, const char *path);
void header_free(struct header *header);
void headers_only_read(void);
json_object *header_requirements(const struct header *header);
bool header_is_in_transition(const struct header *header);
json_object *header_segment(const struct header *header, int number);
json_object *header_digest(const struct header *header, int segment);
bool header_keyslot_is_unprotected(const struct header *header, int slot);
const char *header_describe(const struct header *header, struct volume *vol);

#endif /* GEMCRYPT_DISK_HEADER_H */
