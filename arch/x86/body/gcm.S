/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * AES-256-GCM's bulk functions.  A unit is eight vectors, and is also a group.
 *
 * In the loop, the hash so far is left as the parts ACC_*, for the next unit to reduce.
 * Before and after, it is reduced: in the low lane of ACC_HI, with the other lanes zero.
 */

/* See _bulk.  Emits nothing. */
.macro _ghash_layout
	.set IS_GHASH256, 0
	.set HASH_DELAY_STEPS, 7
	.set HASH_BYTES, 0
	.set UNIT, 8 * VL
.endm

/*
 * Run \stream.  The first unit has no hash to be woven with, so it brings in the other
 * powers of H instead, if the piece needs them and the key lacks them.
 *
 * Reads LEN and pass->hash.  Updates the key.  Writes the reduced hash.
 * Clobbers the hash's other vectors and the flags.
 */
.macro _ghash_start stream
	cmp		$FIRST_POWERS_BYTES, LEN
	jbe		.Lenough\@
	cmpl		$0, GCM_KEY_ALL_POWERS(KEY)
	je		.Ltoo_few\@
.Lenough\@:
	_stream_alone	\stream
	jmp		.Lload\@
.Ltoo_few\@:
	movl		$1, GCM_KEY_ALL_POWERS(KEY)
	_stream_and_hash stream=\stream, hash=_remaining_powers, delay=0
.Lload\@:
	vmovdqu		PASS_HASH(PASS), ACC_HI_XMM
	vpshufb		.Lbswap(%rip), ACC_HI_XMM, ACC_HI_XMM
.endm

/*
 * Enter the loop, where every group is a whole unit.  Reads the reduced hash S.
 * Writes ACC_* = (0, S, S), which are parts that reduce to S, and POWER.
 */
.macro _ghash_begin
	vmovdqa		ACC_HI_XMM, ACC_MI_XMM
	vpxor		ACC_LO_XMM, ACC_LO_XMM, ACC_LO_XMM
	mov		$-UNIT, POWER
.endm

/* Reads ACC_*.  Writes the reduced hash, the lanes' sum.  Clobbers ACC_LO, ACC_MI and TMP0. */
.macro _ghash_end mark
	_reduce		ACC_LO, ACC_MI, ACC_HI, TMP0, \mark
#if VL == 64
	\mark vextracti64x4 $1, ACC_HI, TMP0_YMM
	\mark vpxor	TMP0_YMM, ACC_HI_YMM, ACC_HI_YMM	/* lanes [0 ^ 2, 1 ^ 3] */
#endif
#if VL > 16
	\mark vextracti128 $1, ACC_HI_YMM, TMP0_XMM
	\mark vpxor	TMP0_XMM, ACC_HI_XMM, ACC_HI_XMM	/* lanes 0 ^ 1 */
#endif
.endm

/*
 * ACC_* ^= pending vectors \m and \n times their powers, by way of \a and \b.  Vector 0
 * takes in the reduced hash.  Reads POWER.  Clobbers \a, \b, TMP0 and TMP1.
 */
.macro _ghash_vectors m, n, a, b, how
	_load_pending	\m, \a
	_load_pending	\n, \b
.if \m == 0
	_hash VXOR	ACC_HI, \a, \a				/* X[0] ^= S */
.endif
	_mul_outer	\a, \b, tmp=TMP1, table=POWERS+\m*VL, scale=1, apart=VL, \
			lo=ACC_LO, hi=ACC_HI, how=\how
	_mul_middle	\a, \b, table=POWER_MIDS+\m*VL, half=LO, scale=1, apart=VL, \
			mi=ACC_MI, how=\how
.endm

/* The same, from a new step, by way of PENDING<m> and PENDING<n> or the FACTORs */
.macro _ghash_pair m, n, how=ADD_TO_REG
	_hash_step
	_name_step	.Lstep_of_vector\m
.if PENDING_IN_REGS
	_ghash_vectors	\m, \n, PENDING\m, PENDING\n, \how
.else
	_ghash_vectors	\m, \n, FACTOR0, FACTOR1, \how
.endif
.endm

/*
 * The weave's hash.  The last group's reduction comes first, as it need not wait for the
 * unit.  Reads the pending unit and POWER.  Updates ACC_*.
 * Clobbers TMP0, TMP1, and either PENDING0 to PENDING7 or FACTOR0 and FACTOR1.
 */
.macro _ghash_unit
	_ghash_end	_hash
	_ghash_pair	0, 1, how=START_SUM
	_ghash_pair	2, 3
	_ghash_pair	4, 5
	_ghash_pair	6, 7
