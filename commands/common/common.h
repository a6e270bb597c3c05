/* SPDX-License-Identifier: GPL-2.0-only */
/* What the commands in C share. Errors are fatal: they print a message and exit with 1. */
#ifndef GEMCRYPT_COMMON_H
#define GEMCRYPT_COMMON_H

#include <err.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>

#include <libcryptsetup.h>

#define SECTOR_SIZE	512
#define MAX_SECTOR_SIZE	4096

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

/* number.c */
bool number_parse(uint64_t *value, const char *text, const char *units, uint64_t max);

/* progress.c */
void progress_start(uint64_t total);
void progress_update(uint64_t done);
void progress_break(void);

/* secret.c */
struct secret secret_new(size_t size);
struct secret secret_from_file(const char *path, uint64_t offset, size_t size);
bool passphrase_is_typed(const struct key_file *file);
struct secret passphrase_read(const struct key_file *file, const char *verb, const char *volume);

#endif /* GEMCRYPT_COMMON_H */
