/* SPDX-License-Identifier: GPL-2.0-only */
/* AES-256-GCM's bulk functions.  A unit is eight vectors, and is also a group. */

/* The counter block two before the unit's first, with its bytes reversed */
#if VL == 64
#define COUNTER	%zmm23
#else
#define COUNTER	F_STREAM(%rsp)
#endif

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
#if VL == 64
.Lstride_increment:
.rept LANES
	.quad		16, 0
.endr
#endif
.text

.macro _ghash_layout
	.set WIDE, 0
	.set DELAY, 7
	.set POWERING, 0
	.set UNIT, 8 * VL
	.set HASH_SCRATCH, 0
.endm

/*
 * The first unit has no hash to be woven with, so it brings in the other powers of
 * H if it needs them.  Between units, the hash so far is LO, MI and HI, not yet
 * reduced; it starts out as parts that reduce to HI.
 */
.macro _ghash_start stream
	cmp		$FIRST_POWERS, LEN
	jbe		1f
	cmpl		$0, GCM_KEY_ALL_POWERS(KEY)
	je		2f
1:	_stream_alone	\stream
	jmp		3f
2:	movl		$1, GCM_KEY_ALL_POWERS(KEY)
	.set POWERING, 1
	_stream_and_hash \stream, 0
	.set POWERING, 0
3:	vmovdqu		PASS_HASH(PASS), X11
	vpshufb		.Lbswap(%rip), X11, X11
.endm

.macro _ghash_begin
	vmovdqa		X11, X10
	vpxor		X9, X9, X9
	mov		$-UNIT, POWER
.endm

/* Reduce, and sum the lanes into HI. */
.macro _ghash_end mark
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

/* Vectors \m and \n, of which the first pair takes in the hash so far */
.macro _ghash_vectors m, n, a, b, how
	_hash_input	\m, \a
	_hash_input	\n, \b
.if \m == 0
	_h VXOR		HI, \a, \a
.endif
	_mul_outer	\a, \b, S, POWERS+\m*VL, 1, VL, LO, HI, \how
	_mul_middle	\a, \b, 0, POWER_MIDS+\m*VL, 1, VL, MI, \how
.endm

.macro _ghash_pair m, n, how=IN_REG
	_cut
	.set .Lbefore\m, .Lstep
.if IN_REGS
	_ghash_vectors	\m, \n, H\m, H\n, \how
.else
	_ghash_vectors	\m, \n, A, B, \how
.endif
.endm

/* The reduction comes first, as it need not wait for the unit. */
.macro _ghash_unit
	_ghash_end	_h
	_ghash_pair	0, 1, FRESH
	_ghash_pair	2, 3
	_ghash_pair	4, 5
	_ghash_pair	6, 7
.endm

/*
 * Here the hash so far is reduced already.  Short messages are common, so stop
 * after the last pair that has any data.
 */
.macro _ghash_last
	lea		15(%r8), %r9d
	and		$-16, %r9d
	neg		POWER
	.set .Lto, .Lbefore0
.irp vectors, 2,4,6
	_hash_until	.Lbefore\vectors
	cmp		$(VL * \vectors), LEN
	jbe		9f
.endr
	_hash_until	.Lsteps
9:	_ghash_end
	vpshufb		.Lbswap(%rip), X11, X11
	vmovdqu		X11, PASS_HASH(PASS)
.endm

/* void gemcrypt_gcm_aad(key, pass, unused, src, len, offset) */
SYM_FUNC_START(OP(gcm_aad))
	_bulk		_ghash, _none, READ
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
#if VL == 64	/* A unit is two strides. */
	_s vpaddd	.Lstride_increment(%rip), V7, V4
	_s vpshufb	BSWAP, V4, V4
	_s VXOR		RK, V4, V4
#endif
.irp n, 1,2,3,5,6,4,7
.if 2 + (\n + 1) * LANES <= 8 * LANES && 2 + (\n + 1) * LANES <= 16
	_s VXOR		.Lrows+32-15+\n*VL(%rip), V0, V\n
.elseif VL == 64 && \n % 4 != 3
	_s VXOR		.Lrows+32-15+(\n-4)*VL(%rip), V4, V\n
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
.endm

.macro _ctr_cleanup
.endm

/* void gemcrypt_gcm_encrypt(key, pass, dst, src, len, offset) */
SYM_FUNC_START(OP(gcm_encrypt))
	_bulk		_ghash, _ctr, HASH_DST, 0, VL
SYM_FUNC_END(OP(gcm_encrypt))

/* void gemcrypt_gcm_decrypt(key, pass, dst, src, len, offset) */
SYM_FUNC_START(OP(gcm_decrypt))
	_bulk		_ghash, _ctr, HASH_SRC, 0, VL
SYM_FUNC_END(OP(gcm_decrypt))
