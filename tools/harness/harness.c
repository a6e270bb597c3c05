// SPDX-License-Identifier: GPL-2.0-only
/* See harness.h. */

#include <stdarg.h>

#include "harness.h"

#define MARGIN 64

void fail(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vfprintf(stderr, format, args);
	va_end(args);
	fputc('\n', stderr);
	exit(1);
}

const char *algorithm_name(unsigned int index)
{
	if (index < GEMCRYPT_NR_GEMS)
		return gemcrypt_gem_algs[index].name;
	return gemcrypt_aead_algs[index - GEMCRYPT_NR_GEMS].name;
}

void cipher_init(struct cipher *c, const char *name, enum gemcrypt_impl impl)
{
	unsigned int i;

	for (i = 0; strcmp(name, algorithm_name(i)); i++) {
		if (i + 1 == NR_ALGORITHMS)
			fail("no algorithm is called %s", name);
	}
	memset(c, 0, sizeof(*c));
	c->name = algorithm_name(i);
	c->impl = impl;
	c->aead.impl = impl;
	if (i < GEMCRYPT_NR_GEMS) {
		c->gem_alg = &gemcrypt_gem_algs[i];
		c->iv_size = GEM_TWEAK_SIZE;
		c->min_size = GEM_MIN_SIZE;
	} else {
		c->aead.alg = &gemcrypt_aead_algs[i - GEMCRYPT_NR_GEMS];
		c->iv_size = c->aead.alg->nonce_size;
		c->tag_size = c->aead.alg->tag_size;
		c->min_size = c->aead.alg->scheme->tail_size;
	}
}

int cipher_setkey(struct cipher *c, const u8 *key, unsigned int len)
{
	if (c->gem_alg)
		return gemcrypt_gem_setkey(&c->gem, c->gem_alg, c->impl, NULL, key, len);
	return gemcrypt_aead_setkey(&c->aead, NULL, key, len);
}

int cipher_flat(const struct cipher *c, u8 *dst, const u8 *src, const u8 *iv,
		unsigned int aad_len, unsigned int len, bool decrypt)
{
	struct scatterlist to, from;
	struct gemcrypt_aead_request r = { &to, &from, iv, aad_len, len, decrypt };

	sg_set_buf(&to, dst, aad_len + len + !decrypt * c->tag_size);
	sg_set_buf(&from, src, aad_len + len);
	return cipher_crypt(c, &r);
}

void test_all_ciphers(void (*test)(struct cipher *c, unsigned int key_size))
{
	static struct cipher c;
	unsigned int impl, i, key_size;

	for (impl = 0; impl < GEMCRYPT_NR_IMPLS; impl++) {
		if (!impl_runs_here(impl))
			continue;
		for (i = 0; i < NR_ALGORITHMS; i++) {
			for (key_size = 32; key_size >= 16; key_size -= 8) {
				cipher_init(&c, algorithm_name(i), impl);
				if (c.gem_alg || key_size == 32)
					test(&c, key_size);
			}
		}
		printf("%s: ok\n", gemcrypt_impl_names[impl]);
	}
}

void cipher_fail(const struct cipher *c, const char *what)
{
	fail("%s on %s: %s", c->name, gemcrypt_impl_names[c->impl], what);
}

u64 random_state;

u32 random_below(u32 bound)
{
	random_state = random_state * 6364136223846793005 + 1442695040888963407;
	return (random_state >> 32) * bound >> 32;
}

void random_fill(void *buf, size_t len)
{
	u8 *p = buf;

	while (len--)
		*p++ = random_below(256);
}

/* Empty, tiny, near a stride or a page, or anything. */
static unsigned int segment_size(unsigned int left)
{
	switch (random_below(5)) {
	case 0:
		return random_below(3);
	case 1:
		return 32 * random_below(20) + random_below(3);
	case 2:
		return 4095 + random_below(35);
	default:
		return random_below(left + 1);
	}
}

static u8 *segment(const struct scatterlist *sg)
{
	return (u8 *)sg_page(sg) + sg->offset;
}

void spread_new(struct spread *s, unsigned int size, unsigned int cuts, const u8 *data,
		unsigned int len)
{
	unsigned int i, pos = 0;

	s->count = cuts + 1;
	for (i = 0; i < s->count; i++) {
		unsigned int n = i < cuts ? min(segment_size(size - pos), size - pos) : size - pos;
		unsigned int before = MARGIN + random_below(64);

		s->memory[i] = malloc(before + n + MARGIN);
		if (!s->memory[i])
			fail("out of memory");
		memset(s->memory[i], POISON, before + n + MARGIN);
		if (pos < len)
			memcpy(s->memory[i] + before, data + pos, min(n, len - pos));
		sg_set_buf(&s->sg[i], s->memory[i] + before, n);
		pos += n;
	}
}

void spread_finish(struct spread *s, u8 *out)
{
	unsigned int i, j;

	for (i = 0; i < s->count; i++) {
		const u8 *start = segment(&s->sg[i]), *end = start + s->sg[i].length;

		for (j = 0; j < MARGIN; j++) {
			if ((start - MARGIN)[j] != POISON || end[j] != POISON)
				fail("a byte outside the scatterlist was written");
		}
		out = mempcpy(out, start, end - start);
		free(s->memory[i]);
	}
}
