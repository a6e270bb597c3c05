/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * gemcrypt-rescue reads a KohiNoor or DaryaiNoor volume in user space.
 *
 * luks.c or plain.c describes the volume as a list of segments, the way a
 * device-mapper table would, and copy.c writes their plaintext to the file that
 * output.c has vetted. Errors are fatal: they print a message and exit.
 */
#ifndef GEMCRYPT_RESCUE_H
#define GEMCRYPT_RESCUE_H

#include <err.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/stat.h>

#include <libcryptsetup.h>

#define SECTOR_SIZE	512
#define MAX_SECTOR_SIZE	4096
#define MAX_KEY_SIZE	64
#define MAX_SEGMENTS	32
#define TO_THE_END	UINT64_MAX

enum status {
	STATUS_OK,
	STATUS_FAILED,
	STATUS_USAGE,
	STATUS_WRONG_KEY,
	STATUS_INCOMPLETE,
};

#define die(...)	errx(STATUS_FAILED, __VA_ARGS__)
#define die_errno(...)	err(STATUS_FAILED, __VA_ARGS__)

struct options {
	const char *volume, *output, *header;
	const char *key_file, *volume_key_file;
	uint64_t keyfile_offset, keyfile_size;
	uint64_t start, length;
	bool force, skip_unreadable;

	/* Plain mode, in the units of cryptsetup's options of the same names */
	bool plain, iv_large_sectors;
	const char *cipher, *hash;
	uint64_t key_size, offset, skip, sector_size;
};

enum segment_kind {
	SEGMENT_GEM,
	SEGMENT_XTS,	/* the other side of an unfinished reencryption */
	SEGMENT_CLEAR,	/* the same, when encrypting or decrypting in place */
	SEGMENT_TORN,	/* being reencrypted when the machine stopped */
};

enum iv_mode { IV_PLAIN, IV_PLAIN64, IV_PLAIN64BE };

struct segment {
	enum segment_kind kind;
	uint64_t offset;	/* in the volume, in bytes */
	uint64_t size;		/* in bytes, or TO_THE_END */
	uint64_t iv_offset;	/* in units of SECTOR_SIZE */
	size_t sector_size;
	enum iv_mode iv_mode;
	bool iv_large_sectors;
	const char *gem_name;
	struct gemcrypt_key *gem;
	struct evp_cipher_ctx_st *xts;
};

struct volume {
	const char *path;
	int fd;
	uint64_t size;
	struct segment segments[MAX_SEGMENTS];
	size_t count;
};

/* Held in memory from crypt_safe_alloc(), which crypt_safe_free() wipes */
struct secret {
	char *data;
	size_t size;
};

static inline uint64_t min_u64(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

/* options.c */
void options_parse(struct options *opt, int argc, char **argv);

/* luks.c, plain.c */
void luks_open(struct volume *vol, const struct options *opt);
void plain_open(struct volume *vol, const struct options *opt);

/* secret.c */
struct secret secret_new(size_t size);
struct secret secret_from_file(const char *path, uint64_t offset, size_t size);
bool passphrase_is_typed(const struct options *opt);
struct secret passphrase_read(const struct options *opt);

/* segment.c */
bool segment_set_cipher(struct segment *seg, const char *spec);
void segment_set_key(struct segment *seg, const struct secret *key);
void segment_decrypt(const struct segment *seg, uint8_t *buf, size_t len, uint64_t pos);
void segment_free(struct segment *seg);

/* storage.c */
bool storage_overlaps(const struct stat *a, const struct stat *b);
bool storage_rests_on(const struct stat *upper, const struct stat *lower);

/* output.c */
void output_check(const struct options *opt);
int output_open(const struct options *opt, uint64_t size);

/* copy.c */
enum status copy_volume(const struct volume *vol, const struct options *opt);

/* progress.c */
void progress_start(uint64_t total);
void progress_update(uint64_t done);
void progress_break(void);

#endif /* GEMCRYPT_RESCUE_H */
