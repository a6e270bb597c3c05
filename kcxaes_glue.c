// SPDX-License-Identifier: GPL-2.0-only
/* The AEAD templates: kc-xaes and its family. */

#include <crypto/internal/aead.h>
#include <linux/sizes.h>

#include "glue.h"
#include "modes/aead.h"

/*
 * Of AAD and plaintext together.  AF_ALG cuts a message where its output fills the
 * socket's buffer, which by default is a little further on.
 */
#define KCXAES_MAX_MESSAGE	(192 * SZ_1K)

struct kcxaes_ctx {
	struct gemcrypt_aead aead;
	struct crypto_cipher *aes;
};

static int kcxaes_init(struct crypto_aead *tfm)
{
	struct gemcrypt_instance *inst = gemcrypt_tfm_instance(&tfm->base);
	struct kcxaes_ctx *ctx = gemcrypt_ctx(&tfm->base);

	ctx->aead.alg = inst->tmpl->alg;
	ctx->aead.impl = inst->tmpl->impl;
	ctx->aes = crypto_spawn_cipher(&inst->aes);
	if (IS_ERR(ctx->aes))
		return PTR_ERR(ctx->aes);

	if (ctx->aead.alg->scheme->needs_sha512) {
		ctx->aead.sha512 = crypto_alloc_shash("sha512", 0, 0);
		if (IS_ERR(ctx->aead.sha512)) {
			crypto_free_cipher(ctx->aes);
			return PTR_ERR(ctx->aead.sha512);
		}
	}
	return 0;
}

/* The crypto API wipes the context as it frees it. */
static void kcxaes_exit(struct crypto_aead *tfm)
{
	struct kcxaes_ctx *ctx = gemcrypt_ctx(&tfm->base);

	if (ctx->aead.sha512)
		crypto_free_shash(ctx->aead.sha512);
	crypto_free_cipher(ctx->aes);
}

static int kcxaes_setkey(struct crypto_aead *tfm, const u8 *key, unsigned int len)
{
	struct kcxaes_ctx *ctx = gemcrypt_ctx(&tfm->base);

	return gemcrypt_aead_setkey(&ctx->aead, ctx->aes, key, len);
}

/* A shorter tag would cut off the commitment. */
static int kcxaes_setauthsize(struct crypto_aead *tfm, unsigned int authsize)
{
	return authsize == crypto_aead_maxauthsize(tfm) ? 0 : -EINVAL;
}

static int kcxaes_crypt(struct aead_request *req, bool decrypt)
{
	const struct kcxaes_ctx *ctx = gemcrypt_ctx(req->base.tfm);
	const struct gemcrypt_aead_request r = {
		.dst = req->dst,
		.src = req->src,
		.nonce = req->iv,
		.aad_len = req->assoclen,
		.len = req->cryptlen,
		.decrypt = decrypt,
	};
	unsigned int limit = KCXAES_MAX_MESSAGE + (decrypt ? ctx->aead.alg->tag_size : 0);

	if ((u64)r.aad_len + r.len > limit && !gemcrypt_allow_long_message())
		return -EINVAL;
	return gemcrypt_aead_crypt(&ctx->aead, &r);
}

static int kcxaes_encrypt(struct aead_request *req)
{
	return kcxaes_crypt(req, false);
}

static int kcxaes_decrypt(struct aead_request *req)
{
	return kcxaes_crypt(req, true);
}

static void kcxaes_free(struct aead_instance *inst)
{
	gemcrypt_instance_drop(aead_crypto_instance(inst));
	kfree(inst);
}

int gemcrypt_aead_create(struct crypto_template *base, struct rtattr **tb)
{
	const struct gemcrypt_template *tmpl;
	const struct gemcrypt_aead_alg *alg;
	struct aead_instance *inst;
	int err;

	inst = kzalloc(sizeof(*inst) + sizeof(struct gemcrypt_instance), GFP_KERNEL);
	if (!inst)
		return -ENOMEM;

	tmpl = gemcrypt_instance_init(aead_crypto_instance(inst), base, tb, CRYPTO_ALG_TYPE_AEAD);
	if (IS_ERR(tmpl)) {
		kcxaes_free(inst);
		return PTR_ERR(tmpl);
	}
	alg = tmpl->alg;

	inst->alg.base.cra_ctxsize = GEMCRYPT_CTX_SIZE(struct kcxaes_ctx);
	inst->alg.ivsize = alg->nonce_size;
	inst->alg.maxauthsize = alg->tag_size;
	inst->alg.init = kcxaes_init;
	inst->alg.exit = kcxaes_exit;
	inst->alg.setkey = kcxaes_setkey;
	inst->alg.setauthsize = kcxaes_setauthsize;
	inst->alg.encrypt = kcxaes_encrypt;
	inst->alg.decrypt = kcxaes_decrypt;
	inst->free = kcxaes_free;

	err = aead_register_instance(base, inst);
	if (err)
		kcxaes_free(inst);
	return err;
}

#define AEAD(name, ...) GEMCRYPT_ROW(MODULE_ALIAS_CRYPTO(name);)
#include <gemcrypt/algorithms.h>
