// SPDX-License-Identifier: GPL-2.0-only
/* AES-256-GCM (NIST SP 800-38D) under a key that serves one message. */

#include "gcm.h"
#include "prefetch.h"

void gemcrypt_gcm(struct gemcrypt_section *s, const u8 *ku, struct gemcrypt_message *m,
		  unsigned int aad_len, u8 t[GCM_TAG_SIZE])
{
	u8 space[sizeof(struct gemcrypt_gcm_key) + GEMCRYPT_KEY_ALIGN - 1] __uninitialized;
	/* Some kernels cannot align a variable on the stack this far. */
	struct gemcrypt_gcm_key *key = (void *)PTR_ALIGN(&space[0], GEMCRYPT_KEY_ALIGN);
	u8 bounce[GEMCRYPT_STRIDE] __uninitialized;
	struct gemcrypt_pass pass __uninitialized;
	struct gemcrypt_walk w __uninitialized;

	memset(pass.hash, 0, AES_BLOCK_SIZE);
	gemcrypt_v_block(pass.iv, m, GCM_J0_COUNTER, NULL);
	gemcrypt_call(s, gcm_init, key, ku, max(aad_len, m->len));

	gemcrypt_walk_start(&w, s, NULL, &m->aad, aad_len, bounce);
	while (gemcrypt_walk_next(&w))
		gemcrypt_call(s, gcm_aad, key, &pass, NULL, w.src, w.len, w.offset);

	m->dst_written = true;
	pass.ahead = gemcrypt_ahead(min_t(unsigned int, m->len, GEMCRYPT_WINDOW));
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
