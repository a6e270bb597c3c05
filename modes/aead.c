// SPDX-License-Identifier: GPL-2.0-only
/* The framing that all the AEADs share: the key, the nonce's halves, the tail and the tag. */

#include "message.h"
#include "prefetch.h"

int gemcrypt_aead_setkey(struct gemcrypt_aead *aead, struct crypto_cipher *aes,
			 const u8 *raw, unsigned int len)
{
	const struct gemcrypt_scheme *scheme = aead->alg->scheme;
	struct gemcrypt_section s;

	if (len != AEAD_KEY_SIZE)
		return -EINVAL;

	gemcrypt_section_begin(&s, aead->impl);
	gemcrypt_call(&s, aes256_setkey, &aead->k, raw);
	gemcrypt_section_end(&s);
	return scheme->setkey ? scheme->setkey(aead, aes, raw) : 0;
}

/* The source can come from memory while the message's key is derived. */
static void prefetch_source(struct gemcrypt_message *m)
{
	unsigned int span = gemcrypt_span(&m->from);
	const u8 *src = gemcrypt_map(&m->from);

	gemcrypt_prefetch(src, min(span, m->len));
	gemcrypt_unmap(&m->from, src, 0);
}

int gemcrypt_aead_crypt(const struct gemcrypt_aead *aead,
			const struct gemcrypt_aead_request *req)
{
	const struct gemcrypt_aead_alg *alg = aead->alg;
	/* The bytes that follow GCM's part in the plaintext and in the ciphertext */
	unsigned int tail = alg->scheme->tail_size;
	unsigned int tag = tail + alg->tag_size;
	unsigned int extra = req->decrypt ? tag : tail;
	struct gemcrypt_cursor c;
	struct gemcrypt_message m __uninitialized;
	int err, i;

	if (req->len < extra)
		return -EINVAL;

	m.aad = gemcrypt_cursor(req->src, 0);
	m.from = gemcrypt_cursor(req->src, req->aad_len);
	m.to = gemcrypt_cursor(req->dst, req->aad_len);
	m.aad_len = req->aad_len;
	m.len = req->len - extra;
	if (m.len)
		prefetch_source(&m);
	m.decrypt = req->decrypt;
	m.dst_written = false;
	for (i = 0; i < 3; i++) {
		m.u[i] = get_unaligned_be32(req->nonce + 4 * i);
		m.v[i] = get_unaligned_be32(req->nonce + alg->nonce_size - 12 + 4 * i);
	}
	c = gemcrypt_cursor(req->src, (size_t)m.aad_len + m.len);
	if (extra)
		gemcrypt_read(&c, m.decrypt ? m.tag : m.tail, extra);

	err = alg->scheme->crypt(aead, &m);

	c = gemcrypt_cursor(req->dst, req->aad_len);
	if (err && m.dst_written)
		gemcrypt_erase(&c, m.len);
	else if (!err && !m.decrypt)
		gemcrypt_write(&m.to, m.tag, tag);
	else if (!err && tail)
		gemcrypt_write(&m.to, m.tail, tail);

	memzero_explicit(m.tail, sizeof(m.tail));
	return err;
}
