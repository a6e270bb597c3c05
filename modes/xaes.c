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
 */

#include "aead.h"
#include "derive.h"

int gemcrypt_aead_setkey(struct gemcrypt_aead *aead, struct crypto_cipher *aes,
			 const u8 *raw, unsigned int len)
{
	u8 l[AES_BLOCK_SIZE] = {};
	struct gemcrypt_section s;
	u64 hi, lo;
	int err;

	if (len != XAES_KEY_SIZE)
		return -EINVAL;

	/* K1 = 2 * AES(K, 0) */
	err = gemcrypt_derive(aead->impl, aes, raw, len, l, sizeof(l));
	if (err)
		return err;
	hi = get_unaligned_be64(l);
	lo = get_unaligned_be64(l + 8);
	put_unaligned_be64(hi << 1 | lo >> 63, aead->k1);
	put_unaligned_be64(lo << 1 ^ (-(hi >> 63) & 0x87), aead->k1 + 8);
	memzero_explicit(l, sizeof(l));

	gemcrypt_section_begin(&s, aead->impl);
	gemcrypt_call(&s, aes256_setkey, &aead->k, raw);
	gemcrypt_section_end(&s);
	return 0;
}

/*
 * A block for CMAC, as two whole words, which is how a back end will load it.
 * A CMAC's last block is @masked with K1.
 */
static __always_inline void cmac_block(u8 *block, const struct gemcrypt_aead *aead,
				       bool masked, u64 first, u64 second)
{
	put_unaligned_be64(first ^ (masked ? get_unaligned_be64(aead->k1) : 0), block);
	put_unaligned_be64(second ^ (masked ? get_unaligned_be64(aead->k1 + 8) : 0), block + 8);
}

/* @prefix || U */
static __always_inline void u_block(u8 *block, const struct gemcrypt_aead *aead, bool masked,
				    u64 prefix, const struct gemcrypt_message *m)
{
	cmac_block(block, aead, masked, prefix << 32 | m->u[0], (u64)m->u[1] << 32 | m->u[2]);
}

/* V || @suffix */
static __always_inline void v_block(u8 *block, const struct gemcrypt_aead *aead, bool masked,
				    const struct gemcrypt_message *m, u32 suffix)
{
	cmac_block(block, aead, masked, (u64)m->v[0] << 32 | m->v[1], (u64)m->v[2] << 32 | suffix);
}

void gemcrypt_xaes_derive(struct gemcrypt_section *s, const struct gemcrypt_aead *aead,
			  const struct gemcrypt_message *m, u8 ku[XAES_KEY_SIZE])
{
	u_block(ku, aead, true, 0x00015800, m);
	u_block(ku + 16, aead, true, 0x00025800, m);
	gemcrypt_call(s, aes_pair, &aead->k, ku, ku, gemcrypt_zeros);
}

static void commit(struct gemcrypt_section *s, const struct gemcrypt_aead *aead,
		   const struct gemcrypt_message *m, u8 kc[XAES_COMMITMENT_SIZE])
{
	u32 suffix = (XAES_MAX_NONCE_SIZE - aead->alg->nonce_size) << 24 | 0x010000;
	u8 first[XAES_COMMITMENT_SIZE] __uninitialized;

	u_block(first, aead, false, 0x58434d54 /* "XCMT" */, m);
	memcpy(first + 16, first, 16);
	v_block(kc, aead, true, m, suffix | 1);
	v_block(kc + 16, aead, true, m, suffix | 2);

	gemcrypt_call(s, aes_pair, &aead->k, kc, first, kc);
	gemcrypt_call(s, aes_pair, &aead->k, kc, kc, gemcrypt_zeros);
}

/*
 * Run GCM over the first @aad_len bytes of the AAD and over the message, and
 * return its tag in @t, which may be @ku.  The caller decides what becomes of it.
 */
void gemcrypt_xaes_gcm(struct gemcrypt_section *s, const u8 *ku, struct gemcrypt_message *m,
		       unsigned int aad_len, u8 t[XAES_TAG_SIZE])
{
	u8 space[sizeof(struct gemcrypt_gcm_key) + GEMCRYPT_KEY_ALIGN - 1] __uninitialized;
	/* Some kernels cannot align a variable on the stack this far. */
	struct gemcrypt_gcm_key *key = (void *)PTR_ALIGN(&space[0], GEMCRYPT_KEY_ALIGN);
	u8 bounce[GEMCRYPT_STRIDE] __uninitialized;
	struct gemcrypt_pass pass __uninitialized;
	struct gemcrypt_walk w __uninitialized;

	memset(pass.hash, 0, AES_BLOCK_SIZE);
	v_block(pass.iv, NULL, false, m, 1);
	gemcrypt_call(s, gcm_init, key, ku, max(aad_len, m->len));

	gemcrypt_walk_start(&w, s, NULL, &m->aad, aad_len, bounce);
	while (gemcrypt_walk_next(&w))
		gemcrypt_call(s, gcm_aad, key, &pass, NULL, w.src, w.len, w.offset);

	m->dst_written = true;
	gemcrypt_walk_start(&w, s, &m->to, &m->from, m->len, bounce);
	while (gemcrypt_walk_next(&w)) {
		if (m->decrypt)
			gemcrypt_call(s, gcm_decrypt, key, &pass, w.dst, w.src, w.len, w.offset);
		else
			gemcrypt_call(s, gcm_encrypt, key, &pass, w.dst, w.src, w.len, w.offset);
	}

	gemcrypt_call(s, gcm_final, key, &pass, t, aad_len, m->len);
	memzero_explicit(pass.hash, AES_BLOCK_SIZE);
}

/* C || T, or C || T || KC.  A wrong KC stops decryption before it begins. */
int gemcrypt_xaes(const struct gemcrypt_aead *aead, struct gemcrypt_message *m)
{
	u8 ku[XAES_KEY_SIZE] __uninitialized, value[XAES_COMMITMENT_SIZE] __uninitialized;
	struct gemcrypt_section s __uninitialized;
	int err = 0;

	gemcrypt_section_begin(&s, aead->impl);
	gemcrypt_xaes_derive(&s, aead, m, ku);
	if (aead->alg->kind == GEMCRYPT_KC_XAES) {
		commit(&s, aead, m, value);
		err = gemcrypt_put_or_check(m, m->tag + XAES_TAG_SIZE, value,
					    XAES_COMMITMENT_SIZE);
	}
	if (!err) {
		gemcrypt_xaes_gcm(&s, ku, m, m->aad_len, value);
		err = gemcrypt_put_or_check(m, m->tag, value, XAES_TAG_SIZE);
	}
	gemcrypt_section_end(&s);
	memzero_explicit(ku, sizeof(ku));
	memzero_explicit(value, sizeof(value));
	return err;
}
