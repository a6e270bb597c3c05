// SPDX-License-Identifier: GPL-2.0-only
/* Fetching a message that the one before it did not foresee.  See prefetch.h. */

#include "prefetch.h"

#ifdef GEMCRYPT_X86

#define LINE_SIZE	64

DEFINE_PER_CPU(unsigned long, gemcrypt_expected);

/*
 * Ask for the cache lines that hold the first window of these bytes.  One hint for
 * each line gains little on Zen 5, which seems to drop most of a quick run of them.
 * With four, the lines all come together.
 */
void gemcrypt_fetch_lines(unsigned long start, unsigned int len)
{
	unsigned long end = start + min_t(unsigned int, len, GEMCRYPT_WINDOW);

	/* If the bytes were at hand this costs a few percent, so it must be known to pay. */
	if (!gemcrypt_cpu_is_zen5())
		return;

	for (start = round_down(start, LINE_SIZE); start < end; start += LINE_SIZE)
		asm volatile("prefetcht0 (%0); prefetcht0 16(%0);"
			     "prefetcht0 32(%0); prefetcht0 48(%0)" : : "r" (start));
}

#endif /* GEMCRYPT_X86 */
