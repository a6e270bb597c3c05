// SPDX-License-Identifier: GPL-2.0-only
/* The library's glue: flat buffers and their checks, in front of modes/. */

#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/random.h>

#include "gemcrypt.h"
#include "modes/aead.h"
#include "modes/gem.h"

struct gemcrypt_key {
	union {
		struct gemcrypt_gem gem;
		struct gemcrypt_aead aead;
	} __aligned(GEMCRYPT_KEY_ALIGN);
	const struct gemcrypt_algorithm *alg;
};

/* The wide-block ciphers, and then the AEADs, each in the order of its mode's table. */
static struct gemcrypt_algorithm algorithms[GEMCRYPT_NR_GEMS + GEMCRYPT_NR_AEADS];
static enum gemcrypt_impl impl;
static pthread_once_t once = PTHREAD_ONCE_INIT;

static void set_up(void)
{
	struct gemcrypt_algorithm *next = algorithms;
	int i;

	impl = gemcrypt_choose_impl("");
	for (i = 0; i < GEMCRYPT_NR_GEMS; i++) {
		*next++ = (struct gemcrypt_algorithm){
			.name = gemcrypt_gem_algs[i].name,
			.type = GEMCRYPT_WIDE_BLOCK,
			.min_key_size = AES_KEYSIZE_128,
			.max_key_size = AES_KEYSIZE_256,
			.iv_size = GEM_TWEAK_SIZE,
			.min_message_size = GEM_MIN_SIZE,
		};
	}
	for (i = 0; i < GEMCRYPT_NR_AEADS; i++) {
		const struct gemcrypt_aead_alg *alg = &gemcrypt_aead_algs[i];

		*next++ = (struct gemcrypt_algorithm){
			.name = alg->name,
			.type = GEMCRYPT_AEAD,
			.min_key_size = AEAD_KEY_SIZE,
			.max_key_size = AEAD_KEY_SIZE,
			.iv_size = alg->nonce_size,
			.tag_size = alg->tag_size,
			.min_message_size = alg->scheme->tail_size,
		};
	}
}

const char *gemcrypt_backend(void)
{
	pthread_once(&once, set_up);
	return gemcrypt_impl_names[impl];
}

const struct gemcrypt_algorithm *gemcrypt_algorithm_by_index(size_t index)
{
	pthread_once(&once, set_up);
	return index < ARRAY_SIZE(algorithms) ? &algorithms[index] : NULL;
}

const struct gemcrypt_algorithm *gemcrypt_algorithm_by_name(const char *name)
{
	const struct gemcrypt_algorithm *alg;
	size_t i;

	for (i = 0; name && (alg = gemcrypt_algorithm_by_index(i)); i++) {
		size_t len = strlen(alg->name);

		if (!strncmp(name, alg->name, len) && (!name[len] || !strcmp(name + len, "(aes)")))
			return alg;
	}
	return NULL;
}

int gemcrypt_key_new(struct gemcrypt_key **result, const char *algorithm, const void *raw,
		     size_t raw_size)
{
	const struct gemcrypt_algorithm *alg = gemcrypt_algorithm_by_name(algorithm);
	struct gemcrypt_key *key;
	size_t index;
	int err;

	if (!result)
		return -EINVAL;
	*result = NULL;
	if (!alg)
		return -ENOENT;
	if (!raw || raw_size > alg->max_key_size)
		return -EINVAL;

	key = aligned_alloc(GEMCRYPT_KEY_ALIGN, sizeof(*key));
	if (!key)
		return -ENOMEM;
	key->alg = alg;
	index = alg - algorithms;
	if (alg->type == GEMCRYPT_WIDE_BLOCK) {
		err = gemcrypt_gem_setkey(&key->gem, &gemcrypt_gem_algs[index], impl, NULL, raw,
					  raw_size);
	} else {
		key->aead = (struct gemcrypt_aead){
			.alg = &gemcrypt_aead_algs[index - GEMCRYPT_NR_GEMS],
			.impl = impl,
		};
		err = gemcrypt_aead_setkey(&key->aead, NULL, raw, raw_size);
	}
	if (err)
		gemcrypt_key_free(key);
	else
		*result = key;
	return err;
}

void gemcrypt_key_free(struct gemcrypt_key *key)
{
	if (key)
		memzero_explicit(key, sizeof(*key));
	free(key);
}

struct bytes {
	const u8 *at;
	size_t size;
};

/* One call of any kind.  A wide-block cipher has no AAD, and its tweak is @iv. */
struct call {
	enum gemcrypt_type type;
	bool decrypt;
	struct bytes dst, src, aad, iv;
};

static bool missing(struct bytes b)
{
	return !b.at && b.size;
}

static bool overlap(struct bytes a, struct bytes b)
{
	return a.size && b.size && ((uintptr_t)a.at - (uintptr_t)b.at < b.size ||
				    (uintptr_t)b.at - (uintptr_t)a.at < a.size);
}

/* Return 0, with @c->dst cut to the size of the result, or else the call's error. */
static int check(const struct gemcrypt_key *key, struct call *c)
{
	const struct gemcrypt_algorithm *alg = key ? key->alg : NULL;
	size_t tag_in, tag_out, size;

	if (!alg || alg->type != c->type || c->iv.size != alg->iv_size ||
	    missing(c->dst) || missing(c->src) || missing(c->aad) || missing(c->iv))
		return -EINVAL;

	tag_in = c->decrypt ? alg->tag_size : 0;
	tag_out = alg->tag_size - tag_in;
	if (c->src.size < alg->min_message_size + tag_in)
		return tag_in ? -EBADMSG : -EINVAL;
	if (c->src.size > UINT_MAX - tag_out || c->aad.size > UINT_MAX)
		return -EMSGSIZE;

	size = c->src.size - tag_in + tag_out;
	if (c->dst.size < size)
		return -ENOBUFS;
	c->dst.size = size;
	if ((c->dst.at != c->src.at && overlap(c->dst, c->src)) || overlap(c->dst, c->aad) ||
	    overlap(c->dst, c->iv))
		return -EINVAL;
	return 0;
}

