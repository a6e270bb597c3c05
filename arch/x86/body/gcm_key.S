/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A GCM key serves one message, so its making matters as much as the loop does.
 *
 * A unit needs eight vectors of powers of H, all in key form.  They are numbered from the
 * table's end: "power vector" n is [H^((n + 1) * LANES), ..., H^(n * LANES + 1)].
 * gcm_init makes the first few, and the first piece that needs more makes the rest.
 */

/* The ends of the tables.  Each entry of the second has mid() in both halves. */
.set POWERS, GCM_KEY_POWERS + 16 * GCM_POWERS
.set POWER_MIDS, GCM_KEY_MIDS + 16 * GCM_POWERS

/* The bytes that gcm_init's powers suffice for.  dm-crypt's AAD has 32. */
#if VL == 64
.set FIRST_POWERS_BYTES, 64
#else
.set FIRST_POWERS_BYTES, 32
#endif

/* Writes mid(\src) to both halves of \dst, in each lane. */
.macro _mid src, dst, mark
	\mark vpshufd	$SWAP, \src, \dst
	\mark VXOR	\src, \dst, \dst
.endm

/* Writes \src to the key as power vector \n, with its mids.  Clobbers TMP1. */
.macro _store_powers n, src, mark
	\mark VMOV	\src, POWERS-(\n+1)*VL(KEY)
	_mid		\src, TMP1, \mark
	\mark VMOV	TMP1, POWER_MIDS-(\n+1)*VL(KEY)
.endm

/* Writes FACTOR0 = k = H^(\vectors * LANES) and FACTOR1 = mid(k), in every lane. */
.macro _set_multiplier vectors
	_hash VBCAST	POWERS-\vectors*VL(KEY), FACTOR0
	_hash VBCAST	POWER_MIDS-\vectors*VL(KEY), FACTOR1
	.set .Lmultiplier_vectors, \vectors
.endm

/*
 * Multiply power vector \from by that, which gives the one so many vectors higher.
 * Reads FACTOR0 and FACTOR1.  Writes the key.  Clobbers ACC_*, TMP0 and TMP1.
 */
.macro _more_powers from
	_hash VMOV	POWERS-(\from+1)*VL(KEY), TMP1		/* a */
	_hash VMOV	POWER_MIDS-(\from+1)*VL(KEY), ACC_MI
	_hash vpclmulqdq $LO_LO, FACTOR0, TMP1, ACC_LO		/* lo = a.lo * k.lo */
	_hash vpclmulqdq $HI_HI, FACTOR0, TMP1, ACC_HI		/* hi = a.hi * k.hi */
	_hash vpclmulqdq $LO_LO, FACTOR1, ACC_MI, ACC_MI	/* mi = mid(a) * mid(k) */
	_hash_step
	_reduce		ACC_LO, ACC_MI, ACC_HI, TMP0, _hash
	_store_powers	\from+.Lmultiplier_vectors, ACC_HI, _hash
	_hash_step
.endm

/*
 * The rest of the powers, as a hash for the weave.  Each stage doubles those at hand.
 * Writes the key.  Clobbers FACTOR0, FACTOR1, ACC_*, TMP0 and TMP1.
 */
.macro _remaining_powers
#if VL > 16
	_set_multiplier	vectors=1
	_more_powers	from=0
#endif
	_set_multiplier	vectors=2
	_more_powers	from=1
	_more_powers	from=0
	_set_multiplier	vectors=4
	_more_powers	from=0
	_more_powers	from=1
	_more_powers	from=2
	_more_powers	from=3
.endm

/*
 * Writes the lane \dst = \src squared.  In a square, lo ^ mi ^ hi is zero, so that is
 * fold(fold(lo)) ^ hi.  Clobbers ACC_LO and TMP0.
 */
.macro _square src, dst
	vpclmulqdq	$LO_LO, \src, \src, ACC_LO_XMM			/* lo */
	vpclmulqdq	$HI_HI, \src, \src, \dst			/* hi */
	vpclmulqdq	$LO_HI, .Lmodulus(%rip), ACC_LO_XMM, TMP0_XMM	/* lo.lo * g */
	vpshufd		$SWAP, ACC_LO_XMM, ACC_LO_XMM
	vpxor		TMP0_XMM, ACC_LO_XMM, ACC_LO_XMM		/* m = fold(lo) */
	vpclmulqdq	$LO_HI, .Lmodulus(%rip), ACC_LO_XMM, TMP0_XMM	/* m.lo * g */
	vpshufd		$SWAP, ACC_LO_XMM, ACC_LO_XMM
	_xor3		ACC_LO_XMM, TMP0_XMM, \dst			/* hi ^ fold(m) */
.endm

/* After _expand_aes256, for the key form */
	_vector	H_POWERS, 0	/* H, and then power vector 0 */
	_lane	OVERFLOW, 1
	_lane	CARRY, 2
/* After that */
	_lane	H_SQUARED, 1
	_lane	H_SQUARED_MID, 2
	_lane	INIT_LO, 3
	_lane	INIT_MI, 4
	_vector	INIT_HI, 5
	_lane	INIT_TMP, 6

