// SPDX-License-Identifier: GPL-2.0-only
/*
 * A kernel's assembly for the Crypto Extensions.  PEER is the kernel's label, and
 * NEWEST is 0 for Linux 6.12.  Its AEGIS is C, and is left out.
 */

#include "bench.h"
#include "peer_arm64.h"

static struct gemcrypt_aes_key aes, inverse, tweak_aes;
static struct gemcrypt_elem gcm_powers[4];	/* H to H^4, in our own key form */

static void peer_aes(u8 *dst, const u8 *src, bool decrypt)
{
	if (decrypt)
		__aes_ce_decrypt(&inverse, dst, src, 14);
	else
		__aes_ce_encrypt(&aes, dst, src, 14);
}

static void peer_xctr(u8 *dst, const u8 *src, unsigned int len, const u8 *iv)
{
	ce_aes_xctr_encrypt(dst, src, &aes, 14, len, iv, 0);
}

static void peer_polyval(const void *powers, u8 *hash, const u8 *data, size_t blocks)
{
#if NEWEST
	polyval_blocks_pmull(hash, powers, data, blocks);
#else
	pmull_polyval_update(powers, data, blocks, hash);
#endif
}

#include "peer_hctr2.h"

static int xts(const struct subject *s, u8 *dst, const u8 *src, unsigned int len, bool decrypt)
{
	u8 tweak[16];

	memcpy(tweak, bench_iv, sizeof(tweak));
	if (decrypt)
		ce_aes_xts_decrypt(dst, src, &inverse, 14, len, &tweak_aes, tweak, 1);
	else
		ce_aes_xts_encrypt(dst, src, &aes, 14, len, &tweak_aes, tweak, 1);
	return 0;
}

static int gcm(const struct subject *s, u8 *dst, const u8 *src, unsigned int len, bool decrypt)
{
	u8 counter[16], lengths[16];
	u64 hash[2] = {};

	memcpy(counter, bench_iv, 12);
	put_unaligned_be32(2, counter + 12);
	put_unaligned_be64(8ULL * bench_aad_size, lengths);
	put_unaligned_be64(8ULL * len, lengths + 8);

	if (bench_aad_size)
		pmull_ghash_update_p64(bench_aad_size / 16, hash, src - bench_aad_size,
				       gcm_powers, NULL);
	if (decrypt)
		return pmull_gcm_decrypt(len, dst, src, gcm_powers, hash, counter, &aes, 14,
					 lengths, src + len, 16);
	pmull_gcm_encrypt(len, dst, src, gcm_powers, hash, counter, &aes, 14, lengths);
	memcpy(dst + len, lengths, 16);
	return 0;
}

void ADD_PEERS(enum gemcrypt_impl impl)
{
	struct gemcrypt_gcm_key ours;
	int i;

	if (impl == GEMCRYPT_GENERIC)
		return;

	/* The kernel expands keys in C, so borrow ours. */
	gemcrypt_gcm_init_ce(&ours, bench_key, 64);
	for (i = 0; i < 4; i++)
		gcm_powers[i] = ours.powers[GCM_POWERS - 1 - i];
	aes = ours.aes;
	gemcrypt_aes256_setkey_ce(&tweak_aes, bench_key + 32);
	for (i = 0; i <= 14; i++) {
		memcpy(inverse.rk[i], aes.rk[14 - i], 16);
		if (i % 14)
			__aes_ce_invert(inverse.rk[i], inverse.rk[i]);
	}
	hctr2_setkey();

	bench_add((struct subject){ "hctr2", PEER, 0, hctr2 });
	bench_add((struct subject){ "xts", PEER, 0, xts });
	bench_add((struct subject){ "gcm", PEER, 16, gcm });
}
