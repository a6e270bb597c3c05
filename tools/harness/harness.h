/* SPDX-License-Identifier: GPL-2.0-only */
/* What the native tests and the benchmark share: one face for all algorithms. */
#ifndef _GEMCRYPT_HARNESS_H
#define _GEMCRYPT_HARNESS_H

#include <stdio.h>
#include <stdlib.h>

#include "modes/aead.h"
#include "modes/gem.h"

#define NR_ALGORITHMS (GEMCRYPT_NR_GEMS + GEMCRYPT_NR_AEADS)

struct cipher {
	struct gemcrypt_gem gem __aligned(GEMCRYPT_KEY_ALIGN);
	struct gemcrypt_aead aead;
	const struct gemcrypt_gem_alg *gem_alg;	/* NULL for an AEAD */
	const char *name;
	enum gemcrypt_impl impl;
	unsigned int iv_size, tag_size, min_size;
};

const char *algorithm_name(unsigned int index);
void cipher_init(struct cipher *c, const char *name, enum gemcrypt_impl impl);
int cipher_setkey(struct cipher *c, const u8 *key, unsigned int len);

/* GEM takes no AAD, and its tweak is in the nonce's place. */
static inline int cipher_crypt(const struct cipher *c, const struct gemcrypt_aead_request *r)
{
	if (c->gem_alg)
		return gemcrypt_gem_crypt(&c->gem, r->dst, r->src, r->len, r->nonce, r->decrypt);
	return gemcrypt_aead_crypt(&c->aead, r);
}

/* The same for flat buffers, which start with the AAD.  @len does not count it. */
int cipher_flat(const struct cipher *c, u8 *dst, const u8 *src, const u8 *iv,
		unsigned int aad_len, unsigned int len, bool decrypt);

static inline bool impl_runs_here(enum gemcrypt_impl impl)
{
	return gemcrypt_choose_impl(gemcrypt_impl_names[impl]) >= 0;
}

/* Call @test for each algorithm and key size, on each back end that runs here. */
void test_all_ciphers(void (*test)(struct cipher *c, unsigned int key_size));

/* A seeded generator. */
extern u64 random_state;
u32 random_below(u32 bound);
void random_fill(void *buf, size_t len);

/*
 * Bytes spread over a scatterlist.  Each segment is an allocation of its own,
 * misaligned and between poison, and the assembly cannot touch a neighbour unseen.
 */
#define MAX_SEGMENTS 64

struct spread {
	struct scatterlist sg[MAX_SEGMENTS];
	u8 *memory[MAX_SEGMENTS];
	unsigned int count;
};

/* @cuts is zero for one segment.  The segments hold @data, and then poison. */
void spread_new(struct spread *s, unsigned int size, unsigned int cuts, const u8 *data,
		unsigned int len);
/* Copy all of it out, check the poison around it, and free it. */
void spread_finish(struct spread *s, u8 *out);

#define POISON 0xa5

void fail(const char *format, ...) __attribute__((noreturn, __format__(printf, 1, 2)));
void cipher_fail(const struct cipher *c, const char *what) __attribute__((noreturn));

#endif /* _GEMCRYPT_HARNESS_H */
