/* SPDX-License-Identifier: GPL-2.0-only */
/* The AEADs: XAES-256-GCM and the committing schemes built on it. */
#ifndef _GEMCRYPT_AEAD_H
#define _GEMCRYPT_AEAD_H

#include "walk.h"

#define XAES_KEY_SIZE		32
#define XAES_MAX_NONCE_SIZE	24
#define XAES_TAG_SIZE		16
#define XAES_COMMITMENT_SIZE	32
#define CTX_TAG_SIZE		32
#define NC4_TAIL_SIZE		15
#define AEAD_MAX_TAG_SIZE	(XAES_TAG_SIZE + XAES_COMMITMENT_SIZE)

enum gemcrypt_aead_kind {
	GEMCRYPT_XAES,
	GEMCRYPT_KC_XAES,
	GEMCRYPT_CTXPLUS,
	GEMCRYPT_NC4,
};

struct gemcrypt_aead_alg {
	const char *name;
	enum gemcrypt_aead_kind kind;
	u8 nonce_size;
	u8 tag_size;
};

#define GEMCRYPT_NR_AEADS 13
extern const struct gemcrypt_aead_alg gemcrypt_aead_algs[GEMCRYPT_NR_AEADS];

static inline bool gemcrypt_needs_sha512(const struct gemcrypt_aead_alg *alg)
{
	return alg->kind == GEMCRYPT_CTXPLUS || alg->kind == GEMCRYPT_NC4;
}

/*
 * The owner sets @alg, @impl and, if gemcrypt_needs_sha512(), @sha512.
 * gemcrypt_aead_setkey() sets the rest.
 */
struct gemcrypt_aead {
	struct gemcrypt_aes_key k;	/* its first 32 bytes are K itself */
	u8 k1[AES_BLOCK_SIZE];		/* CMAC's subkey */
	const struct gemcrypt_aead_alg *alg;
	enum gemcrypt_impl impl;
	struct crypto_shash *sha512;
};

/*
 * As in struct aead_request, both lists start with @aad_len bytes of AAD, and
 * @len is the length of the input after it: with the tag, when decrypting.
 */
struct gemcrypt_aead_request {
	struct scatterlist *dst, *src;
	const u8 *nonce;
	unsigned int aad_len, len;
	bool decrypt;
};

/* Return 0 or -EINVAL.  @aes is as for gemcrypt_derive(). */
int gemcrypt_aead_setkey(struct gemcrypt_aead *aead, struct crypto_cipher *aes,
			 const u8 *raw, unsigned int len);

/*
 * Return 0; -EINVAL, with dst untouched; or -EBADMSG, with the message's place
 * in dst either untouched or zeroed.
 */
int gemcrypt_aead_crypt(const struct gemcrypt_aead *aead,
			const struct gemcrypt_aead_request *req);

/* The rest is shared by the files in modes/. */

/* A message in progress.  The cursors start at the AAD, and after it. */
struct gemcrypt_message {
	struct gemcrypt_cursor aad, from, to;
	unsigned int aad_len;
	unsigned int len;		/* of what goes through GCM */
	bool decrypt;
	bool dst_written;
	u32 u[3], v[3];			/* the nonce's first and last 12 bytes */
	/* What follows GCM's ciphertext, as it was received or is to be sent. */
	u8 tag[AEAD_MAX_TAG_SIZE];
	u8 tail[AES_BLOCK_SIZE];	/* NC4's P, and a spare byte */
};

void gemcrypt_xaes_derive(struct gemcrypt_section *s, const struct gemcrypt_aead *aead,
			  const struct gemcrypt_message *m, u8 ku[XAES_KEY_SIZE]);
void gemcrypt_xaes_gcm(struct gemcrypt_section *s, const u8 *ku, struct gemcrypt_message *m,
		       unsigned int aad_len, u8 t[XAES_TAG_SIZE]);

/* Each fills m->tag when encrypting, and checks it when decrypting. */
int gemcrypt_xaes(const struct gemcrypt_aead *aead, struct gemcrypt_message *m);
int gemcrypt_ctxplus(const struct gemcrypt_aead *aead, struct gemcrypt_message *m);
int gemcrypt_nc4(const struct gemcrypt_aead *aead, struct gemcrypt_message *m);

/* Send @value as the @len bytes at @field, or check that it is what came there. */
static inline int gemcrypt_put_or_check(const struct gemcrypt_message *m, u8 *field,
					const u8 *value, unsigned int len)
{
	if (m->decrypt)
		return crypto_memneq(field, value, len) ? -EBADMSG : 0;
	memcpy(field, value, len);
	return 0;
}

#endif /* _GEMCRYPT_AEAD_H */