/*
 * gemcrypt_gcm_init_aesni_sse, gemcrypt_gcm_init_aesni, gemcrypt_gcm_init_vaes_avx2,
 * gemcrypt_gcm_init_vaes_avx512
 * void (struct gemcrypt_gcm_key *key, const u8 raw[32], unsigned int max_len)
 *
 * Expand the AES key, and make the powers for FIRST_POWERS_BYTES.  max_len is not needed.
 */
SYM_FUNC_START(OP(gcm_init))
	_expand_aes256	at=GCM_KEY_AES, encrypt_zero=1

	/* The key form is H * z: shift left by one, and add the modulus if a bit fell off. */
	vpshufb		.Lbswap(%rip), AES_OF_ZERO, H_POWERS_XMM
	vpshufd		$0xff, H_POWERS_XMM, OVERFLOW
	vpsrad		$31, OVERFLOW, OVERFLOW			/* bit 127, in every bit */
	vpand		.Lmodulus(%rip), OVERFLOW, OVERFLOW
	vpsrlq		$63, H_POWERS_XMM, CARRY
	vpslldq		$8, CARRY, CARRY			/* bit 63, as bit 64 */
	vpaddq		H_POWERS_XMM, H_POWERS_XMM, H_POWERS_XMM	/* each half << 1 */
	_xor3		CARRY, OVERFLOW, H_POWERS_XMM

	_square		H_POWERS_XMM, H_SQUARED
#if VL == 16
	_store_powers	0, H_POWERS
	_store_powers	1, H_SQUARED
#else
	vinserti128	$1, H_POWERS_XMM, H_SQUARED_YMM, H_POWERS_YMM	/* [H^2, H] */
#if VL == 64
	vinserti128	$1, H_SQUARED, H_SQUARED_YMM, H_SQUARED_YMM	/* [H^2, H^2] */
	_mid		H_SQUARED_YMM, H_SQUARED_MID_YMM
	_mul		H_POWERS_YMM, H_SQUARED_YMM, H_SQUARED_MID_YMM, LO, \
			INIT_LO_YMM, INIT_MI_YMM, INIT_HI_YMM
	_reduce		INIT_LO_YMM, INIT_MI_YMM, INIT_HI_YMM, INIT_TMP_YMM	/* [H^4, H^3] */
	vinserti64x4	$1, H_POWERS_YMM, INIT_HI, H_POWERS		/* [H^4, H^3, H^2, H] */
#endif
	_store_powers	0, H_POWERS
#endif
	movl		$0, GCM_KEY_ALL_POWERS(KEY)
	_zero_upper
	RET
SYM_FUNC_END(OP(gcm_init))

#define TAG_OUT		%rdx
#define AAD_LEN		%ecx
	_lane	TAG, 0
	_lane	LENGTHS, 1
	_lane	FINAL_HASH, 2	/* until it is added to LENGTHS */
	_lane	FINAL_LO, 2
	_lane	FINAL_MI, 3
	_lane	FINAL_HI, 4
	_lane	FINAL_TMP, 5

/*
 * gemcrypt_gcm_final_aesni_sse, gemcrypt_gcm_final_aesni, gemcrypt_gcm_final_vaes_avx2,
 * gemcrypt_gcm_final_vaes_avx512
 * void (struct gemcrypt_gcm_key *key, const struct gemcrypt_pass *pass, u8 tag[16],
 *	 unsigned int aad_len, unsigned int len)
 *
 * tag = AES(key, J0) ^ (hash ^ (int(8 * aad_len, 8) || int(8 * len, 8))) * H
 * PASS, LEN and WIPE are as in a bulk function.
 */
SYM_FUNC_START(OP(gcm_final))
	vmovdqu		PASS_IV(PASS), TAG
	vpxor		GCM_KEY_AES(KEY), TAG, TAG
.irp r, 1,2,3,4,5,6,7,8,9,10,11,12,13
	vaesenc		GCM_KEY_AES+16*\r(KEY), TAG, TAG
.endr
	vaesenclast	GCM_KEY_AES+16*14(KEY), TAG, TAG	/* AES(key, J0) */

	vmovd		LEN, LENGTHS
	vpinsrd		$2, AAD_LEN, LENGTHS, LENGTHS
	vpsllq		$3, LENGTHS, LENGTHS		/* lo = 8 * len, hi = 8 * aad_len */
	vmovdqu		PASS_HASH(PASS), FINAL_HASH
	vpshufb		.Lbswap(%rip), FINAL_HASH, FINAL_HASH
	vpxor		FINAL_HASH, LENGTHS, LENGTHS
	_mul		LENGTHS, POWERS-16(KEY), POWER_MIDS-16(KEY), LO, \
			FINAL_LO, FINAL_MI, FINAL_HI
	_reduce		FINAL_LO, FINAL_MI, FINAL_HI, FINAL_TMP	/* (hash ^ lengths) * H */
	vpshufb		.Lbswap(%rip), FINAL_HI, FINAL_HI
	vpxor		FINAL_HI, TAG, TAG
	vmovdqu		TAG, (TAG_OUT)

	/* The eight vectors of each table that this back end fills, and the AES key after them */
	vpxor		WIPE_XMM, WIPE_XMM, WIPE_XMM
	_wipe		POWERS-8*VL, POWERS, KEY
	_wipe		POWER_MIDS-8*VL, GCM_KEY_AES+AES_KEY_SIZEOF, KEY
	_zero_upper
	RET
SYM_FUNC_END(OP(gcm_final))