/* @c has passed check(). */
static ssize_t run(const struct gemcrypt_key *key, const struct call *c)
{
	/* Both lists start with the AAD, as the kernel's do.  Only src's is ever touched. */
	struct scatterlist to[2], from[2];
	const struct gemcrypt_aead_request req = {
		.dst = to,
		.src = from,
		.nonce = c->iv.at,
		.aad_len = c->aad.size,
		.len = c->src.size,
		.decrypt = c->decrypt,
	};
	int err;

	sg_set_buf(&to[0], NULL, c->aad.size);
	sg_set_buf(&to[1], c->dst.at, c->dst.size);
	sg_set_buf(&from[0], c->aad.at, c->aad.size);
	sg_set_buf(&from[1], c->src.at, c->src.size);

	if (c->type == GEMCRYPT_WIDE_BLOCK)
		err = gemcrypt_gem_crypt(&key->gem, &to[1], &from[1], req.len, req.nonce,
					 req.decrypt);
	else
		err = gemcrypt_aead_crypt(&key->aead, &req);

	if (err && c->dst.size)
		memset((u8 *)c->dst.at, 0, c->dst.size);
	return err ?: (ssize_t)c->dst.size;
}

static ssize_t check_and_run(const struct gemcrypt_key *key, struct call c)
{
	return check(key, &c) ?: run(key, &c);
}

ssize_t gemcrypt_encrypt(const struct gemcrypt_key *key, void *dst, size_t dst_size,
			 const void *src, size_t src_size, const void *tweak, size_t tweak_size)
{
	return check_and_run(key, (struct call){
		GEMCRYPT_WIDE_BLOCK, false,
		{ dst, dst_size }, { src, src_size }, .iv = { tweak, tweak_size },
	});
}

ssize_t gemcrypt_decrypt(const struct gemcrypt_key *key, void *dst, size_t dst_size,
			 const void *src, size_t src_size, const void *tweak, size_t tweak_size)
{
	return check_and_run(key, (struct call){
		GEMCRYPT_WIDE_BLOCK, true,
		{ dst, dst_size }, { src, src_size }, .iv = { tweak, tweak_size },
	});
}

ssize_t gemcrypt_seal_with_nonce(const struct gemcrypt_key *key, void *dst, size_t dst_size,
				 const void *src, size_t src_size, const void *aad,
				 size_t aad_size, const void *nonce, size_t nonce_size)
{
	return check_and_run(key, (struct call){
		GEMCRYPT_AEAD, false,
		{ dst, dst_size }, { src, src_size }, { aad, aad_size }, { nonce, nonce_size },
	});
}

ssize_t gemcrypt_open_with_nonce(const struct gemcrypt_key *key, void *dst, size_t dst_size,
				 const void *src, size_t src_size, const void *aad,
				 size_t aad_size, const void *nonce, size_t nonce_size)
{
	return check_and_run(key, (struct call){
		GEMCRYPT_AEAD, true,
		{ dst, dst_size }, { src, src_size }, { aad, aad_size }, { nonce, nonce_size },
	});
}

/* Take a nonce's worth of bytes, or all that there are, off the front of @b. */
static struct bytes take_nonce(const struct gemcrypt_key *key, struct bytes *b)
{
	struct bytes nonce = { b->at, min(b->size, key->alg->iv_size) };

	if (nonce.size)
		*b = (struct bytes){ b->at + nonce.size, b->size - nonce.size };
	return nonce;
}

ssize_t gemcrypt_seal(const struct gemcrypt_key *key, void *dst, size_t dst_size,
		      const void *src, size_t src_size, const void *aad, size_t aad_size)
{
	struct call c = {
		GEMCRYPT_AEAD, false, { dst, dst_size }, { src, src_size }, { aad, aad_size },
	};
	u8 nonce[AEAD_MAX_NONCE_SIZE];
	struct bytes place;
	int err;

	if (!key || missing(c.dst))
		return -EINVAL;
	place = take_nonce(key, &c.dst);
	c.iv = (struct bytes){ nonce, key->alg->iv_size };
	err = check(key, &c);
	if (err)
		return err;
	if (overlap(place, c.src) || overlap(place, c.aad))
		return -EINVAL;

	if (getentropy(nonce, c.iv.size))
		return -errno;
	memcpy(dst, nonce, c.iv.size);
	return c.iv.size + run(key, &c);
}

ssize_t gemcrypt_open(const struct gemcrypt_key *key, void *dst, size_t dst_size,
		      const void *src, size_t src_size, const void *aad, size_t aad_size)
{
	struct call c = {
		GEMCRYPT_AEAD, true, { dst, dst_size }, { src, src_size }, { aad, aad_size },
	};

	if (!key || missing(c.src))
		return -EINVAL;
	/* Input that ends within the nonce leaves no tag, and is refused for that. */
	c.iv = (struct bytes){ take_nonce(key, &c.src).at ?: (const u8 *)"", key->alg->iv_size };
	return check_and_run(key, c);
}
