/* SPDX-License-Identifier: GPL-2.0-only */
/* The entry points of the kernel's x86 assembly that peer_x86.c calls. */

struct kernel_aes_ctx {
	u32 encrypt[60], decrypt[60], key_size;
} __aligned(64);

typedef void block_t(const struct kernel_aes_ctx *key, u8 *dst, const u8 *src);
typedef void xts_t(const struct kernel_aes_ctx *key, const u8 *src, u8 *dst, int len, u8 *tweak);
typedef void xctr_t(const struct kernel_aes_ctx *key, const u8 *src, u8 *dst, int len,
		    const u8 *iv, u64 counter);
typedef void gcm_setkey_t(void *key);
typedef void gcm_aad_t(const void *key, u8 *hash, const u8 *aad, int len);
typedef void gcm_t(const void *key, const u32 *counter, u8 *hash, const u8 *src, u8 *dst,
		   int len);
typedef void gcm_tag_t(const void *key, const u32 *counter, u8 *hash, u64 aad_len, u64 len);
typedef bool gcm_check_t(const void *key, const u32 *counter, const u8 *hash, u64 aad_len,
			 u64 len, const u8 *tag, int tag_len);

void aesni_set_key(struct kernel_aes_ctx *key, const u8 *raw, unsigned int len);
void aes_xts_encrypt_iv(const struct kernel_aes_ctx *key, u8 *iv);

/* Linux 6.12 */
block_t aesni_enc, aesni_dec;
void aes_xctr_enc_256_avx_by8(const u8 *src, const u8 *iv, const void *key, u8 *dst,
			      unsigned int len, unsigned int offset);
void clmul_polyval_update(const void *powers, const u8 *data, size_t blocks, u8 *hash);

/* The newest */
void aes_encrypt_aesni(const u32 *keys, int rounds, u8 *dst, const u8 *src);
void aes_decrypt_aesni(const u32 *keys, int rounds, u8 *dst, const u8 *src);
void polyval_blocks_pclmul_avx(u8 *hash, const void *powers, const u8 *data, size_t blocks);
void sha512_transform_rorx(u64 state[8], const u8 *data, int blocks);
void aegis128_aesni_init(void *state, const void *key, const u8 *iv);
void aegis128_aesni_ad(void *state, const u8 *aad, unsigned int len);
void aegis128_aesni_enc(void *state, const u8 *src, u8 *dst, unsigned int len);
void aegis128_aesni_dec(void *state, const u8 *src, u8 *dst, unsigned int len);
void aegis128_aesni_final(void *state, u8 *tag, unsigned int aad_len, unsigned int len);

/* What the kernel runs where we run a given back end */
struct width {
	xctr_t *xctr;
	xts_t *xts[2];
	gcm_setkey_t *gcm_setkey;
	gcm_aad_t *gcm_aad;
	gcm_t *gcm[2];
	gcm_tag_t *gcm_tag;
	gcm_check_t *gcm_check;
};

#define DECLARE_WIDTH(xts, gcm, rest)						\
	xctr_t aes_xctr_crypt_##xts;						\
	xts_t aes_xts_encrypt_##xts, aes_xts_decrypt_##xts;			\
	gcm_setkey_t aes_gcm_precompute_##gcm;					\
	gcm_t aes_gcm_enc_update_##gcm, aes_gcm_dec_update_##gcm;		\
	gcm_aad_t aes_gcm_aad_update_##rest;					\
	gcm_tag_t aes_gcm_enc_final_##rest;					\
	gcm_check_t aes_gcm_dec_final_##rest

#define WIDTH(xts, gcm, rest) {							\
	NEWEST ? aes_xctr_crypt_##xts : NULL,					\
	{ aes_xts_encrypt_##xts, aes_xts_decrypt_##xts },			\
	aes_gcm_precompute_##gcm, aes_gcm_aad_update_##rest,			\
	{ aes_gcm_enc_update_##gcm, aes_gcm_dec_update_##gcm },			\
	aes_gcm_enc_final_##rest, aes_gcm_dec_final_##rest,			\
}

DECLARE_WIDTH(aesni_avx, aesni_avx, aesni_avx);
DECLARE_WIDTH(vaes_avx2, vaes_avx2, vaes_avx2);
DECLARE_WIDTH(vaes_avx512, vaes_avx512, vaes_avx512);
DECLARE_WIDTH(vaes_avx10_512, vaes_avx10_512, vaes_avx10);

static const struct width widths[] = {
	[GEMCRYPT_AESNI] = WIDTH(aesni_avx, aesni_avx, aesni_avx),
#if NEWEST
	[GEMCRYPT_VAES_AVX2] = WIDTH(vaes_avx2, vaes_avx2, vaes_avx2),
	[GEMCRYPT_VAES_AVX512] = WIDTH(vaes_avx512, vaes_avx512, vaes_avx512),
#else
	[GEMCRYPT_VAES_AVX2] = WIDTH(vaes_avx2, aesni_avx, aesni_avx),
	[GEMCRYPT_VAES_AVX512] = WIDTH(vaes_avx10_512, vaes_avx10_512, vaes_avx10),
#endif
};
