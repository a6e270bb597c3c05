// SPDX-License-Identifier: GPL-2.0-only
/*
 * CAU-C1+ and NC1: GCM with a commitment to its key, from AES alone.  No source
 * defines CAU-C1+, so this is the project's own reconstruction, from Hirose's
 * double-length compression function DD.  For a nonce N of b bytes:
 *
 *	DM(K, X) = AES-256(K, X) ^ X
 *	DD(K, X) = DM(K, X) || DM(K, X ^ (80 || zeros(15)))
 *
 *	KU   = DD(K, label || N[0:12])
 *	C, T = AES-256-GCM(KU, N[b-12:b], AAD, M)
 *	W    = DD(KU, T)
 *
 * XAES's derivation would not do for KU: with no feed-forward, two keys can be
 * steered to one KU.  KU and T are secret, and so is NC1's W, even when decryption
 * fails.  Two values of T would give away GHASH's key.
 */

#include "conceal.h"
#include "derive.h"
#include "gcm.h"

#define W_SIZE		32

/* A label's top bit is clear, since that is where DD's two inputs differ. */
#define DD_BIT		BIT_ULL(63)
#define CAU_LABEL	('C' << 24 | 'A' << 16 | 'U' << 8 | '+')
#define NC1_LABEL(b)	('N' << 24 | 'C' << 16 | '1' << 8 | (AEAD_MAX_NONCE_SIZE - (b)))

/* Replace the X in the first half of @x with DD(@key, X). */
static __always_inline void dd(struct gemcrypt_section *s, const struct gemcrypt_aes_key *key,
			       u8 x[2 * AES_BLOCK_SIZE])
{
	put_unaligned_le64(get_unaligned_le64(x) ^ swab64(DD_BIT), x + AES_BLOCK_SIZE);
	memcpy(x + AES_BLOCK_SIZE + 8, x + 8, 8);
	gemcrypt_call(s, aes_pair, key, x, x, x);
}

/*
 * @w holds T on entry.  GCM has wiped its round keys, but expanding KU again does
 * not wait for T.  Not inline, so that these and GCM's are never on the stack at once.
 */
static noinline void commit(struct gemcrypt_section *s, const u8 *ku, u8 w[W_SIZE])
{
	struct gemcrypt_aes_key key __uninitialized;

	gemcrypt_call(s, aes256_setkey, &key, ku);
	dd(s, &key, w);
	gemcrypt_wipe(&key, sizeof(key));
}

/* cauc1plus: C || W.  nc1: C, and then the message's last 15 bytes concealed under W. */
static int cau_crypt(const struct gemcrypt_aead *aead, struct gemcrypt_message *m)
{
	bool nc1 = aead->alg->scheme == &gemcrypt_nc1;
	u8 ku[AEAD_KEY_SIZE], w[W_SIZE];
	struct gemcrypt_section s;
	int err;

	gemcrypt_section_begin(&s, aead->impl);
	gemcrypt_u_block(ku, nc1 ? NC1_LABEL(aead->alg->nonce_size) : CAU_LABEL, m, NULL);
	dd(&s, &aead->k, ku);
	gemcrypt_gcm(&s, ku, m, m->aad_len, w);
	commit(&s, ku, w);
	err = nc1 ? gemcrypt_conceal(&s, m, w) : gemcrypt_put_or_check(m, m->tag, w, W_SIZE);
	gemcrypt_section_end(&s);
	memzero_explicit(ku, sizeof(ku));
	memzero_explicit(w, sizeof(w));
	return err;
}

const struct gemcrypt_scheme gemcrypt_cauc1plus = {
	.crypt		= cau_crypt,
};

const struct gemcrypt_scheme gemcrypt_nc1 = {
	.crypt		= cau_crypt,
	.tail_size	= CONCEALED_SIZE,
};
