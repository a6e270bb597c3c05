/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * AES-256-GCM under a key that serves one message, so that setting up matters as
 * much as the loop.  A unit is eight vectors, and is also a group.
 */

/* The ends of the tables */
.set POWERS, GCM_KEY_POWERS + 16 * GCM_POWERS
.set POWER_MIDS, GCM_KEY_MIDS + 16 * GCM_POWERS
.set GCM_AES, GCM_KEY_AES

/* The counter block two before the unit's first, with its bytes reversed */
#define COUNTER	F_STREAM(%rsp)

.section .rodata
.p2align 6
/* What to add to it for each block of a unit, and then for the next unit */
.Lincrements:
.set .Lblock, 2
.rept 8 * LANES
	.quad		.Lblock, 0
	.set .Lblock, .Lblock + 1
.endr
.Lunit_increment:
.rept LANES
	.quad		8 * LANES, 0
.endr
.text

.macro _ghash_layout
	.set WIDE, 0
	.set BLOCK, 16
	.set GROUP, 8 * LANES
	.set UNIT, 8 * VL
	.set HASH_SCRATCH, 0
.endm

/* Between units, the hash so far is LO, MI and HI, not yet reduced. */
.macro _ghash_load
	vmovdqu		PASS_HASH(PASS), X11
	vpshufb		.Lbswap(%rip), X11, X11
	vmovdqa		X11, X10
	vpxor		X9, X9, X9
	lea		15(%r8), BLOCKS
	shr		$4, BLOCKS
.endm

.macro _ghash_begin
.endm

/* Reduce, and sum the lanes into HI. */
.macro _ghash_fold mark
	_reduce		LO, MI, HI, T, \mark
#if VL == 64
	\mark vextracti64x4 $1, HI, %ymm15
	\mark vpxor	%ymm15, %ymm11, %ymm11
#endif
#if VL > 16
	\mark vextracti128 $1, %ymm11, X15
	\mark vpxor	X15, X11, X11
#endif
.endm

.macro _ghash_pair a, b
	_hash_input	\a, A
	_hash_input	\b, B
	_mul_outer	A, B, S, POWERS+\a*VL, 1, VL, LO, HI, IN_REG
	_mul_middle	A, B, 0, POWER_MIDS+\a*VL, 1, VL, MI, IN_REG
.endm

/* The reduction comes first, as it need not wait for the unit to be stored. */
.macro _ghash_unit
	_ghash_fold	_h
	_cut
	_hash_input	0, A
	_hash_input	1, B
	_h VXOR		HI, A, A
	_mul_outer	A, B, S, POWERS, 1, VL, LO, HI, FRESH
	_mul_middle	A, B, 0, POWER_MIDS, 1, VL, MI, FRESH
	_cut
	.set .Lafter2, .Lstep
	_ghash_pair	2, 3
	_cut
	.set .Lafter4, .Lstep
	_ghash_pair	4, 5
	_cut
	.set .Lafter6, .Lstep
	_ghash_pair	6, 7
.endm

/* Short messages are common, so stop after the last pair that has any data. */
.macro _ghash_last
.irp vectors, 2,4,6
	_hash_until	.Lafter\vectors
	cmp		$(-VL * \vectors), POWER
	jge		9f
.endr
	_hash_until	.Lsteps
9:
.endm

.macro _ghash_end
	_ghash_fold
.endm

.macro _ghash_store
	vpshufb		.Lbswap(%rip), X11, X11
	vmovdqu		X11, PASS_HASH(PASS)
.endm

.macro _aad_setup
.endm

.macro _aad_unit
	_copy_unit	0
.endm

.macro _aad_cleanup
.endm

/* void gemcrypt_gcm_aad(key, pass, unused, src, len, offset) */
SYM_FUNC_START(OP(gcm_aad))
	_bulk		_ghash, _aad, 0, 0, 0
SYM_FUNC_END(OP(gcm_aad))

.macro _ctr_setup
	shr		$4, OFFSET
	vmovdqu		PASS_IV(PASS), X0
	vpshufb		.Lbswap(%rip), X0, X0
	vpinsrd		$0, OFFSET, X0, X0
	_spread		0, V0
	VMOV		V0, COUNTER
.endm

