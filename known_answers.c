// SPDX-License-Identifier: GPL-2.0-only
/* The known answers that run at every load.  testmgr has none for a module. */

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include "glue.h"
#include "modes/aead.h"
#include "modes/gem.h"

#define PTEXT_SIZE	29
#define CTEXT_SIZE	64
#define MAX_SIZE	1536

/*
 * To keep the tables small, the AAD and the plaintext are @ptext over and over,
 * and @ctext is the part of the output that depends on all the rest: the start
 * for GEM, and the end for an AEAD.  Decryption then checks what lies between.
 */
struct known_answer {
	const char *name;
	const char *key;
	const char *iv;
	const char *ptext;
	const char *ctext;
	u16 klen;
	u16 alen;
	u16 len;
};

#include "known_answers.h"

struct workspace {
	union {
		struct gemcrypt_gem gem;
		struct gemcrypt_aead aead;
	};
	u8 input[MAX_SIZE];
	u8 data[MAX_SIZE];
	struct scatterlist sg;
};

static void __init load_input(struct workspace *w, const struct known_answer *v)
{
	unsigned int i;

	for (i = 0; i < MAX_SIZE; i++)
		w->input[i] = v->ptext[i % PTEXT_SIZE];
	memcpy(w->data, w->input, MAX_SIZE);
	sg_init_one(&w->sg, w->data, MAX_SIZE);
}

static bool __init gem_passes(struct workspace *w, const struct gemcrypt_gem_alg *alg,
			      enum gemcrypt_impl impl, struct crypto_cipher *aes,
			      const struct known_answer *v)
{
	load_input(w, v);
	return !gemcrypt_gem_setkey(&w->gem, alg, impl, aes, v->key, v->klen) &&
	       !gemcrypt_gem_crypt(&w->gem, &w->sg, &w->sg, v->len, v->iv, false) &&
	       !memcmp(w->data, v->ctext, CTEXT_SIZE) &&
	       !gemcrypt_gem_crypt(&w->gem, &w->sg, &w->sg, v->len, v->iv, true) &&
	       !memcmp(w->data, w->input, MAX_SIZE);
}

static bool __init aead_passes(struct workspace *w, struct crypto_cipher *aes,
			       const struct known_answer *v)
{
	struct gemcrypt_aead_request seal = { &w->sg, &w->sg, v->iv, v->alen, v->len, false };
	struct gemcrypt_aead_request open = seal;
	u8 *end;

	open.len += w->aead.alg->tag_size;
	open.decrypt = true;
	end = w->data + v->alen + open.len;

	load_input(w, v);
	if (gemcrypt_aead_setkey(&w->aead, aes, v->key, v->klen) ||
	    gemcrypt_aead_crypt(&w->aead, &seal) ||
	    memcmp(end - CTEXT_SIZE, v->ctext, CTEXT_SIZE) ||
	    gemcrypt_aead_crypt(&w->aead, &open) ||
	    memcmp(w->data, w->input, v->alen + v->len) ||
	    gemcrypt_aead_crypt(&w->aead, &seal))
		return false;

	end[-1] ^= 1;
	return gemcrypt_aead_crypt(&w->aead, &open) == -EBADMSG;
}

static bool __init passes(struct workspace *w, const struct known_answer *v,
			  enum gemcrypt_impl impl, struct crypto_cipher *aes,
			  struct crypto_shash *sha512)
{
	int i;

	for (i = 0; i < GEMCRYPT_NR_GEMS; i++) {
		if (!strcmp(v->name, gemcrypt_gem_algs[i].name))
			return gem_passes(w, &gemcrypt_gem_algs[i], impl, aes, v);
	}
	for (i = 0; i < GEMCRYPT_NR_AEADS; i++) {
		const struct gemcrypt_aead_alg *alg = &gemcrypt_aead_algs[i];

		if (strcmp(v->name, alg->name))
			continue;
		w->aead.alg = alg;
		w->aead.impl = impl;
		w->aead.sha512 = sha512;
		return (alg->scheme->needs_sha512 && !sha512) || aead_passes(w, aes, v);
	}
	return false;
}

int __init gemcrypt_known_answers(enum gemcrypt_impl impl, struct crypto_cipher *aes,
				  struct crypto_shash *sha512)
{
	/* A size that is a power of two is aligned well enough for the keys. */
	struct workspace *w = kzalloc(roundup_pow_of_two(sizeof(*w)), GFP_KERNEL);
	int err = 0, i;

	if (!w)
		return -ENOMEM;

	for (i = 0; i < ARRAY_SIZE(known_answers) && !err; i++) {
		const struct known_answer *v = &known_answers[i];

		if (!passes(w, v, impl, aes, sha512)) {
			pr_err("%s failed known answer %d on the %s back end\n", v->name, i,
			       gemcrypt_impl_names[impl]);
			err = -ELIBBAD;
		}
	}
	kfree(w);
	return err;
}
