// SPDX-License-Identifier: GPL-2.0-only
/*
 * CTX+ and NC4: transforms that make an AEAD commit to its key, nonce, AAD and
 * message.  Their encodings over XAES are this project's own, and are given in
 * Documentation/formats.rst.  Both start from
 *
 *	C, T = xaes(K, N, no AAD, M)
 *	W    = SHA-512(label || K || N || AAD || T)[0:32]
 *
 * T is secret, and so is NC4's W.
 */

#include "conceal.h"
#include "derive.h"
#include "gcm.h"
#include "xaes.h"

#define W_SIZE		32

/* With these, dm-crypt's 32 bytes of AAD just fit in one block of SHA-512. */
#define LABEL_SIZE	7
#define SHORT_AAD	32

static noinline int hash_aad(struct shash_desc *desc, struct gemcrypt_message *m)
{
	unsigned int left = m->aad_len;
	int err = 0;

	while (left && !err) {
		unsigned int n = gemcrypt_span(&m->aad);
		const u8 *p = gemcrypt_map(&m->aad);

		n = min(n, left);
		n = min_t(unsigned int, n, GEMCRYPT_WINDOW);
		err = crypto_shash_update(desc, p, n);
		gemcrypt_unmap(&m->aad, p, n);
		left -= n;
	}
	return err;
}

/* @w holds T on entry.  The kernel's SHA-512 makes FPU sections of its own. */
static noinline int hash_context(const struct gemcrypt_aead *aead,
				 struct gemcrypt_message *m,
				 const char label[LABEL_SIZE], u8 w[SHA512_DIGEST_SIZE])
{
	SHASH_DESC_ON_STACK(desc, aead->sha512);
	struct {
		u8 label[LABEL_SIZE], k[AEAD_KEY_SIZE], u[12], v[12];
		u8 rest[SHORT_AAD + GCM_TAG_SIZE];
	} in;
	size_t head = sizeof(in) - sizeof(in.rest);
	int err, i;

	memcpy(in.label, label, LABEL_SIZE);
	memcpy(in.k, aead->k.rk, AEAD_KEY_SIZE);
	for (i = 0; i < 3; i++) {
		put_unaligned_be32(m->u[i], in.u + 4 * i);
		put_unaligned_be32(m->v[i], in.v + 4 * i);
	}

	desc->tfm = aead->sha512;
	if (m->aad_len <= SHORT_AAD) {
		gemcrypt_read(&m->aad, in.rest, m->aad_len);
		memcpy(in.rest + m->aad_len, w, GCM_TAG_SIZE);
		err = crypto_shash_digest(desc, (u8 *)&in, head + m->aad_len + GCM_TAG_SIZE, w);
	} else {
		err = crypto_shash_init(desc) ?:
		      crypto_shash_update(desc, (u8 *)&in, head) ?:
		      hash_aad(desc, m) ?:
		      crypto_shash_finup(desc, w, GCM_TAG_SIZE, w);
	}
	shash_desc_zero(desc);
	gemcrypt_wipe(&in, sizeof(in));
	return err;
}

/* C, T = xaes(K, N, no AAD, M).  KU borrows the room at @t. */
static noinline void xaes_pass(const struct gemcrypt_aead *aead, struct gemcrypt_message *m,
			       u8 t[AEAD_KEY_SIZE])
{
	struct gemcrypt_section s;

	gemcrypt_section_begin(&s, aead->impl);
	gemcrypt_xaes_derive(&s, aead, m, t);
	gemcrypt_gcm(&s, t, m, 0, t);
	gemcrypt_section_end(&s);
}

/* C || W */
static int ctxplus_crypt(const struct gemcrypt_aead *aead, struct gemcrypt_message *m)
{
	u8 w[SHA512_DIGEST_SIZE];
	int err;

	xaes_pass(aead, m, w);
	err = hash_context(aead, m, "ctxplus", w) ?: gemcrypt_put_or_check(m, m->tag, w, W_SIZE);
	gemcrypt_wipe(w, sizeof(w));
	return err;
}

/* Not inline, since a section is large on arm64, and GCM's stack is deep enough. */
static noinline int nc4_conceal(const struct gemcrypt_aead *aead, struct gemcrypt_message *m,
				const u8 *w)
{
	struct gemcrypt_section s;
	int err;

	gemcrypt_section_begin(&s, aead->impl);
	err = gemcrypt_conceal(&s, m, w);
	gemcrypt_section_end(&s);
	return err;
}

/* C, and then the message's last 15 bytes concealed under W */
static int nc4_crypt(const struct gemcrypt_aead *aead, struct gemcrypt_message *m)
{
	static const char label[LABEL_SIZE] = "nc4";
	u8 w[SHA512_DIGEST_SIZE];
	int err;

	xaes_pass(aead, m, w);
	err = hash_context(aead, m, label, w) ?: nc4_conceal(aead, m, w);
	gemcrypt_wipe(w, sizeof(w));
	return err;
}

const struct gemcrypt_scheme gemcrypt_ctxplus = {
	.crypt		= ctxplus_crypt,
	.setkey		= gemcrypt_xaes_setkey,
	.needs_sha512	= true,
};

const struct gemcrypt_scheme gemcrypt_nc4 = {
	.crypt		= nc4_crypt,
	.setkey		= gemcrypt_xaes_setkey,
	.tail_size	= CONCEALED_SIZE,
	.needs_sha512	= true,
};
