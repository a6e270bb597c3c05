/* SPDX-License-Identifier: GPL-2.0-only */
/* The AEADs, as the glue and the library see them. */
#ifndef _GEMCRYPT_AEAD_H
#define _GEMCRYPT_AEAD_H

#include <gemcrypt/backend.h>
#include <gemcrypt/rows.h>

#define AEAD_KEY_SIZE		AES_KEYSIZE_256
#define AEAD_MAX_NONCE_SIZE	24
#define AEAD_MAX_TAG_SIZE	48

struct gemcrypt_aead;
struct gemcrypt_message;

/**
 * struct gemcrypt_scheme - one way to build an AEAD on GCM
 * @crypt: do all of a message but its framing; see message.h
 * @setkey: optional; derive what else the scheme keeps for each key
 * @tail_size: how many bytes at the message's end skip GCM, and travel with the
 *	       tag.  No message may be shorter.
 * @needs_sha512: whether @crypt uses the kernel's SHA-512
 */
struct gemcrypt_scheme {
	int (*crypt)(const struct gemcrypt_aead *aead, struct gemcrypt_message *m);
	int (*setkey)(struct gemcrypt_aead *aead, struct crypto_cipher *aes, const u8 *raw);
	u8 tail_size;
	bool needs_sha512;
};

/* A row of algorithms.h */
struct gemcrypt_aead_alg {
	const char *name;
	const struct gemcrypt_scheme *scheme;
	u8 nonce_size;
	u8 tag_size;
};

extern const struct gemcrypt_aead_alg gemcrypt_aead_algs[GEMCRYPT_NR_AEADS];

/*
 * The owner sets @alg, @impl and, if the scheme needs it, @sha512.
 * gemcrypt_aead_setkey() sets the rest.
 */
struct gemcrypt_aead {
	struct gemcrypt_aes_key k;	/* its first 32 bytes are K itself */
	u8 k1[AES_BLOCK_SIZE];		/* CMAC's subkey, for the schemes over XAES */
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

#endif /* _GEMCRYPT_AEAD_H */
