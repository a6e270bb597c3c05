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

#include "aead.h"
#include "derive.h"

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
		u8 label[LABEL_SIZE], k[XAES_KEY_SIZE], u[12], v[12];
		u8 rest[SHORT_AAD + XAES_TAG_SIZE];
	} in __uninitialized;
	size_t head = sizeof(in) - sizeof(in.rest);
	int err, i;

	memcpy(in.label, label, LABEL_SIZE);
	memcpy(in.k, aead->k.rk, XAES_KEY_SIZE);
	for (i = 0; i < 3; i++) {
		put_unaligned_be32(m->u[i], in.u + 4 * i);
		put_unaligned_be32(m->v[i], in.v + 4 * i);
	}

	desc->tfm = aead->sha512;
	if (m->aad_len <= SHORT_AAD) {
		gemcrypt_read(&m->aad, in.rest, m->aad_len);
		memcpy(in.rest + m->aad_len, w, XAES_TAG_SIZE);
		err = crypto_shash_digest(desc, (u8 *)&in, head + m->aad_len + XAES_TAG_SIZE, w);
	} else {
		err = crypto_shash_init(desc) ?:
		      crypto_shash_update(desc, (u8 *)&in, head) ?:
		      hash_aad(desc, m) ?:
		      crypto_shash_finup(desc, w, XAES_TAG_SIZE, w);
	}
	shash_desc_zero(desc);
	gemcrypt_wipe(&in, sizeof(in));
	return err;
}

static int ctx(const struct gemcrypt_aead *aead, struct gemcrypt_message *m,
	       const char label[LABEL_SIZE], u8 w[SHA512_DIGEST_SIZE])
{
	struct gemcrypt_section s __uninitialized;

	gemcrypt_section_begin(&s, aead->impl);
	gemcrypt_xaes_derive(&s, aead, m, w);
	gemcrypt_xaes_gcm(&s, w, m, 0, w);
	gemcrypt_section_end(&s);
	return hash_context(aead, m, label, w);
}

/* C || W */
int gemcrypt_ctxplus(const struct gemcrypt_aead *aead, struct gemcrypt_message *m)
{
	u8 w[SHA512_DIGEST_SIZE] __uninitialized;
	int err;

	err = ctx(aead, m, "ctxplus", w) ?:
	      gemcrypt_put_or_check(m, m->tag, w, CTX_TAG_SIZE);
	gemcrypt_wipe(w, sizeof(w));
	return err;
}

/* As part of a whole word, which the next load of it can be forwarded from. */
static void set_last_byte(u8 block[AES_BLOCK_SIZE], u8 value)
{
	put_unaligned_be64((get_unaligned_be64(block + 8) & ~0xffULL) | value, block + 8);
}

/*
 * The last 15 bytes of the message, P, travel in the tag:
 *
 *	DM(X) = AES-256(W, X) ^ X
 *	X = P || 0f;  t = DM(X)[0:15]
 *	tag = (DM(t || ff) ^ X) || t
 */
static noinline int nc4_tag(struct gemcrypt_message *m, enum gemcrypt_impl impl,
			    const u8 *w)
{
	u8 *masked = m->tag, *t = m->tag + AES_BLOCK_SIZE;
	struct {
		struct gemcrypt_aes_key key;
		u8 x[AES_BLOCK_SIZE], dm[AES_BLOCK_SIZE];
	} v __uninitialized;
	struct gemcrypt_section s __uninitialized;
	int err = 0;

	gemcrypt_section_begin(&s, impl);
	if (m->decrypt) {
		set_last_byte(t, 0xff);
		crypto_xor_cpy(v.x, masked, t, AES_BLOCK_SIZE);
		gemcrypt_call(&s, aes256_setkey, &v.key, w);
		gemcrypt_call(&s, aes, &v.key, v.x, t, v.x);
		gemcrypt_call(&s, aes, &v.key, v.dm, v.x, v.x);
		memcpy(m->tail, v.x, NC4_TAIL_SIZE);

		/* One comparison covers t and X's last byte, to tell neither apart. */
		set_last_byte(t, 0x0f);
		set_last_byte(v.dm, v.x[NC4_TAIL_SIZE]);
		err = gemcrypt_put_or_check(m, t, v.dm, AES_BLOCK_SIZE);
	} else {
		memcpy(v.x, m->tail, AES_BLOCK_SIZE);
		set_last_byte(v.x, 0x0f);
		gemcrypt_call(&s, aes256_setkey, &v.key, w);
		gemcrypt_call(&s, aes, &v.key, t, v.x, v.x);
		set_last_byte(t, 0xff);
		crypto_xor(v.x, t, AES_BLOCK_SIZE);
		gemcrypt_call(&s, aes, &v.key, masked, t, v.x);
	}
	gemcrypt_section_end(&s);
	gemcrypt_wipe(&v, sizeof(v));
	return err;
}

int gemcrypt_nc4(const struct gemcrypt_aead *aead, struct gemcrypt_message *m)
{
	static const char label[LABEL_SIZE] = "nc4";
	u8 w[SHA512_DIGEST_SIZE] __uninitialized;
	int err;

	err = ctx(aead, m, label, w) ?: nc4_tag(m, aead->impl, w);
	gemcrypt_wipe(w, sizeof(w));
	return err;
}
