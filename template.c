// SPDX-License-Identifier: GPL-2.0-only
/* The plumbing that all our templates share. */

#include "glue.h"
#include "modes/aead.h"
#include "modes/gem.h"

static struct gemcrypt_template templates[GEMCRYPT_NR_GEMS + GEMCRYPT_NR_AEADS];
static unsigned int nr_templates;

/**
 * gemcrypt_instance_init() - set up what is common to all instances
 * @inst: zeroed, with a struct gemcrypt_instance as its context
 * @base: the template
 * @tb: the template's arguments, which must name one AES block cipher
 * @type: the template's CRYPTO_ALG_TYPE_*
 *
 * Return: the template, or an ERR_PTR().  In both cases, gemcrypt_instance_drop()
 *	   undoes this.
 */
const struct gemcrypt_template *gemcrypt_instance_init(struct crypto_instance *inst,
						       struct crypto_template *base,
						       struct rtattr **tb, u32 type)
{
	struct gemcrypt_instance *ctx = crypto_instance_ctx(inst);
	const struct crypto_alg *aes;
	u32 mask;
	int err;

	ctx->tmpl = container_of(base, struct gemcrypt_template, base);

	err = crypto_check_attr_type(tb, type, &mask) ?:
	      crypto_grab_cipher(&ctx->aes, inst, crypto_attr_alg_name(tb[1]), 0, mask);
	if (err)
		return ERR_PTR(err);
	aes = crypto_spawn_cipher_alg(&ctx->aes);
	if (tb[2] || strcmp(aes->cra_name, "aes"))
		return ERR_PTR(-EINVAL);

	if (snprintf(inst->alg.cra_name, CRYPTO_MAX_ALG_NAME, "%s(aes)",
		     base->name) >= CRYPTO_MAX_ALG_NAME ||
	    snprintf(inst->alg.cra_driver_name, CRYPTO_MAX_ALG_NAME, "%s-%s(%s)",
		     base->name, gemcrypt_impl_names[ctx->tmpl->impl],
		     aes->cra_driver_name) >= CRYPTO_MAX_ALG_NAME)
		return ERR_PTR(-ENAMETOOLONG);

	inst->alg.cra_priority = aes->cra_priority;
	inst->alg.cra_blocksize = 1;
	return ctx->tmpl;
}

void gemcrypt_instance_drop(struct crypto_instance *inst)
{
	struct gemcrypt_instance *ctx = crypto_instance_ctx(inst);

	crypto_drop_cipher(&ctx->aes);
}

static int __init add_template(const char *name, const void *alg, enum gemcrypt_impl impl,
			       int (*create)(struct crypto_template *, struct rtattr **))
{
	struct gemcrypt_template *tmpl = &templates[nr_templates];
	int err;

	strscpy(tmpl->base.name, name, sizeof(tmpl->base.name));
	tmpl->base.module = THIS_MODULE;
	tmpl->base.create = create;
	tmpl->alg = alg;
	tmpl->impl = impl;

	err = crypto_register_template(&tmpl->base);
	if (!err)
		nr_templates++;
	return err;
}

int __init gemcrypt_register_templates(enum gemcrypt_impl impl, bool have_sha512)
{
	int err = 0, i;

	for (i = 0; i < GEMCRYPT_NR_GEMS && !err; i++) {
		const struct gemcrypt_gem_alg *alg = &gemcrypt_gem_algs[i];

		err = add_template(alg->name, alg, impl, gemcrypt_gem_create);
	}
	for (i = 0; i < GEMCRYPT_NR_AEADS && !err; i++) {
		const struct gemcrypt_aead_alg *alg = &gemcrypt_aead_algs[i];

		if (have_sha512 || !alg->scheme->needs_sha512)
			err = add_template(alg->name, alg, impl, gemcrypt_aead_create);
	}
	if (err)
		gemcrypt_unregister_templates();
	return err;
}

void gemcrypt_unregister_templates(void)
{
	while (nr_templates)
		crypto_unregister_template(&templates[--nr_templates].base);
}