/*
 * The counter blocks, XORed with round key 0.  COUNTER is a multiple of a unit's
 * blocks or of a stride's.  Until the sum would carry, adding to it is one XOR.
 */
.macro _ctr_start
	_s VMOV		COUNTER, V7
	_s VBCAST	GCM_AES(KEY), RK
	_s vpshufb	BSWAP, V7, V0
	_s VXOR		RK, V0, V0
	_s vpaddd	.Lunit_increment(%rip), V7, V1
	_s VMOV		V1, COUNTER
.irp n, 1,2,3,4,5,6,7
.if 2 + (\n + 1) * LANES <= 8 * LANES && 2 + (\n + 1) * LANES <= 16
	_s VXOR		.Lrows+32-15+\n*VL(%rip), V0, V\n
.else
	_s vpaddd	.Lincrements+\n*VL(%rip), V7, V\n
	_s vpshufb	BSWAP, V\n, V\n
	_s VXOR		RK, V\n, V\n
.endif
.endr
	_s VXOR		.Lrows+32-15(%rip), V0, V0
.endm

.macro _ctr_round insn, r
	_s VBCAST	GCM_AES+16*\r(KEY), RK
.irp v, V0,V1,V2,V3,V4,V5,V6,V7
	_s \insn	RK, \v, \v
.endr
.endm

.macro _ctr_unit
	_ctr_start
.irp r, 1,2,3,4,5,6,7,8,9,10,11,12,13
	_ctr_round	vaesenc, \r
.endr
	_ctr_round	vaesenclast, 14

.irp n, 0,1,2,3,4,5,6,7
.if DECRYPT
	_s VMOV		\n*VL(SRC), RK
	_hash_later	RK, \n
	_s VXOR		RK, V\n, V\n
	_s VMOV		V\n, \n*VL(DST)
.else
	_encrypt_vector	V\n, \n
.endif
.endr
.endm

.macro _ctr_cleanup
.endm

/* void gemcrypt_gcm_encrypt(key, pass, dst, src, len, offset) */
SYM_FUNC_START(OP(gcm_encrypt))
	.set DECRYPT, 0
	_bulk		_ghash, _ctr, VL
SYM_FUNC_END(OP(gcm_encrypt))

/* void gemcrypt_gcm_decrypt(key, pass, dst, src, len, offset) */
SYM_FUNC_START(OP(gcm_decrypt))
	.set DECRYPT, 1
	_bulk		_ghash, _ctr, VL
SYM_FUNC_END(OP(gcm_decrypt))

/* dst = lo ^ hi of each element of src */
.macro _mid src, dst
	vpshufd		$0x4e, \src, \dst
	VXOR		\src, \dst, \dst
.endm

/* From here on, multiply by the low lane of register \n. */
.macro _set_multiplier n
	_spread		\n, A
	_mid		A, B
.endm

.macro _times_multiplier src, dst
	_mul		\src, A, B, 0, LO, MI, \dst
	_reduce		LO, MI, \dst, T
.endm

/* Register \n has the powers that are \n vectors before the last in the table. */
.macro _store_powers n
	_mid		V\n, S
	VMOV		V\n, POWERS-VL-\n*VL(%rdi)
	VMOV		S, POWER_MIDS-VL-\n*VL(%rdi)
.endm

.macro _more_powers from, to
	_times_multiplier V\from, V\to
	_store_powers	\to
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

	/* Each step doubles the powers at hand: first within V0, then across vectors. */
#if VL > 16
	_set_multiplier	0
	_times_multiplier A, V1
	vpblendd	$0xf0, %ymm12, %ymm1, %ymm0
#endif
#if VL == 64
	_set_multiplier	0
	_times_multiplier V0, V1
	vinserti64x4	$1, %ymm0, V1, V0
#endif
	_store_powers	0

	cmp		$VL, %edx
	jbe		1f
	_set_multiplier	0
	_more_powers	0, 1

	cmp		$(2 * VL), %edx
	jbe		1f
	_set_multiplier	1
	_more_powers	1, 3
	_more_powers	0, 2

	cmp		$(4 * VL), %edx
	jbe		1f
	_set_multiplier	3
	_more_powers	3, 7
	_more_powers	2, 6
	_more_powers	1, 5
	_more_powers	0, 4
1:	_zero_upper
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
