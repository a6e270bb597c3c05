/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A sector that comes from memory can take longer to fetch than to encrypt, so we
 * give the CPU two kinds of hint.  While it makes a key stream, a back end asks for
 * the bytes that follow the source, which are often the next message.  Where that
 * guess was wrong, the next message asks for all of its own bytes before it starts.
 *
 * Hints depend only on where the buffers lie and on their length.
 */
#ifndef _GEMCRYPT_PREFETCH_H
#define _GEMCRYPT_PREFETCH_H

#include <gemcrypt/backend.h>

/*
 * What to put in gemcrypt_pass.ahead.  A hint at an absent page costs hundreds of
 * cycles.  The kernel's memory has few of those, but a program's buffer often ends
 * at one, so the library hints only at the bytes that it is working on.
 */
static inline long gemcrypt_ahead(long distance)
{
#if defined(__KERNEL__) || defined(GEMCRYPT_KERNEL_HINTS)
	return distance;
#else
	return 0;
#endif
}

#ifdef GEMCRYPT_X86
/*
 * Where the last message on this CPU expected the next.  A wrong value costs only
 * time, so it does no harm that we can be preempted or moved to another CPU.
 */
DECLARE_PER_CPU(unsigned long, gemcrypt_expected);

void gemcrypt_fetch_lines(unsigned long start, unsigned int len);
#endif

/* Call this as early as possible, with the first stretch of a message's source. */
static inline void gemcrypt_prefetch(const u8 *src, unsigned int len)
{
#ifdef GEMCRYPT_X86
	unsigned long start = (unsigned long)src;

	/* The last message brought in its own bytes, and those that it expected. */
	if (raw_cpu_read(gemcrypt_expected) - start > len)
		gemcrypt_fetch_lines(start, len);
	raw_cpu_write(gemcrypt_expected, start + gemcrypt_ahead(len));
#endif
}

#endif /* _GEMCRYPT_PREFETCH_H */
