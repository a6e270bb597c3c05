/* SPDX-License-Identifier: GPL-2.0-only */
/* A GCM key serves one message, so its making matters as much as the loop does. */

/* The ends of the tables */
.set POWERS, GCM_KEY_POWERS + 16 * GCM_POWERS
.set POWER_MIDS, GCM_KEY_MIDS + 16 * GCM_POWERS
.set GCM_AES, GCM_KEY_AES

/* The bytes that gcm_init's powers suffice for.  dm-crypt's AAD has 32. */
#if VL == 64
.set FIRST_POWERS, 64
#else
.set FIRST_POWERS, 32
#endif

/* dst = lo ^ hi of each element of src */
.macro _mid src, dst, mark
	\mark vpshufd	$0x4e, \src, \dst
	\mark VXOR	\src, \dst, \dst
.endm

/* \src has the powers that are \n vectors before the last in the table. */
.macro _store_powers n, src, mark
	\mark VMOV	\src, POWERS-VL-\n*VL(KEY)
	_mid		\src, S, \mark
	\mark VMOV	S, POWER_MIDS-VL-\n*VL(KEY)
.endm

/* From here on, multiply by the highest power in vector \n. */
.macro _set_multiplier n
	_h VBCAST	POWERS-VL-\n*VL(KEY), A
	_h VBCAST	POWER_MIDS-VL-\n*VL(KEY), B
.endm

.macro _more_powers from, to
	_h VMOV		POWERS-VL-\from*VL(KEY), S
	_h VMOV		POWER_MIDS-VL-\from*VL(KEY), MI
	_h vpclmulqdq	$0x00, A, S, LO
	_h vpclmulqdq	$0x11, A, S, HI
	_h vpclmulqdq	$0x00, B, MI, MI
	_cut
	_reduce		LO, MI, HI, T, _h
	_store_powers	\to, HI, _h
	_cut
.endm

/* The rest of the powers, as steps to be woven.  Each stage doubles those at hand. */
.macro _powers_unit
#if VL > 16
	_set_multiplier	0
	_more_powers	0, 1
#endif
	_set_multiplier	1
	_more_powers	1, 3
	_more_powers	0, 2
	_set_multiplier	3
	_more_powers	0, 4
	_more_powers	1, 5
	_more_powers	2, 6
	_more_powers	3, 7
.endm

/* In a square, the middle product is the sum of the other two. */
.macro _square src, dst
	vpclmulqdq	$0x00, \src, \src, X9
	vpclmulqdq	$0x11, \src, \src, \dst
	vpclmulqdq	$0x10, .Lmodulus(%rip), X9, X15
	vpshufd		$0x4e, X9, X9
	vpxor		X15, X9, X9
	vpclmulqdq	$0x10, .Lmodulus(%rip), X9, X15
	vpshufd		$0x4e, X9, X9
	_xor3		X9, X15, \dst
.endm

/* void gemcrypt_gcm_init(key, const u8 raw[32], max_len) */
SYM_FUNC_START(OP(gcm_init))
	_expand_aes256	GCM_AES, 1

	/* H in key form: shift left by one, and reduce if a bit fell off. */
	vpshufb		.Lbswap(%rip), X5, X0
	vpshufd		$0xff, X0, X1
	vpsrad		$31, X1, X1
	vpand		.Lmodulus(%rip), X1, X1
	vpsrlq		$63, X0, X2
	vpslldq		$8, X2, X2
	vpaddq		X0, X0, X0
	_xor3		X2, X1, X0

	_square		X0, X1
#if VL == 16
	_store_powers	0, X0
	_store_powers	1, X1
#else
	vinserti128	$1, X0, %ymm1, %ymm0
#if VL == 64
	/* H^4 and H^3 go before those two. */
	vinserti128	$1, X1, %ymm1, %ymm1
	_mid		%ymm1, %ymm2
	_mul		%ymm0, %ymm1, %ymm2, 0, %ymm3, %ymm4, %ymm5
	_reduce		%ymm3, %ymm4, %ymm5, %ymm6
	vinserti64x4	$1, %ymm0, V5, V0
#endif
	_store_powers	0, V0
#endif
	movl		$0, GCM_KEY_ALL_POWERS(KEY)
	_zero_upper
	RET
SYM_FUNC_END(OP(gcm_init))

/* void gemcrypt_gcm_final(key, pass, u8 tag[16], aad_len, len) */
SYM_FUNC_START(OP(gcm_final))
	vmovdqu		GCM_AES(%rdi), X0
	vpxor		PASS_IV(%rsi), X0, X0
.irp r, 1,2,3,4,5,6,7,8,9,10,11,12,13
	vaesenc		GCM_AES+16*\r(%rdi), X0, X0
.endr
	vaesenclast	GCM_AES+16*14(%rdi), X0, X0

	vmovd		%r8d, X1
	vpinsrd		$2, %ecx, X1, X1
	vpsllq		$3, X1, X1
	vmovdqu		PASS_HASH(%rsi), X2
	vpshufb		.Lbswap(%rip), X2, X2
	vpxor		X2, X1, X1
	_mul		X1, POWERS-16(%rdi), POWER_MIDS-16(%rdi), 0, X2, X3, X4
	_reduce		X2, X3, X4, X5
	vpshufb		.Lbswap(%rip), X4, X4
	vpxor		X4, X0, X0
	vmovdqu		X0, (%rdx)

	vpxor		X0, X0, X0
	_wipe		POWERS-8*VL, POWERS, %rdi
	_wipe		POWER_MIDS-8*VL, GCM_AES+AES_KEY_SIZEOF, %rdi
	_zero_upper
	RET
SYM_FUNC_END(OP(gcm_final))
