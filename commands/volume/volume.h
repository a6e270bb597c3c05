/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * gemcrypt-volume makes, opens and looks after LUKS2 volumes with gemcrypt's AEADs.
 *
 * libcryptsetup takes every AEAD's tag for 16 bytes, so it cannot map these. It
 * keeps the header and the keyslots; tables.c puts dm-crypt over dm-integrity,
 * as it would. Before anything writes, the reader in common/ has checked the disk
 * against the tags, and fill.c writes new sectors without the kernel. Errors are
 * fatal, and exiting removes unfinished mappings.
 */
#ifndef GEMCRYPT_VOLUME_H
#define GEMCRYPT_VOLUME_H

#include "../common/reader.h"

/* What cryptsetup appends to a volume's name for its dm-integrity device */
#define TAGS_SUFFIX	"_dif"
/* The longest that fits in that device's UUID */
#define MAX_NAME	78
/* How much is read or written at once through a mapping */
#define STRIDE		(4 << 20)

/* Up to 5, the same as cryptsetup's */
enum status {
	STATUS_OK = 0,
	STATUS_FAILED = 1,
	STATUS_DENIED = 2,
	STATUS_WRONG_DEVICE = 4,
	STATUS_BUSY = 5,
	STATUS_DAMAGED = 6,
};

/* Each has the name and the unit of cryptsetup's option. Numbers are 0 if not given. */
struct options {
	const char *device, *name, *header, *volume_key_file;
	struct key_file key_file;
	bool batch_mode, readonly, ask_systemd;
	uint64_t tries;
	uint32_t flags;		/* CRYPT_ACTIVATE_* */

	const struct gemcrypt_algorithm *cipher;
	const char *label, *pbkdf;
	uint64_t offset, sector_size, device_size;
	uint64_t iter_time, pbkdf_memory, pbkdf_parallel, pbkdf_force_iterations;

	bool resume, erase;
	const char *undo_file, *undo;
};

/* libcryptsetup has this from 2.8. */
#ifndef CRYPT_ACTIVATE_HIGH_PRIORITY
#define CRYPT_ACTIVATE_HIGH_PRIORITY	(UINT32_C(1) << 28)
#endif

struct device {
	const char *path;
	dev_t number;		/* for a file 0, and later that of its loop device */
	uint64_t size;
	unsigned int block_size;
	bool readonly;
	int fd;			/* for direct I/O, if it is a block device */
	int claim;		/* a block device, opened with O_EXCL */
};

/* A volume with its header, its device and its key */
struct luks {
	const char *header, *uuid;
	struct crypt_device *cd;
	bool unfinished;
	struct device dev;
	struct secret key;
	struct volume vol;
	struct segment *seg;	/* its only one */
};

/* A device-mapper device, and the first line of its table */
struct mapping {
	char *name, *uuid, *target;	/* the last is "" if there is no table */
	char *table;		/* in memory from crypt_safe_alloc(), as it may hold a key */
	dev_t number;
	uint64_t size;
	bool readonly, suspended, in_use, has_next_table;
};

/* An open volume, as its two tables describe it */
struct active {
	struct mapping crypt, tags;
	struct cipher cipher;
	const char *spec, *rest;	/* dm-crypt's table, before and after the key */
	dev_t device;
	uint64_t offset;
	size_t sector_size, record_size;
	bool journal;
};

/* What resize asks of reload_tags() */
struct growth {
	const struct luks *luks;
	uint64_t size;
	bool uncommitted;	/* fill_beyond() has left the last writes to fill_commit() */
};

/* options.c: return the action that the command line asks for. */
typedef enum status action_fn(const struct options *opt);
action_fn *options_parse(struct options *opt, int argc, char **argv);

/* Each is in the file of its name, but for close and status in active.c. */
enum status action_format(const struct options *opt);
enum status action_open(const struct options *opt);
enum status action_close(const struct options *opt);
enum status action_status(const struct options *opt);
enum status action_resize(const struct options *opt);
enum status action_scrub(const struct options *opt);
enum status action_repair(const struct options *opt);
enum status action_undo(const struct options *opt);
enum status action_inspect(const struct options *opt);

/* unlock.c */
struct secret unlock(struct crypt_device *cd, const struct options *opt, size_t size);

