/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * HCTR2 for whole blocks and a 32-byte tweak, from a kernel's assembly and with
 * none of its glue.  The includer supplies peer_aes(), peer_xctr() and
 * peer_polyval(), under bench_key.
 */

static struct {
	u8 powers[8][16];	/* h^8 to h */
	u8 l[16];
	u8 start[16];		/* the hash of the block that has the tweak's length */
} hctr2_key __aligned(64);

static void hctr2_setkey(void)
{
	u8 block[16] = {};
	int i;

	peer_aes(hctr2_key.powers[7], block, false);
	for (i = 6; i >= 0; i--)
		peer_polyval(hctr2_key.powers, hctr2_key.powers[i], hctr2_key.powers[i + 1], 1);
	block[0] = 1;
	peer_aes(hctr2_key.l, block, false);
	put_unaligned_le32(2 * 256 + 2, block);
	peer_polyval(hctr2_key.powers, hctr2_key.start, block, 1);
}

static int hctr2(const struct subject *s, u8 *dst, const u8 *src, unsigned int len,
		 bool decrypt)
{
	u8 first[16], second[16], enciphered[16];

	memcpy(first, hctr2_key.start, 16);
	peer_polyval(hctr2_key.powers, first, bench_iv, 2);
	memcpy(second, first, 16);

	peer_polyval(hctr2_key.powers, first, src + 16, len / 16 - 1);
	crypto_xor(first, src, 16);
	peer_aes(enciphered, first, decrypt);
	crypto_xor(first, enciphered, 16);
	crypto_xor(first, hctr2_key.l, 16);
	peer_xctr(dst + 16, src + 16, len - 16, first);
	peer_polyval(hctr2_key.powers, second, dst + 16, len / 16 - 1);
	crypto_xor_cpy(dst, enciphered, second, 16);
	return 0;
}
