// SPDX-License-Identifier: GPL-2.0-only
/*
 * watch_registers SEED
 *
 * Keeps a pattern in ymm0 to ymm15 until it gets SIGTERM, and fails if the
 * pattern ever changes, as it would if the kernel used them without saving them.
 */

#include <err.h>
#include <signal.h>
#include <stdlib.h>

#include "pattern.h"

#define WORDS		(16 * 4)
#define EACH_REGISTER	".irp i, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n"

static sig_atomic_t stop;

static void on_signal(int number)
{
	stop = 1;
}

/* Loads the registers from @in, spins for a while, and stores them to @out. */
static void hold(const __u64 *in, __u64 *out)
{
	unsigned int spins = 1000000;

	asm volatile(EACH_REGISTER
		     "vmovdqu 32*\\i(%[in]), %%ymm\\i\n"
		     ".endr\n"
		     "1: dec %[spins]\n"
		     "jnz 1b\n"
		     EACH_REGISTER
		     "vmovdqu %%ymm\\i, 32*\\i(%[out])\n"
		     ".endr\n"
		     : [spins] "+&r" (spins)
		     : [in] "r" (in), [out] "r" (out)
		     : "memory", "cc", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4",
		       "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11",
		       "xmm12", "xmm13", "xmm14", "xmm15");
}

int main(int argc, char **argv)
{
	__u64 in[WORDS], out[WORDS];
	unsigned long rounds;
	int i;

	if (argc != 2)
		errx(2, "usage: watch_registers SEED");
	for (i = 0; i < WORDS; i++)
		in[i] = pattern(strtoull(argv[1], NULL, 0), i);
	signal(SIGTERM, on_signal);

	for (rounds = 0; !__atomic_load_n(&stop, __ATOMIC_RELAXED); rounds++) {
		hold(in, out);
		for (i = 0; i < WORDS; i++)
			if (out[i] != in[i])
				errx(1, "ymm%d changed", i / 4);
	}
	if (!rounds)
		errx(1, "stopped before it began");
	return 0;
}
