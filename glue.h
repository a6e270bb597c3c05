/* SPDX-License-Identifier: GPL-2.0-only */
/* What the files that face the crypto API share. */
#ifndef _GEMCRYPT_GLUE_H
#define _GEMCRYPT_GLUE_H

#include <gemcrypt/backend.h>

/* A template, and what its instances need to know. */
struct gemcrypt_template {
	struct crypto_template base;
	const void *alg;	/* struct gemcrypt_gem_alg or gemcrypt_aead_alg */
	enum gemcrypt_impl impl;
};

/* The context of an instance. */
struct gemcrypt_instance {
	struct crypto_cipher_spawn aes;
	const struct gemcrypt_template *tmpl;
};

/* A tfm's context has to make its own room for alignment. */
#define GEMCRYPT_CTX_SIZE(type) (sizeof(type) + GEMCRYPT_KEY_ALIGN - 1)

static inline void *gemcrypt_ctx(struct crypto_tfm *tfm)
{
	return PTR_ALIGN(crypto_tfm_ctx(tfm), GEMCRYPT_KEY_ALIGN);
}

static inline struct gemcrypt_instance *gemcrypt_tfm_instance(struct crypto_tfm *tfm)
{
	return crypto_instance_ctx(crypto_tfm_alg_instance(tfm));
}

/* module.c */
bool gemcrypt_allow_long_message(void);

/* template.c */
const struct gemcrypt_template *gemcrypt_instance_init(struct crypto_instance *inst,
						       struct crypto_template *base,
						       struct rtattr **tb, u32 type);
void gemcrypt_instance_drop(struct crypto_instance *inst);
int gemcrypt_register_templates(enum gemcrypt_impl impl, bool have_sha512);
void gemcrypt_unregister_templates(void);

/* gem_glue.c and kcxaes_glue.c */
int gemcrypt_gem_create(struct crypto_template *base, struct rtattr **tb);
int gemcrypt_aead_create(struct crypto_template *base, struct rtattr **tb);

/* known_answers.c.  Without @sha512, the algorithms that need it are left out. */
int gemcrypt_known_answers(enum gemcrypt_impl impl, struct crypto_cipher *aes,
			   struct crypto_shash *sha512);

#endif /* _GEMCRYPT_GLUE_H */
