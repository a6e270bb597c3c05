// SPDX-License-Identifier: GPL-2.0-only
/* The skcipher templates: kohinoor and daryainoor. */

#include <crypto/internal/skcipher.h>
#include <linux/sizes.h>

#include "glue.h"
#include "modes/gem.h"

/* kcapi-enc cuts a message into pieces of this size, and libkcapi into 16 pages. */
#define GEM_LONG_MESSAGE	(60 * SZ_1K)

struct gem_ctx {
	struct gemcrypt_gem gem;
	struct crypto_cipher *aes;
};

/* fscrypt makes a tfm for every file. */
static_assert(GEMCRYPT_CTX_SIZE(struct gem_ctx) + sizeof(struct crypto_skcipher) <= 4096);

static int gem_init(struct crypto_skcipher *tfm)
{
	struct gem_ctx *ctx = gemcrypt_ctx(&tfm->base);

	ctx->aes = crypto_spawn_cipher(&gemcrypt_tfm_instance(&tfm->base)->aes);
	return PTR_ERR_OR_ZERO(ctx->aes);
}

/* The crypto API wipes the context as it frees it. */
static void gem_exit(struct crypto_skcipher *tfm)
{
	struct gem_ctx *ctx = gemcrypt_ctx(&tfm->base);

	crypto_free_cipher(ctx->aes);
}

static int gem_setkey(struct crypto_skcipher *tfm, const u8 *key, unsigned int len)
{
	const struct gemcrypt_template *tmpl = gemcrypt_tfm_instance(&tfm->base)->tmpl;
	struct gem_ctx *ctx = gemcrypt_ctx(&tfm->base);

	return gemcrypt_gem_setkey(&ctx->gem, tmpl->alg, tmpl->impl, ctx->aes, key, len);
}

static int gem_crypt(struct skcipher_request *req, bool decrypt)
{
	const struct gem_ctx *ctx = gemcrypt_ctx(req->base.tfm);
	unsigned int len = req->cryptlen;

	/* Each piece would be enciphered as a whole message, under one tweak. */
	if (req->base.flags & GEMCRYPT_REQ_PARTIAL)
		return -EINVAL;
	/* fscrypt may send a whole page, however large. */
	if (len >= GEM_LONG_MESSAGE && len != PAGE_SIZE && !gemcrypt_allow_long_message())
		return -EINVAL;
	return gemcrypt_gem_crypt(&ctx->gem, req->dst, req->src, len, req->iv, decrypt);
}

static int gem_encrypt(struct skcipher_request *req)
{
	return gem_crypt(req, false);
}

static int gem_decrypt(struct skcipher_request *req)
{
	return gem_crypt(req, true);
}

static void gem_free(struct skcipher_instance *inst)
{
	gemcrypt_instance_drop(skcipher_crypto_instance(inst));
	kfree(inst);
}

int gemcrypt_gem_create(struct crypto_template *base, struct rtattr **tb)
{
	struct skcipher_instance *inst;
	int err;

	inst = kzalloc(sizeof(*inst) + sizeof(struct gemcrypt_instance), GFP_KERNEL);
	if (!inst)
		return -ENOMEM;

	inst->alg.base.cra_ctxsize = GEMCRYPT_CTX_SIZE(struct gem_ctx);
	inst->alg.min_keysize = AES_MIN_KEY_SIZE;
	inst->alg.max_keysize = AES_MAX_KEY_SIZE;
	inst->alg.ivsize = GEM_TWEAK_SIZE;
	inst->alg.init = gem_init;
	inst->alg.exit = gem_exit;
	inst->alg.setkey = gem_setkey;
	inst->alg.encrypt = gem_encrypt;
	inst->alg.decrypt = gem_decrypt;
	inst->free = gem_free;

	err = PTR_ERR_OR_ZERO(gemcrypt_instance_init(skcipher_crypto_instance(inst), base, tb,
						     CRYPTO_ALG_TYPE_SKCIPHER)) ?:
	      skcipher_register_instance(base, inst);
	if (err)
		gem_free(inst);
	return err;
}

#define GEM(name, ...) GEMCRYPT_ROW(MODULE_ALIAS_CRYPTO(name);)
#include <gemcrypt/algorithms.h>
