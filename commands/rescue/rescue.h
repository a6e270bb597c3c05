/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * gemcrypt-rescue reads a volume in user space.
 *
 * luks.c or plain.c describes the volume as a list of segments, the way a
 * device-mapper table would. volume.c reads their plaintext, and copy.c writes
 * it to the file that output.c has vetted. Errors are fatal: they print a
 * message and exit.
 */
#ifndef GEMCRYPT_RESCUE_H
#define GEMCRYPT_RESCUE_H

#include <sys/stat.h>

#include "../common/common.h"
#include "gemcrypt.h"
#include "integrity.h"

#define CHUNK_SIZE	(1 << 20)	/* the most that is read at once */
#define MAX_KEY_SIZE	1024		/* a cipher's and HMAC's together */
#define MAX_SEGMENTS	32
#define TO_THE_END	UINT64_MAX

#define COUNT(array)	(sizeof(array) / sizeof(*(array)))

enum status {
	STATUS_OK,
	STATUS_FAILED,
	STATUS_USAGE,
	STATUS_WRONG_KEY,
	STATUS_INCOMPLETE,
};

#define bad_usage(...)	errx(STATUS_USAGE, __VA_ARGS__)

struct options {
	const char *volume, *output, *header;
	struct key_file key_file;
	const char *volume_key_file;
	uint64_t key_size;		/* in bytes, or 0 */
	uint64_t start, length;
	uint64_t resume_at;		/* or TO_THE_END */
	bool force, resume, skip_unreadable, verify;

	/* Plain mode, in the units of cryptsetup's options of the same names */
	bool plain, iv_large_sectors, systemd;
	const char *cipher, *hash;
	uint64_t offset, skip, sector_size;
};

enum iv_mode { IV_PLAIN, IV_PLAIN64, IV_PLAIN64BE, IV_BENBI, IV_NULL, IV_RANDOM };

struct cipher {
	const struct gemcrypt_algorithm *algorithm;	/* NULL for AES-XTS */
	enum iv_mode iv_mode;
	size_t iv_size;
	const struct evp_md_st *hmac;			/* or NULL */
	size_t hmac_key_size;
	size_t tag_size;				/* 0 if it does not authenticate */

	struct gemcrypt_key *key;
	struct evp_cipher_ctx_st *xts;
	struct secret hmac_key;
};

enum segment_kind {
	SEGMENT_CRYPT,
	SEGMENT_CLEAR,	/* one side of an unfinished encryption or decryption in place */
	SEGMENT_TORN,	/* being reencrypted when the machine stopped */
};

struct segment {
	enum segment_kind kind;
	uint64_t offset;		/* in the volume, in bytes */
	uint64_t size;			/* of the plaintext, in bytes, or TO_THE_END */
	uint64_t iv_offset;		/* in units of SECTOR_SIZE */
	size_t sector_size;
	bool iv_large_sectors;
	struct cipher cipher;
};

struct volume {
	const char *path;
	int fd;
	uint64_t size;
	struct segment segments[MAX_SEGMENTS];
	size_t count;

	/* With dm-integrity, which lies under a lone segment; else NULL */
	struct integrity *integrity;
	struct journal *journal;
	bool journal_lost;

	/* From volume_measure() */
	uint64_t data_size;		/* the plaintext that is there */
	bool truncated;
	size_t odd_bytes;		/* past the last whole sector */
};

/* Beside an errno from the disk, what can stand in the way of a sector */
#define FAULT_TAG	(-1)
#define FAULT_TORN	(-2)

/* A stretch of plaintext, or of sectors that have the same fault */
struct extent {
	const uint8_t *data;
	size_t size;
	int fault;
};

enum output_kind { OUTPUT_NONE, OUTPUT_STREAM, OUTPUT_FILE, OUTPUT_DEVICE };

/* Positions are the plaintext's. */
struct output {
	enum output_kind kind;
	int fd;
	uint64_t pos, end;		/* what is left to write */
	uint64_t kept;			/* an earlier run got this far */
};

/* options.c */
void options_parse(struct options *opt, int argc, char **argv);

/* luks.c, plain.c */
void luks_open(struct volume *vol, const struct options *opt);
void plain_open(struct volume *vol, const struct options *opt);

/* cipher.c */
bool cipher_is_ours(const char *spec);
const char *cipher_parse(struct cipher *cipher, const char *spec, const char *integrity);
bool cipher_has_records(const struct cipher *cipher);
bool cipher_set_record_size(struct cipher *cipher, size_t size);
void cipher_set_key(struct cipher *cipher, const struct secret *key);
void cipher_free_key(struct cipher *cipher);
bool segment_decrypt(const struct segment *seg, uint8_t *sector, const uint8_t *record,
		     uint64_t pos);

/* volume.c */
int input_open(const char *path);
void volume_open(struct volume *vol, const char *path);
void volume_load_integrity(struct volume *vol, const struct options *opt);
void volume_measure(struct volume *vol);
struct extent volume_read(const struct volume *vol, uint64_t pos, uint64_t end);
void volume_forget(void);
void volume_close(struct volume *vol);

/* contents.c */
uint64_t contents_size(const struct volume *vol);
bool contents_are_known(const struct volume *vol);
void contents_check_key(const struct volume *vol);

/* storage.c */
bool storage_overlaps(const struct stat *a, const struct stat *b);
bool storage_rests_on(const struct stat *upper, const struct stat *lower);

/* output.c */
void output_check(const struct options *opt);
void output_open(struct output *out, const struct volume *vol, const struct options *opt);

/* resume.c */
void resume_find(struct output *out, const struct volume *vol, const struct options *opt,
		 uint64_t size);

/* copy.c */
enum status copy_volume(const struct volume *vol, const struct options *opt);

#endif /* GEMCRYPT_RESCUE_H */
