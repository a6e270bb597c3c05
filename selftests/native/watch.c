// SPDX-License-Identifier: GPL-2.0-only
/*
 * What another task sees, and can do, between any two instructions of a request.
 * A child makes the request on shared memory, and this process single-steps it.
 */

#include <signal.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness.h"

#define SIZE		200
#define CHANGED		100
#define ROOM		(SIZE + AEAD_MAX_TAG_SIZE)

static u8 key[32], iv[32], inner_tag[AES_BLOCK_SIZE];
static u8 *src, *dst;
static bool seen;

static void step_through(const struct cipher *c, unsigned int len, bool decrypt,
			 void (*between)(void))
{
	pid_t child = fork();
	int status;

	if (!child) {
		if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) || raise(SIGSTOP))
			_exit(1);
		_exit(!!cipher_flat(c, dst, src, iv, 0, len, decrypt));
	}
	while (waitpid(child, &status, 0) == child && WIFSTOPPED(status)) {
		if (WSTOPSIG(status) != SIGSTOP && WSTOPSIG(status) != SIGTRAP)
			cipher_fail(c, "crashed");
		between();
		ptrace(PTRACE_SINGLESTEP, child, NULL, NULL);
	}
	if (child < 0 || status)
		cipher_fail(c, "the traced request failed");
}

static void set_up(struct cipher *c, const char *name, int impl)
{
	cipher_init(c, name, impl);
	if (cipher_setkey(c, key, sizeof(key)))
		cipher_fail(c, "setkey failed");
}

static void look_for_tag(void)
{
	seen |= !!memmem(dst, ROOM, inner_tag, 8) || !!memmem(dst, ROOM, inner_tag + 8, 8);
}

/* Whether GCM's tag is ever in dst.  It should be for xaes, which checks the watch. */
static bool tag_appears(const char *name, int impl)
{
	static struct cipher c, inner;

	set_up(&c, name, impl);
	set_up(&inner, "xaes", impl);
	random_fill(src, SIZE);
	cipher_flat(&inner, dst, src, iv, 0, SIZE - c.min_size, false);
	memcpy(inner_tag, dst + SIZE - c.min_size, sizeof(inner_tag));

	seen = false;
	memset(dst, 0, ROOM);
	step_through(&c, SIZE, false, look_for_tag);
	memcpy(src, dst, ROOM);
	step_through(&c, SIZE + c.tag_size, true, look_for_tag);
	return seen;
}

static void change_source(void)
{
	src[5] = random_below(256);
	src[CHANGED] = random_below(256);
	src[SIZE - 1] = random_below(256);
}

/* Bytes that change during encryption must not take the others with them. */
static void check_changing_source(const char *name, int impl)
{
	static struct cipher c;

	set_up(&c, name, impl);
	random_fill(src, SIZE);
	step_through(&c, SIZE, false, change_source);
	if (cipher_flat(&c, dst, dst, iv, 0, SIZE + c.tag_size, true))
		cipher_fail(&c, "a changing source gave a bad tag");
	dst[5] = src[5];
	dst[CHANGED] = src[CHANGED];
	if (memcmp(dst, src, SIZE - 1))
		cipher_fail(&c, "a changing source lost the bytes that stayed");
}

int main(void)
{
	int impl;

	src = mmap(NULL, 2 * ROOM, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (src == MAP_FAILED)
		fail("out of memory");
	dst = src + ROOM;
	random_fill(key, sizeof(key));

	for (impl = 0; impl < GEMCRYPT_NR_IMPLS; impl++) {
		if (!impl_runs_here(impl))
			continue;
		check_changing_source("kohinoor", impl);
		check_changing_source("xaes", impl);
		/* The modes handle the tag, and the generic back end has the most steps. */
		if (impl == gemcrypt_choose_impl("") &&
		    (!tag_appears("xaes", impl) || tag_appears("ctxplus", impl) ||
		     tag_appears("nc4", impl)))
			fail("GCM's tag is in dst when it should not be, or the reverse");
		printf("%s: ok\n", gemcrypt_impl_names[impl]);
	}
	return 0;
}
