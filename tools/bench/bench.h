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

/* Each kernel's assembly is linked with its own copy of a peer_*.c. */
void add_stable_peers(void);
void add_newest_peers(void);

/* ports_x86.S */
void ports_kohinoor(unsigned int units);
void ports_daryainoor_128(unsigned int units);
void ports_daryainoor_256(unsigned int units);

#endif /* _GEMCRYPT_BENCH_H */