.endm

/*
 * Hash the last unit, which has LEN bytes.  Short messages are common, so stop after the
 * last pair that has any data.  That pair's padding is zero, so whatever lies beyond the
 * tables will do to multiply it by; the key goes on for longer than a pair.
 *
 * Reads LEN, the pending unit and the reduced hash.  Writes pass->hash.
 * Clobbers POWER, the hash's vectors and the flags.
 */
.macro _ghash_last
	lea		15(LEN_64), POWER_32
	and		$-16, POWER_32
	neg		POWER				/* -16 * ceil(LEN / 16) */
	_hash_skip_to	.Lstep_of_vector0		/* The hash is reduced already. */
.irp vectors, 2,4,6
	_hash_until	.Lstep_of_vector\vectors
	cmp		$(VL * \vectors), LEN
	jbe		.Lhashed\@
.endr
	_hash_rest
.Lhashed\@:
	_ghash_end
	vpshufb		.Lbswap(%rip), ACC_HI_XMM, ACC_HI_XMM
	vmovdqu		ACC_HI_XMM, PASS_HASH(PASS)
.endm

/*
 * gemcrypt_gcm_aad_aesni_sse, gemcrypt_gcm_aad_aesni, gemcrypt_gcm_aad_vaes_avx2,
 * gemcrypt_gcm_aad_vaes_avx512
 * void (struct gemcrypt_gcm_key *key, struct gemcrypt_pass *pass, u8 *unused,
 *	 const u8 *src, unsigned int len, unsigned int offset)
 */
SYM_FUNC_START(OP(gcm_aad))
	_bulk		hash=_ghash, stream=_none, action=HASH_ONLY
SYM_FUNC_END(OP(gcm_aad))

/*
 * The key stream.  A counter that repeats under one key gives away plaintext, and one
 * that repeats J0's lets tags be forged, so here is why none does.
 *
 * Write CB(c) for the counter block J0[0:12] || int(c, 4).  J0 is CB(1), and block i of the
 * message takes CB(i + 2).  With "base" as the i of a unit's first block,
 *
 *	lane l of vector n takes CB(base + d),	where d = 2 + n * LANES + l.
 *
 * COUNTERS has CB(base) in every lane, with its bytes reversed so that vpaddd adds to c.
 * A message is shorter than 2^32 bytes, so base < 2^28, and no c wraps.
 */
.set FIRST_COUNTER, 2
.set UNIT_BLOCKS, 8 * LANES
.set STRIDE_BLOCKS, 16

/* A piece starts on a stride and goes by units, so base is always a multiple of this. */
.if UNIT_BLOCKS < STRIDE_BLOCKS
.set BASE_ALIGN, UNIT_BLOCKS
.else
.set BASE_ALIGN, STRIDE_BLOCKS
.endif

.section .rodata
.p2align 6
/* For vpaddd: d for each block of a unit, and what takes base on by a unit or a stride */
.Lincrements:
.set .Lblock, 0
.rept UNIT_BLOCKS
	.quad		FIRST_COUNTER + .Lblock, 0
	.set .Lblock, .Lblock + 1
.endr
.Lunit_increment:
.rept LANES
	.quad		UNIT_BLOCKS, 0
.endr
#if VL == 64
.Lstride_increment:
.rept LANES
	.quad		STRIDE_BLOCKS, 0
.endr
#endif
.text

/* Reads OFFSET and pass->iv.  Writes COUNTERS.  Clobbers OFFSET, STATE0 and the flags. */
.macro _ctr_setup
	shr		$4, OFFSET				/* base */
	vmovdqu		PASS_IV(PASS), STATE0_XMM
	vpshufb		.Lbswap(%rip), STATE0_XMM, STATE0_XMM
	vpinsrd		$0, OFFSET, STATE0_XMM, STATE0_XMM	/* in place of J0's 1 */
	_spread		STATE0
	VMOV		STATE0, COUNTERS
.endm

/*
 * The short way.  Writes STATE<n> from \from, which has CB(base + \ahead) ^ round key 0.
 * Clobbers RK if \n is 0.
 *
 * base + \ahead is a multiple of BASE_ALIGN.  If d - \ahead is less than that in every
 * lane, the two have no bit in common, and one XOR into the last byte is their sum.
 */
.macro _ctr_by_xor n, from, ahead=0
	.set .Lfirst_d, FIRST_COUNTER + \n * LANES - \ahead
.if \ahead % BASE_ALIGN || .Lfirst_d < 0 || .Lfirst_d + LANES > BASE_ALIGN
	.error "this counter could carry, so XOR cannot add to it"
