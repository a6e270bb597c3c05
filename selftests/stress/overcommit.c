// SPDX-License-Identifier: GPL-2.0-only
/*
 * overcommit SEED MIB
 *
 * Fills MIB more memory than is available, which forces the rest into swap, and
 * checks every word.
 */

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "pattern.h"

static size_t available(void)
{
	FILE *file = fopen("/proc/meminfo", "r");
	char line[128];
	size_t kib;

	while (file && fgets(line, sizeof(line), file)) {
		if (sscanf(line, "MemAvailable: %zu", &kib) == 1) {
			fclose(file);
			return kib << 10;
		}
	}
	errx(1, "cannot read /proc/meminfo");
}

int main(int argc, char **argv)
{
	__u64 seed, *memory;
	size_t words, i;

	if (argc != 3)
		errx(2, "usage: overcommit SEED MIB");
	seed = strtoull(argv[1], NULL, 0);
	words = (available() + (strtoul(argv[2], NULL, 0) << 20)) / sizeof(*memory);
	memory = malloc(words * sizeof(*memory));
	if (!memory)
		err(1, "malloc");

	for (i = 0; i < words; i++)
		memory[i] = pattern(seed, i);
	/* The compiler must not assume that the memory holds what was stored. */
	asm volatile("" : : "r" (memory) : "memory");
	/* Going backwards spares the pages that never left a trip to the disk. */
	while (i--)
		if (memory[i] != pattern(seed, i))
			errx(1, "word %zu of %zu changed", i, words);
	return 0;
}
