/* SPDX-License-Identifier: GPL-2.0-only */
/* The entry points of the kernel's arm64 assembly that peer_arm64.c calls. */

typedef void block_t(const void *keys, u8 *dst, const u8 *src, int rounds);
typedef void xts_t(u8 *dst, const u8 *src, const void *keys, int rounds, int len,
		   const void *tweak_keys, u8 *iv, int first);

block_t __aes_ce_encrypt, __aes_ce_decrypt;
xts_t ce_aes_xts_encrypt, ce_aes_xts_decrypt;
void __aes_ce_invert(u8 *dst, const u8 *src);
void ce_aes_xctr_encrypt(u8 *dst, const u8 *src, const void *keys, int rounds, int len,
			 const u8 *iv, int offset);
void pmull_polyval_update(const void *powers, const u8 *data, size_t blocks, u8 *hash);
void polyval_blocks_pmull(u8 *hash, const void *powers, const u8 *data, size_t blocks);
void pmull_ghash_update_p64(int blocks, u64 *hash, const u8 *data, const void *powers,
			    const u8 *head);
void pmull_gcm_encrypt(int len, u8 *dst, const u8 *src, const void *powers, u64 *hash,
		       u8 *counter, const void *keys, int rounds, u8 *lengths_then_tag);
int pmull_gcm_decrypt(int len, u8 *dst, const u8 *src, const void *powers, u64 *hash,
		      u8 *counter, const void *keys, int rounds, const u8 *lengths,
		      const u8 *tag, u64 tag_len);
