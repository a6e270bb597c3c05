/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reading a volume in user space, as dm-crypt and dm-integrity would. gemcrypt-rescue
 * copies the plaintext this way. gemcrypt-volume learns what is on a disk before it
 * lets the kernel, or itself, write there. So the two agree on every volume.
 *
 * A volume is a list of segments, like a device-mapper table. An authenticated one
 * has a single segment, which lies on dm-integrity. Sizes and positions are in bytes.
 */
#ifndef GEMCRYPT_READER_H
#define GEMCRYPT_READER_H

#include "replay.h"

#define CHUNK_SIZE	(1 << 20)	/* the most that is read at once */
#define MAX_SEGMENTS	32

/* The header's subsystem label, until gemcrypt-volume format has written every sector */
#define UNFINISHED	"gemcrypt-unfinished"

/* What gemcrypt-volume keeps in a token of the LUKS2 header */
struct size_record {
	uint64_t size;			/* of the plaintext, or 0 if there is no record */
	uint64_t filled;		/* how far a format or a resize has got, or 0 */
	struct layout layout;
};

struct volume {
	const char *path;
	int fd;
	uint64_t device_size;
	struct segment segments[MAX_SEGMENTS];
	size_t count;

	/* If it lies on dm-integrity */
	struct size_record record;
	struct integrity *integrity;
	const char *bad_superblock;	/* why the kernel must not be given it, or NULL */
	struct replay *replay;		/* NULL leaves the journal out */
};

/* A stretch of sectors with the same verdict */
struct extent {
	enum verdict verdict;
	size_t size;
	const uint8_t *data;		/* the plaintext, if they pass */
	int error;			/* the disk's errno, if they are unreadable */
};

enum certainty {
	SIZE_KNOWN,
	SIZE_UNCONFIRMED,	/* as stated, but a few sectors just past it cannot be read */
	SIZE_GUESSED,		/* from the last sector that passes, so later ones may be damaged */
	SIZE_UNREADABLE,	/* the sectors that would tell cannot be read */
};

struct size {
	uint64_t bytes;
	enum certainty certainty;
};

/* reader.c */
void volume_load_journal(struct volume *vol);
struct extent volume_read(const struct volume *vol, uint64_t pos, uint64_t end);
enum verdict volume_check(const struct volume *vol, uint64_t pos);
enum verdict volume_check_key(const struct volume *vol, uint64_t size, uint64_t most);
void volume_forget(void);
void volume_close(struct volume *vol);

/* record.c */
void record_read(struct size_record *record, struct crypt_device *cd);
int record_write(const struct size_record *record, struct crypt_device *cd);
bool record_shows_unfinished_format(const struct size_record *record);

/* layout.c */
bool layout_equal(const struct layout *a, const struct layout *b);
const char *layout_find(struct volume *vol, size_t record_size);

/* size.c */
uint64_t size_stated(const struct volume *vol);
bool size_is_marked(const struct volume *vol, uint64_t size);
uint64_t size_written(const struct volume *vol, uint64_t from);
struct size size_find(const struct volume *vol, bool thorough);

#endif /* GEMCRYPT_READER_H */
