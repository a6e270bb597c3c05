// SPDX-License-Identifier: GPL-2.0-only
/* The family of AEADs, and the framing that they all share. */

#include "aead.h"

#define KC_TAG_SIZE (XAES_TAG_SIZE + XAES_COMMITMENT_SIZE)

const struct gemcrypt_aead_alg gemcrypt_aead_algs[GEMCRYPT_NR_AEADS] = {
	{ "xaes", GEMCRYPT_XAES, 24, XAES_TAG_SIZE },
	{ "xaes20", GEMCRYPT_XAES, 20, XAES_TAG_SIZE },
	{ "xaes21", GEMCRYPT_XAES, 21, XAES_TAG_SIZE },
	{ "xaes22", GEMCRYPT_XAES, 22, XAES_TAG_SIZE },
	{ "xaes23", GEMCRYPT_XAES, 23, XAES_TAG_SIZE },
	{ "kc-xaes", GEMCRYPT_KC_XAES, 24, KC_TAG_SIZE },
	/* The same again, for cryptsetup, which cannot parse the hyphen. */
	{ "kcxaes", GEMCRYPT_KC_XAES, 24, KC_TAG_SIZE },
	{ "kcxaes20", GEMCRYPT_KC_XAES, 20, KC_TAG_SIZE },
	{ "kcxaes21", GEMCRYPT_KC_XAES, 21, KC_TAG_SIZE },
	{ "kcxaes22", GEMCRYPT_KC_XAES, 22, KC_TAG_SIZE },
	{ "kcxaes23", GEMCRYPT_KC_XAES, 23, KC_TAG_SIZE },
	{ "ctxplus", GEMCRYPT_CTXPLUS, 24, CTX_TAG_SIZE },
	{ "nc4", GEMCRYPT_NC4, 24, AES_BLOCK_SIZE },
};

int gemcrypt_aead_crypt(const struct gemcrypt_aead *aead,
			const struct gemcrypt_aead_request *req)
{
	const struct gemcrypt_aead_alg *alg = aead->alg;
	/* The bytes that follow GCM's part in the plaintext and in the ciphertext */
	unsigned int tail = alg->kind == GEMCRYPT_NC4 ? NC4_TAIL_SIZE : 0;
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
	m.decrypt = req->decrypt;
	m.dst_written = false;
	for (i = 0; i < 3; i++) {
		m.u[i] = get_unaligned_be32(req->nonce + 4 * i);
		m.v[i] = get_unaligned_be32(req->nonce + alg->nonce_size - 12 + 4 * i);
	}
	c = gemcrypt_cursor(req->src, (size_t)m.aad_len + m.len);
	if (extra)
		gemcrypt_read(&c, m.decrypt ? m.tag : m.tail, extra);

	if (alg->kind == GEMCRYPT_CTXPLUS)
		err = gemcrypt_ctxplus(aead, &m);
	else if (alg->kind == GEMCRYPT_NC4)
		err = gemcrypt_nc4(aead, &m);
	else
		err = gemcrypt_xaes(aead, &m);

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
