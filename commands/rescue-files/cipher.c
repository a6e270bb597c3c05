// SPDX-License-Identifier: GPL-2.0-only

#include <endian.h>

#include "cipher.h"

#define GEM_KEY_SIZE	32
#define XTS_KEY_SIZE	64
#define IV_SIZE		32	/* XTS takes the first half */

/* The low half of the SipHash-2-4 of the inode's number */
static uint32_t hash_number(const struct inode *inode, const struct secret *master)
{
	uint64_t number = htole64(inode->number), hash;
	EVP_MD_CTX *ctx = EVP_MD_CTX_new();
	size_t size = sizeof(hash);
	EVP_PKEY_CTX *settings;
	uint8_t raw[16];
	EVP_PKEY *key;

	derive(raw, sizeof(raw), master, FOR_INODE_HASH, NULL, 0);
	key = EVP_PKEY_new_raw_private_key(EVP_PKEY_SIPHASH, NULL, raw, sizeof(raw));
	explicit_bzero(raw, sizeof(raw));
	openssl_check(ctx && key && EVP_DigestSignInit(ctx, &settings, NULL, NULL, key) > 0 &&
		      EVP_PKEY_CTX_ctrl_str(settings, "digestsize", "8") > 0 &&
		      EVP_DigestSign(ctx, (uint8_t *)&hash, &size, (uint8_t *)&number,
				     sizeof(number)) > 0);
	EVP_MD_CTX_free(ctx);
	EVP_PKEY_free(key);
	return le64toh(hash);
}

/* Either the key is the inode's own, or it is shared and the IVs tell the inodes apart. */
static void choose_key_and_ivs(struct cipher *cipher, uint8_t *key, size_t size,
			       const struct inode *inode, const struct secret *master)
{
	const struct context *context = &inode->context;
	uint8_t mode_and_uuid[1 + sizeof(inode->dev->fs->super->s_uuid)] = { cipher->mode };

	memcpy(mode_and_uuid + 1, inode->dev->fs->super->s_uuid, sizeof(mode_and_uuid) - 1);
	cipher->mask = UINT64_MAX;
	switch (context->policy.flags & ~POLICY_PADDING) {
	case POLICY_DIRECT_KEY:
		derive(key, size, master, FOR_DIRECT_KEY, mode_and_uuid, 1);
		memcpy(cipher->nonce, context->nonce, NONCE_SIZE);
		break;
	case POLICY_IV_INO_LBLK_64:
		derive(key, size, master, FOR_IV_INO_LBLK_64, mode_and_uuid, sizeof(mode_and_uuid));
		cipher->first = (uint64_t)inode->number << 32;
		break;
	case POLICY_IV_INO_LBLK_32:
		derive(key, size, master, FOR_IV_INO_LBLK_32, mode_and_uuid, sizeof(mode_and_uuid));
		cipher->first = hash_number(inode, master);
		cipher->mask = UINT32_MAX;
		break;
	default:
		derive(key, size, master, FOR_FILE, context->nonce, NONCE_SIZE);
	}
}

void cipher_open(struct cipher *cipher, const struct inode *inode, const struct secret *master)
{
	const struct policy *policy = &inode->context.policy;
	uint8_t key[XTS_KEY_SIZE];

	*cipher = (struct cipher){
		.mode = S_ISREG(inode->raw.i_mode) ? policy->contents : policy->names,
		.unit_size = policy->log2_unit ? 1U << policy->log2_unit :
						 inode->dev->fs->blocksize,
	};
	if (cipher->mode == MODE_XTS) {
		choose_key_and_ivs(cipher, key, XTS_KEY_SIZE, inode, master);
		cipher->xts = EVP_CIPHER_CTX_new();
		openssl_check(cipher->xts &&
			      EVP_DecryptInit_ex(cipher->xts, EVP_aes_256_xts(), NULL, key, NULL));
	} else if (cipher->mode != MODE_HCTR2) {
		choose_key_and_ivs(cipher, key, GEM_KEY_SIZE, inode, master);
		if (gemcrypt_key_new(&cipher->gem, mode_algorithm(cipher->mode), key, GEM_KEY_SIZE))
			die("out of memory");
	}
	explicit_bzero(key, sizeof(key));
}

void cipher_close(struct cipher *cipher)
{
	gemcrypt_key_free(cipher->gem);
	EVP_CIPHER_CTX_free(cipher->xts);
	*cipher = (struct cipher){};
}

static bool decrypt(const struct cipher *cipher, uint8_t *unit, size_t size, uint64_t index)
{
	uint64_t number = htole64((cipher->first + index) & cipher->mask);
	uint8_t iv[IV_SIZE] = {};
	int written;

	memcpy(mempcpy(iv, &number, sizeof(number)), cipher->nonce, NONCE_SIZE);
	if (cipher->gem)
		return gemcrypt_decrypt(cipher->gem, unit, size, unit, size, iv, sizeof(iv)) >= 0;
	return EVP_DecryptInit_ex(cipher->xts, NULL, NULL, NULL, iv) &&
	       EVP_DecryptUpdate(cipher->xts, unit, &written, unit, size);
}

void cipher_decrypt_blocks(const struct cipher *cipher, uint8_t *blocks, size_t size,
			   uint64_t start)
{
	size_t unit = cipher->unit_size;

	for (size_t done = 0; cipher->mode && done < size; done += unit)
		if (!decrypt(cipher, blocks + done, unit, (start + done) / unit))
			die("the cipher refuses a data unit of %zu bytes", unit);
}

bool cipher_decrypt_name(const struct cipher *cipher, void *name, size_t size)
{
	return decrypt(cipher, name, size, 0);
}