.endif
.if \n
	_stream VXOR	INTS_FROM(.Lfirst_d), \from, STATE\n
.else	/* The last, so RK has served. */
	_stream _unaligned VXOR, \from, STATE0, RK, INTS_FROM(.Lfirst_d)
.endif
.endm

/*
 * The long way, which carries.  Writes \dst = CB(base + \increments) ^ round key 0.
 * Reads COUNTERS in STATE7, and round key 0 in RK.
 */
.macro _ctr_by_add increments, dst
	_stream vpaddd	\increments(%rip), STATE7, \dst
	_stream vpshufb	BSWAP, \dst, \dst
	_stream VXOR	RK, \dst, \dst
.endm

/*
 * Writes each state = its counter blocks ^ round key 0.  Updates COUNTERS.  Clobbers RK.
 *
 *	VL  BASE_ALIGN	by XOR from STATE0	by XOR from STATE4	by addition
 *	16	8	0 to 5: d = 2 to 7				6, 7: d = 8, 9
 *	32	16	0 to 6: d = 2 to 15				7: d = 16, 17
 *	64	16	0 to 2: d = 2 to 13	4 to 6: d = 18 to 29	3: d = 14 to 17
 *									7: d = 30 to 33
 *
 * No register is free, so three states first hold what the others are made from.  That
 * fixes the order: each of the three is written only after all that are made from it.
 *
 *	STATE4	CB(base + 16) ^ round key 0, if VL is 64	so 4 follows 5 and 6
 *	STATE7	COUNTERS, for every addition			so 7 follows 3 or 6
 *	STATE0	CB(base) ^ round key 0				so 0 is the last
 */
.macro _ctr_start
	_stream VMOV	COUNTERS, STATE7
	_stream VBCAST	GCM_KEY_AES(KEY), RK
	_stream vpshufb	BSWAP, STATE7, STATE0
	_stream VXOR	RK, STATE0, STATE0
	_stream vpaddd	.Lunit_increment(%rip), STATE7, STATE1	/* the next unit's base */
	_stream VMOV	STATE1, COUNTERS
#if VL == 64	/* A unit is two strides. */
	_ctr_by_add	.Lstride_increment, STATE4
#endif
.irp n, 1,2,3,5,6,4,7,0
.if FIRST_COUNTER + (\n + 1) * LANES <= BASE_ALIGN
	_ctr_by_xor	\n, from=STATE0
.elseif VL == 64 && \n >= 4 && \n <= 6
	_ctr_by_xor	\n, from=STATE4, ahead=STRIDE_BLOCKS
.else
	_ctr_by_add	.Lincrements+\n*VL, STATE\n
.endif
.endr
.endm

/* Updates all states by round \r, with \insn.  Clobbers RK. */
.macro _ctr_round insn, r
	_stream VBCAST	GCM_KEY_AES+16*\r(KEY), RK
.irp n, 0,1,2,3,4,5,6,7
	_stream \insn	RK, STATE\n, STATE\n
.endr
.endm

/* The weave's stream.  Writes the key stream to the states.  Updates COUNTERS.  Clobbers RK. */
.macro _ctr_unit
	_ctr_start
.irp r, 1,2,3,4,5,6,7,8,9,10,11,12,13
	_ctr_round	vaesenc, \r
.endr
	_ctr_round	vaesenclast, 14
.endm

/* Emits nothing: COUNTERS is no secret. */
.macro _ctr_cleanup
.endm

/*
 * gemcrypt_gcm_encrypt_aesni_sse, gemcrypt_gcm_encrypt_aesni, gemcrypt_gcm_encrypt_vaes_avx2,
 * gemcrypt_gcm_encrypt_vaes_avx512
 * void (struct gemcrypt_gcm_key *key, struct gemcrypt_pass *pass, u8 *dst,
 *	 const u8 *src, unsigned int len, unsigned int offset)
 */
SYM_FUNC_START(OP(gcm_encrypt))
	_bulk		hash=_ghash, stream=_ctr, action=XOR_HASH_DST, stream_bytes=VL
SYM_FUNC_END(OP(gcm_encrypt))

/*
 * gemcrypt_gcm_decrypt_aesni_sse, gemcrypt_gcm_decrypt_aesni, gemcrypt_gcm_decrypt_vaes_avx2,
 * gemcrypt_gcm_decrypt_vaes_avx512
 * The same arguments.
 */
SYM_FUNC_START(OP(gcm_decrypt))
	_bulk		hash=_ghash, stream=_ctr, action=XOR_HASH_SRC, stream_bytes=VL
SYM_FUNC_END(OP(gcm_decrypt))
