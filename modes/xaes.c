// SPDX-License-Identifier: GPL-2.0-only
/*
 * XAES-256-GCM (https://c2sp.org/XAES-256-GCM) runs AES-256-GCM under a key that
 * is derived from half of the nonce, so nonces are long enough to be random.
 * KC-XAES adds a commitment to the key.  For a nonce N of b bytes:
 *
 *	U = N[0:12];  V = N[b-12:b]
 *	KU   = CMAC(00 01 58 00 || U) || CMAC(00 02 58 00 || U)
 *	C, T = AES-256-GCM(KU, V, AAD, M)
 *	KC   = CMAC("XCMT" || U || V || 24-b || 01 00 01) || the same with 02
 *
 * Each CMAC is of whole blocks, so its last block is masked with the subkey K1.
 */

#include "derive.h"
#include "gcm.h"
#include "xaes.h"

#define COMMITMENT_SIZE		32

/* The four bytes before U, and after V, for half @i of KU or KC, which is 1 or 2 */
#define KU_PREFIX(i)		((i) << 16 | 'X' << 8)
#define KC_PREFIX		('X' << 24 | 'C' << 16 | 'M' << 8 | 'T')
#define KC_SUFFIX(b, i)		((AEAD_MAX_NONCE_SIZE - (b)) << 24 | 1 << 16 | (i))

/* What x^128 leaves in CMAC's field */
#define CMAC_REMAINDER		0x87

/* K1 = 2 * AES(K, 0) */
int gemcrypt_xaes_setkey(struct gemcrypt_aead *aead, struct crypto_cipher *aes, const u8 *raw)
{
	u8 l[AES_BLOCK_SIZE] = {};
	u64 hi, lo;
	int err;

	err = gemcrypt_derive(aead->impl, aes, raw, AEAD_KEY_SIZE, l, sizeof(l));
	hi = get_unaligned_be64(l);
	lo = get_unaligned_be64(l + 8);
	gemcrypt_put_block(aead->k1, hi << 1 | lo >> 63, lo << 1 ^ (-(hi >> 63) & CMAC_REMAINDER),
			   NULL);
	memzero_explicit(l, sizeof(l));
	return err;
}

void gemcrypt_xaes_derive(struct gemcrypt_section *s, const struct gemcrypt_aead *aead,
			  const struct gemcrypt_message *m, u8 ku[AEAD_KEY_SIZE])
{
	gemcrypt_u_block(ku, KU_PREFIX(1), m, aead->k1);
	gemcrypt_u_block(ku + 16, KU_PREFIX(2), m, aead->k1);
	gemcrypt_call(s, aes_pair, &aead->k, ku, ku, gemcrypt_zeros);
}

static void commit(struct gemcrypt_section *s, const struct gemcrypt_aead *aead,
		   const struct gemcrypt_message *m, u8 kc[COMMITMENT_SIZE])
{
	u8 first[COMMITMENT_SIZE];

	gemcrypt_u_block(first, KC_PREFIX, m, NULL);
	memcpy(first + 16, first, 16);
	gemcrypt_v_block(kc, m, KC_SUFFIX(aead->alg->nonce_size, 1), aead->k1);
	gemcrypt_v_block(kc + 16, m, KC_SUFFIX(aead->alg->nonce_size, 2), aead->k1);

	gemcrypt_call(s, aes_pair, &aead->k, kc, first, kc);
	gemcrypt_call(s, aes_pair, &aead->k, kc, kc, gemcrypt_zeros);
}

/* C || T, or C || T || KC.  A wrong KC stops decryption before it begins. */
static int xaes_crypt(const struct gemcrypt_aead *aead, struct gemcrypt_message *m)
{
	u8 ku[AEAD_KEY_SIZE], value[COMMITMENT_SIZE];
	struct gemcrypt_section s;
	int err = 0;

	gemcrypt_section_begin(&s, aead->impl);
	gemcrypt_xaes_derive(&s, aead, m, ku);
	if (aead->alg->scheme == &gemcrypt_kc_xaes) {
		commit(&s, aead, m, value);
		err = gemcrypt_put_or_check(m, m->tag + GCM_TAG_SIZE, value, COMMITMENT_SIZE);
	}
	if (!err) {
		gemcrypt_gcm(&s, ku, m, m->aad_len, value);
		err = gemcrypt_put_or_check(m, m->tag, value, GCM_TAG_SIZE);
	}
	gemcrypt_section_end(&s);
	memzero_explicit(ku, sizeof(ku));
	memzero_explicit(value, sizeof(value));
	return err;
}

const struct gemcrypt_scheme gemcrypt_xaes = {
	.crypt		= xaes_crypt,
	.setkey		= gemcrypt_xaes_setkey,
};

const struct gemcrypt_scheme gemcrypt_kc_xaes = {
	.crypt		= xaes_crypt,
	.setkey		= gemcrypt_xaes_setkey,
};