/* active.c */
bool active_parse(struct active *active, const struct mapping *crypt);
const char *active_load_layout(const struct active *active, const struct device *dev,
			       struct integrity *in);
void active_find(struct active *active, const char *name);
void active_require(struct active *active, const char *name);
void active_require_life(const struct active *active);

/* confirm.c */
void require_report(void);
void confirm(void);

/* device.c */
void device_claim(struct device *dev, const char *path, bool to_write);
void device_hand_over(struct device *dev);
void device_open(struct device *dev, const char *path, bool to_write);
void file_create(struct device *dev, const char *path);
void device_write(const struct device *dev, const void *data, size_t size, uint64_t at);
void device_rewrite(const struct device *dev, uint64_t size, uint64_t at);
void device_sync(const struct device *dev);
char *device_path(dev_t number);
void signatures_list(const char *path, int fd);
void signatures_erase(const char *path, int fd);

/* fill.c */
void fill_wipe_records(const struct luks *luks);
int fill_first_sector(const struct luks *luks);
void fill(struct luks *luks, const struct options *opt, uint64_t from, uint64_t to);
int fill_mark_end(const struct luks *luks, uint64_t size);
void fill_beyond(struct luks *luks, const struct options *opt, uint64_t from, uint64_t to);
int fill_commit(const struct luks *luks, uint64_t size);

/* header.c */
struct crypt_device *header_load(const char *path);
const char *header_algorithm(const struct gemcrypt_algorithm *algorithm);
char *header_cipher(const struct cipher *cipher);
int header_create(const struct options *opt, struct luks *luks, uint64_t size);
size_t header_metadata_size(const void *header);
void header_add_keyslot(int fd, const struct options *opt, const struct luks *luks,
			const struct secret *passphrase);
int header_record(struct luks *luks, uint64_t size, uint64_t filled);
void header_record_or_die(struct luks *luks, uint64_t size, uint64_t filled);
void header_mark_finished(const struct luks *luks);

/* luks.c */
void luks_start(struct luks *luks, const char *header);
void luks_load(struct luks *luks, const char *header);
void luks_unlock(struct luks *luks, const struct options *opt);
void luks_require_superblock(const struct luks *luks);
void luks_require_key_to_fit(const struct luks *luks, uint64_t size);
struct size luks_find_size(const struct luks *luks, bool thorough);
void luks_require_room(const struct luks *luks, uint64_t size);
uint64_t luks_wanted_size(const struct luks *luks, const struct options *opt);
void luks_write_note(const struct luks *luks, const struct note *note);
void luks_write_journal(const struct luks *luks, const struct note *note);
void luks_write_superblock(const struct luks *luks, uint64_t size);
void luks_forget_key(struct luks *luks);

/* mapping.c. Sizes are in bytes. */
dev_t mapping_create(const char *name, const char *uuid);
int mapping_prepare(const char *name, uint32_t flags, uint64_t size, const char *target,
		    const char *table);
void mapping_abandon(const char *name);
int mapping_suspend(const char *name);
int mapping_resume(const char *name, uint32_t flags);
void mappings_keep(void);
void mappings_undo(void);
bool mapping_find(struct mapping *map, const char *name, dev_t number);
bool mapping_exists_for(const char *uuid_prefix);
void mappings_for_each(void (*visit)(struct mapping *map, void *context), void *context);
int mapping_open(const char *name, int flags);
enum verdict mapping_check(int fd, size_t sector_size, uint64_t pos);
bool mapping_is_dead(const char *name, size_t sector_size, uint64_t size);
bool mapping_stays_in_use(const char *name);
int mapping_remove(const char *name);

/* reload.c */
bool reload_is_unfinished(const struct active *active);
enum status reload_tags(const struct active *active, const struct growth *growth);

/* signals.c */
void signals_hold(void);
bool signals_are_waiting(void);
void signals_release(void);

/* tables.c */
const char *tables_uuid(const char *luks_uuid, const char *type, const char *name);
void tables_require_cipher(const struct cipher *cipher);
void tables_load(const struct luks *luks, const char *name, uint32_t flags, uint64_t size);
void tables_resize(const struct luks *luks, const struct active *active, uint64_t size);

/* undo.c */
void undo_save(const struct luks *luks, const char *path, uint8_t *id);

#endif /* GEMCRYPT_VOLUME_H */
