/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The plumbing that the commands in C share; reader.h has what they know of volumes.
 * die() prints a message and exits with 1.
 */
#ifndef GEMCRYPT_COMMON_H
#define GEMCRYPT_COMMON_H

#include <err.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include <libcryptsetup.h>

#define SECTOR_SIZE	512
#define MAX_SECTOR_SIZE	4096

#define COUNT(array)	(sizeof(array) / sizeof(*(array)))
/* For a buffer that direct I/O can take as it is */
#define ALIGNED		_Alignas(MAX_SECTOR_SIZE)

#define die(...)	errx(1, __VA_ARGS__)
#define die_errno(...)	err(1, __VA_ARGS__)

/* Held in memory from crypt_safe_alloc(), which crypt_safe_free() wipes */
struct secret {
	char *data;
	size_t size;
};

/* cryptsetup's --key-file, --keyfile-offset and --keyfile-size */
struct key_file {
	const char *path;
	uint64_t offset, size;
};

static inline uint64_t min_u64(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

static inline uint64_t round_up(uint64_t value, uint64_t unit)
{
	return (value + unit - 1) / unit * unit;
}

static inline bool is_zero(const uint8_t *bytes, size_t size)
{
	return !size || (!bytes[0] && !memcmp(bytes, bytes + 1, size - 1));
}

static inline bool starts_with(const char *string, const char *prefix)
{
	return !strncmp(string, prefix, strlen(prefix));
}

/* Make room for one more item in an array of @count, which starts as NULL and only grows. */
static inline void *array_grow(void *array, size_t count, size_t item_size)
{
	/* It is full whenever its length is a power of two. */
	if (!(count & (count - 1)))
		array = reallocarray(array, 2 * count ?: 1, item_size);
	if (!array)
		die("out of memory");
	return array;
}

/* start.c. text() is asprintf() for the few strings that last until the program exits. */
void program_start(void);
char *text(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* io.c: these return 0 or an errno. */
int read_at(int fd, void *buf, size_t len, uint64_t offset);
int write_at(int fd, const void *buf, size_t len, uint64_t offset);

/* options.c */
struct option;
bool number_parse(uint64_t *value, const char *digits, uint64_t max);
int option_next(int argc, char **argv, const char *letters, const struct option *options,
		int usage_status);
const char *option_name(int letter);
uint64_t option_number(uint64_t min, uint64_t max);
uint64_t option_size(uint64_t max);

/* progress.c */
void progress_disable(void);
void progress_start(uint64_t total);
void progress_start_if_slow(uint64_t total);
void progress_update(uint64_t done);
void progress_break(void);

/* secret.c */
struct secret secret_new(size_t size);
struct secret secret_from_file(const char *path, uint64_t offset, size_t size);
bool passphrase_is_typed(const struct key_file *file);
struct secret passphrase_read(const struct key_file *file, const char *verb, const char *volume);
void random_fill(void *bytes, size_t size);
bool keyslot_is_unprotected(struct crypt_device *cd, int slot);

/* storage.c */
bool same_file(const char *a, const char *b);
bool storage_rests_on(const struct stat *upper, const struct stat *lower);
bool storage_overlaps(const struct stat *a, const struct stat *b);
bool storage_is_looped(const struct stat *st);
uint64_t storage_write_mark(int fd);

#endif /* GEMCRYPT_COMMON_H */
