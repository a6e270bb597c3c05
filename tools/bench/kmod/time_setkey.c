// SPDX-License-Identifier: GPL-2.0-only
/*
 * Times setkey through the crypto API, as dm-crypt and fscrypt call it.  Loading this
 * makes the measurement, and the parameter ns then holds it.
 */

#include <crypto/aead.h>
#include <crypto/skcipher.h>
#include <linux/module.h>
#include <linux/timekeeping.h>

#define TURNS		200
#define KEYS_PER_TURN	64

static char *algorithm;
static unsigned int key_size;
static bool is_aead;
static unsigned long ns = ULONG_MAX;

module_param(algorithm, charp, 0);
module_param(key_size, uint, 0);
module_param(is_aead, bool, 0);
module_param(ns, ulong, 0444);

static int __init time_turns(struct crypto_aead *aead, struct crypto_skcipher *skcipher)
{
	int err = 0, turn, i;
	u8 key[64];

	if (key_size > sizeof(key))
		return -EINVAL;
	for (i = 0; i < key_size; i++)
		key[i] = i;

	for (turn = 0; turn < TURNS && !err; turn++) {
		u64 start = ktime_get_ns();

		for (i = 0; i < KEYS_PER_TURN && !err; i++)
			err = aead ? crypto_aead_setkey(aead, key, key_size) :
				     crypto_skcipher_setkey(skcipher, key, key_size);
		ns = min_t(u64, ns, (ktime_get_ns() - start) / KEYS_PER_TURN);
	}
	return err;
}

static int __init time_setkey_init(void)
{
	struct crypto_skcipher *skcipher;
	struct crypto_aead *aead;
	int err;

	if (!algorithm)
		return -EINVAL;
	if (is_aead) {
		aead = crypto_alloc_aead(algorithm, 0, 0);
		if (IS_ERR(aead))
			return PTR_ERR(aead);
		err = time_turns(aead, NULL);
		crypto_free_aead(aead);
	} else {
		skcipher = crypto_alloc_skcipher(algorithm, 0, 0);
		if (IS_ERR(skcipher))
			return PTR_ERR(skcipher);
		err = time_turns(NULL, skcipher);
		crypto_free_skcipher(skcipher);
	}
	return err;
}

static void __exit time_setkey_exit(void)
{
}

module_init(time_setkey_init);
module_exit(time_setkey_exit);

MODULE_DESCRIPTION("Times one algorithm's setkey");
MODULE_LICENSE("GPL");
