// SPDX-License-Identifier: GPL-2.0-only
/*
 * A commitment needs about twice the bits of a tag.  The concealer gets them for
 * 16 bytes of overhead, by making the last 15 bytes of the message, P, do part of
 * the work.  With W as a secret 32-byte commitment to the rest:
 *
 *	DM(X) = AES-256(W, X) ^ X
 *	X = P || 0f;  t = DM(X)[0:15];  Y = DM(t || ff) ^ X
 *
 * Y || t follows GCM's ciphertext.
 */

#include "conceal.h"
#include "derive.h"

#define X_PADDING	0x0f
#define T_PADDING	0xff

/* As part of a whole word, which the next load of it can be forwarded from. */
static void set_last_byte(u8 block[AES_BLOCK_SIZE], u8 value)
{
	put_unaligned_be64((get_unaligned_be64(block + 8) & ~0xffULL) | value, block + 8);
}

int gemcrypt_conceal(struct gemcrypt_section *s, struct gemcrypt_message *m, const u8 *w)
{
	u8 *y = m->tag, *t = m->tag + AES_BLOCK_SIZE;
	struct {
		struct gemcrypt_aes_key key;
		u8 x[AES_BLOCK_SIZE], dm[AES_BLOCK_SIZE];
	} v __uninitialized;
	int err = 0;

	gemcrypt_call(s, aes256_setkey, &v.key, w);
	if (m->decrypt) {
		set_last_byte(t, T_PADDING);
		crypto_xor_cpy(v.x, y, t, AES_BLOCK_SIZE);
		gemcrypt_call(s, aes, &v.key, v.x, t, v.x);
		gemcrypt_call(s, aes, &v.key, v.dm, v.x, v.x);
		memcpy(m->tail, v.x, CONCEALED_SIZE);

		/*
		 * One comparison covers t and X's last byte, to tell neither apart.
		 * Without that byte, the commitment would fall to about 2^68.
		 */
		set_last_byte(t, X_PADDING);
		set_last_byte(v.dm, v.x[CONCEALED_SIZE]);
		err = gemcrypt_put_or_check(m, t, v.dm, AES_BLOCK_SIZE);
	} else {
		memcpy(v.x, m->tail, AES_BLOCK_SIZE);
		set_last_byte(v.x, X_PADDING);
		gemcrypt_call(s, aes, &v.key, t, v.x, v.x);
		set_last_byte(t, T_PADDING);
		crypto_xor(v.x, t, AES_BLOCK_SIZE);
		gemcrypt_call(s, aes, &v.key, y, t, v.x);
	}
	gemcrypt_wipe(&v, sizeof(v));
	return err;
}
