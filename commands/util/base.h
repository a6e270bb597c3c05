/* SPDX-License-Identifier: GPL-2.0-only */
/* What all of the commands' code needs. die() prints a message and exits with 1. */
#ifndef GEMCRYPT_UTIL_BASE_H
#define GEMCRYPT_UTIL_BASE_H

#include <endian.h>
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/status.h"

#define SECTOR_SIZE	512
#define MAX_SECTOR_SIZE	4096

#define COUNT(array)	(sizeof(array) / sizeof(*(array)))
/* For a buffer that direct I/O can take as it is */
#define ALIGNED		_Alignas(MAX_SECTOR_SIZE)

#define die(...)	errx(STATUS_FAILED, __VA_ARGS__)
#define die_errno(...)	err(STATUS_FAILED, __VA_ARGS__)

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

/* The little-endian number in @size bytes */
static inline uint64_t le_at(const uint8_t *bytes, size_t size)
{
	uint64_t value = 0;

	memcpy(&value, bytes, size);
	return le64toh(value);
}

static inline void le_put(uint8_t *bytes, size_t size, uint64_t value)
{
	value = htole64(value);
	memcpy(bytes, &value, size);
}

/* Return @pointer, which an allocation gave, unless it is NULL. */
static inline void *allocated(void *pointer)
{
	if (!pointer)
		die("out of memory");
	return pointer;
}

/* Memory that direct I/O can take as it is. free() releases it. */
static inline void *aligned_new(size_t size)
{
	return allocated(aligned_alloc(MAX_SECTOR_SIZE, round_up(size, MAX_SECTOR_SIZE)));
}

/* Make room for one more item in an array of @count, which starts as NULL and only grows. */
static inline void *array_grow(void *array, size_t count, size_t item_size)
{
	/* It is full whenever its length is a power of two. */
	if (count & (count - 1))
		return array;
	return allocated(reallocarray(array, 2 * count ?: 1, item_size));
}

static inline void require_root(void)
{
	if (geteuid())
		errx(STATUS_DENIED, "this needs root");
}

/* asprintf() for the few strings that last until the program exits */
char *text(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif /* GEMCRYPT_UTIL_BASE_H */
