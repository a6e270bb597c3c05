// SPDX-License-Identifier: GPL-2.0-only
/*
 * rewrite_in_flight SEED DEVICE
 *
 * Writes pages to DEVICE while another CPU keeps storing a counter into a few
 * words of each, and checks that all the other words read back intact.  A cipher
 * that reads its source twice would turn the whole sector to garbage.
 */

#define _GNU_SOURCE
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

#include "pattern.h"

#define SECTOR_WORDS	512
#define WORDS		(16 * SECTOR_WORDS)
#define SIZE		(WORDS * sizeof(__u64))
#define RACES		32
#define MAX_ROUNDS	20000

/* In GEM's left part, its right part, and the bytes that NC4 treats apart. */
#define CHANGING	4
static const int changing[CHANGING] = { 1, 4, 255, SECTOR_WORDS - 1 };

static void pin(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		err(1, "cannot run on CPU %d", cpu);
}

static void store_counter(__u64 *pages, __u64 counter)
{
	__u64 *sector;
	size_t i;

	for (sector = pages; sector < pages + WORDS; sector += SECTOR_WORDS)
		for (i = 0; i < CHANGING; i++)
			__atomic_store_n(&sector[changing[i]], counter, __ATOMIC_RELAXED);
}

static void *rewrite(void *pages)
{
	__u64 counter;

	pin(1);
	for (counter = 1;; counter++)
		store_counter(pages, counter);
	return NULL;
}

/* Whether the counter moved on while this sector was being read. */
static bool raced(const __u64 *sector)
{
	return llabs((__s64)(sector[changing[CHANGING - 1]] - sector[changing[0]])) > 1;
}

static void check(__u64 *sector, __u64 seed, size_t first)
{
	size_t i;

	for (i = 0; i < CHANGING; i++)
		sector[changing[i]] = pattern(seed, first + changing[i]);
	for (i = 0; i < SECTOR_WORDS; i++)
		if (sector[i] != pattern(seed, first + i))
			errx(1, "word %zu was never touched, but changed", first + i);
}

int main(int argc, char **argv)
{
	__u64 *pages = aligned_alloc(4096, SIZE), *back = aligned_alloc(4096, SIZE);
	int fd, races = 0, rounds;
	pthread_t thread;
	__u64 seed;
	size_t i;

	if (argc != 3)
		errx(2, "usage: rewrite_in_flight SEED DEVICE");
	seed = strtoull(argv[1], NULL, 0);
	fd = open(argv[2], O_RDWR | O_DIRECT);
	if (fd < 0 || !pages || !back)
		err(1, "%s", argv[2]);
	for (i = 0; i < WORDS; i++)
		pages[i] = pattern(seed, i);
	store_counter(pages, 0);
	if (pthread_create(&thread, NULL, rewrite, pages))
		errx(1, "cannot start a thread");
	pin(0);

	for (rounds = 0; races < RACES; rounds++) {
		if (rounds == MAX_ROUNDS)
			errx(1, "only %d sectors changed in flight", races);
		if (pwrite(fd, pages, SIZE, 0) != SIZE)
			err(1, "write");
		if (pread(fd, back, SIZE, 0) != SIZE)
			err(1, "read");
		for (i = 0; i < WORDS; i += SECTOR_WORDS) {
			races += raced(&back[i]);
			check(&back[i], seed, i);
		}
	}
	return 0;
}
