/* SPDX-License-Identifier: GPL-2.0-only */
/* What the benchmark times. */
#ifndef _GEMCRYPT_BENCH_H
#define _GEMCRYPT_BENCH_H

#include <gemcrypt/backend.h>

/* Every subject uses these, or as much of them as it takes. */
extern u8 bench_key[64], bench_iv[32];

/* An AEAD's AAD lies just before its input. */
extern unsigned int bench_aad_size;

struct subject {
	const char *name, *impl;
	unsigned int tag_size;
	/* @len is the plaintext's, both ways.  Return 0 unless the tag is wrong. */
	int (*crypt)(const struct subject *s, u8 *dst, const u8 *src, unsigned int len,
		     bool decrypt);
	void *key;
};

void bench_add(struct subject s);

/*
 * Each kernel's assembly is linked with its own copy of a peer_*.c.  Its vectors
 * are no wider than those of @impl.
 */
void add_stable_peers(enum gemcrypt_impl impl);
void add_newest_peers(enum gemcrypt_impl impl);

#ifdef GEMCRYPT_X86
#define HAVE_PORTS true
#else
#define HAVE_PORTS false
#endif

/* ports_x86.S: KohiNoor, DaryaiNoor-128 and -256, for some 4096-byte messages */
extern void (*const ports_vaes_avx2[3])(unsigned int messages);
extern void (*const ports_vaes_avx512[3])(unsigned int messages);

#endif /* _GEMCRYPT_BENCH_H */
