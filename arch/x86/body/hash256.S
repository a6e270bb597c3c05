/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * GHASH-256.  By keys.h, the product of a block a0 + a1*y and a power of KH is c0 + c1*y:
 *
 *	c0 = a0 * u ^ (a0 ^ a1) * w
 *	c1 = a1 * v ^ (a0 ^ a1) * w
 *
 * So a group is two sums of products in GCM's field:
 *
 *  - each 16-byte "word" of the data times its u or v, in ACC_*.  Even lanes gather c0,
 *    and odd lanes c1, so the data is multiplied just as it lies in memory;
 *  - each block's "sum" a0 ^ a1 times its w, in SUM_*.  This goes into both c0 and c1.
 *
 * That is nine multiplies for 32 bytes.  With 16 registers, the stream needs so many that
 * only ACC_* stay in them; a store and a load cost no arithmetic port.  With one lane,
 * ACC_* end each unit with only c0, and C1_* gather c1.  With no stream either, HELD_*
 * stand for the parts that would be in memory.
 *
 * Between groups, "the hash so far" is ACC_HI = [c0, c1], with any further lanes zero.
 * With one lane, it is c0 in ACC_HI and c1 in TMP1.  "The parts" are ACC_*, SUM_* and C1_*.
 */

/* The ends of the key's tables, since POWER counts up to zero */
.set WORDS, GEM_KEY_WORDS + 32 * GEM_POWERS	/* u and v */
.set WORD_MIDS, GEM_KEY_MIDS + 32 * GEM_POWERS	/* mid(u) and mid(v), in low halves */
.set SUMS, GEM_KEY_SUMS + 16 * GEM_POWERS	/* w */
.set SUM_MIDS, GEM_KEY_MIDS + 16 * GEM_POWERS	/* mid(w), in high halves */

/* See _bulk.  Emits nothing. */
.macro _hash256_layout
	.set IS_GHASH256, 1
	.set HASH_DELAY_STEPS, 5
	.set HASH_BYTES, HASH256_BYTES
#if VL == 16
	.set UNIT, 8 * VL
#else
	.set UNIT, 4 * VL
#endif
.endm

/*
 * Run \stream, then load the hash: in two halves, as it was stored, or it could not be
 * forwarded.  Reads pass->hash.  Writes the hash so far, and POWER = 0.  Clobbers the flags.
 */
.macro _hash256_start stream
	_stream_alone	\stream
	vmovdqu		PASS_HASH(PASS), ACC_HI_XMM
#if VL == 16
	vmovdqu		PASS_HASH+16(PASS), TMP1
	vpshufb		BSWAP, TMP1, TMP1
#else
	vinserti128	$1, PASS_HASH+16(PASS), ACC_HI_YMM, ACC_HI_YMM
#endif
	vpshufb		BSWAP, ACC_HI, ACC_HI
	xor		POWER_32, POWER_32		/* No group is open. */
.endm

/*
 * Begin a group at the pending unit, from whose start LEN + \more bytes are left.
 * Reads LEN, pass->trailer and the hash so far.  Updates the pending unit.
 * Writes POWER, and the parts = 0.  Clobbers SCRATCH, TMP0 and the flags.
 */
.macro _hash256_begin more=UNIT
	/* POWER = -16 * min(ceil(bytes / 32) + (trailer != 0), GEM_POWERS) */
	lea		\more+31(LEN_64), SCRATCH_32
	shr		$5, SCRATCH_32
	cmpq		$1, PASS_TRAILER(PASS)		/* carry = (trailer == 0) */
	sbb		$-1, SCRATCH_32			/* + 1 - carry */
	mov		$GEM_POWERS, POWER_32
	cmp		POWER_32, SCRATCH_32
	cmovb		SCRATCH_32, POWER_32
	imul		$-16, POWER, POWER

	_add_to_pending	0, ACC_HI			/* X[0] ^= S */
#if VL == 16
	_add_to_pending	1, TMP1
#endif
	vpxor		ACC_LO_XMM, ACC_LO_XMM, ACC_LO_XMM
	vpxor		ACC_MI_XMM, ACC_MI_XMM, ACC_MI_XMM
	vpxor		ACC_HI_XMM, ACC_HI_XMM, ACC_HI_XMM
.if PARTS_IN_REGS
.irp part, HELD_SUM_LO,HELD_SUM_MI,HELD_SUM_HI,HELD_C1_LO,HELD_C1_MI,HELD_C1_HI
	vpxor		\part, \part, \part
.endr
.else
	VMOV		ACC_LO, SUM_LO
	VMOV		ACC_LO, SUM_MI
	VMOV		ACC_LO, SUM_HI
#if VL == 16
	vmovdqu		ACC_LO, C1_LO
	vmovdqu		ACC_LO, C1_MI
	vmovdqu		ACC_LO, C1_HI
#endif
.endif
.endm

#if VL == 16
#include "hash256_lane.S"
#else
#include "hash256_wide.S"
#endif

/*
 * Add the part \sum to both c0 and c1: each lane of \acc gets that lane of \sum, and its
 * neighbour.  Clobbers TMP0 if VL > 16, and TMP1 if VL is 32.
 */
.macro _add_sums sum, acc
#if VL == 16
	vpxor		\sum, \acc, \acc
#elif VL == 32
	vbroadcasti128	\sum, TMP0			/* [s0, s0] */
	vbroadcasti128	16+\sum, TMP1			/* [s1, s1] */
	_xor3		TMP0, TMP1, \acc
#else
	vshufi64x2	$0xb1, \sum, \sum, TMP0		/* [s1, s0, s3, s2] */
	_xor3		TMP0, \sum, \acc
#endif
.endm

/*
 * Writes \hi = reduce(ACC_LO ^ SUM_LO, ACC_MI ^ SUM_MI, \hi ^ SUM_HI), adding as above.
 * Clobbers ACC_LO, ACC_MI, TMP0, and TMP1 if VL is 32.
 */
.macro _hash256_reduce hi
	_add_sums	SUM_LO, ACC_LO
	_add_sums	SUM_HI, \hi
	_add_sums	SUM_MI, ACC_MI
	_reduce		ACC_LO, ACC_MI, \hi, TMP0
.endm

/* The same if PARTS_IN_REGS, from \lo, \mi and \hi to \dst.  Clobbers \lo, \mi and TMP0. */
.macro _held_reduce lo, mi, hi, dst
	vpxor		HELD_SUM_LO, \lo, \lo
	vpxor		HELD_SUM_MI, \mi, \mi
	vpxor		HELD_SUM_HI, \hi, \dst
	_reduce		\lo, \mi, \dst, TMP0
.endm

/* Reads the parts.  Writes the hash so far.  Clobbers the other parts, TMP0 and TMP1. */
.macro _hash256_end
.if PARTS_IN_REGS
	_held_reduce	ACC_LO, ACC_MI, ACC_HI, ACC_HI
	_held_reduce	HELD_C1_LO, HELD_C1_MI, HELD_C1_HI, TMP1
	.exitm
.endif
	_hash256_reduce	ACC_HI
#if VL == 16
	vmovdqu		C1_LO, ACC_LO
	vmovdqu		C1_MI, ACC_MI
	vmovdqu		C1_HI, TMP1
	_hash256_reduce	TMP1
#elif VL == 64
	vextracti64x4	$1, ACC_HI, TMP0_YMM
	vpxor		TMP0_YMM, ACC_HI_YMM, ACC_HI_YMM	/* lanes [0 ^ 2, 1 ^ 3] */
#endif
.endm

/*
 * Hash the last unit, which has LEN bytes.  Its padding is zero, so whatever lies beyond
 * the tables will do to multiply that by.
 *
 * Reads LEN, POWER, pass->trailer, the pending unit, and the parts or, if POWER is 0, the
 * hash so far.  Writes pass->hash.  Clobbers SCRATCH, POWER, the hash's vectors and the flags.
 */
.macro _hash256_last
	test		POWER, POWER
	jnz		.Lopen\@
	_hash256_begin	more=0
.Lopen\@:
	_hash_rest
	_hash256_end
#if VL == 16
	vpshufb		BSWAP, ACC_HI, ACC_HI
	vpshufb		BSWAP, TMP1, TMP1
	vmovdqu		ACC_HI, PASS_HASH(PASS)
	vmovdqu		TMP1, PASS_HASH+16(PASS)
#else
	vpshufb		.Lbswap(%rip), ACC_HI_YMM, ACC_HI_YMM
	vmovdqu		ACC_HI_YMM, PASS_HASH(PASS)
#endif
.endm

/*
 * gemcrypt_hash256_aesni_sse, gemcrypt_hash256_aesni, gemcrypt_hash256_vaes_avx2,
 * gemcrypt_hash256_vaes_avx512
 * void (const struct gemcrypt_gem_key *key, struct gemcrypt_pass *pass, u8 *dst,
 *	 const u8 *src, unsigned int len, unsigned int offset)
 */
SYM_FUNC_START(OP(hash256))
	_bulk		hash=_hash256, stream=_none, action=COPY_AND_HASH, spares_states=1
SYM_FUNC_END(OP(hash256))

#define EXPONENT	%r8
#define EXPONENT_32	%r8d
#define WORDS_KEY	%rax	/* KEY, moved back by that many entries of WORDS */
	_lane	MUL_A0, 0
	_lane	MUL_A1, 1
	_lane	MUL_SUM, 2
	_lane	MUL_BSWAP, 3
	_lane	SHARED_LO, 4	/* the parts of (a0 ^ a1) * w */
	_lane	SHARED_MI, 5
	_lane	SHARED_HI, 6
	_lane	HALF_LO, 7	/* the parts of c0 or c1 */
	_lane	HALF_MI, 8
	_lane	HALF_HI, 9
	_lane	MUL_TMP, 10

/*
 * Writes word \n of dst = c<n> ^ that of mask.
 * Reads MUL_A<n>, SHARED_*, MUL_BSWAP, WORDS_KEY, MASK and OUT.  Clobbers HALF_* and MUL_TMP.
 */
.macro _mul256_half n
	/* a0 * u, or a1 * v */
	_mul		MUL_A\n, WORDS+16*\n(WORDS_KEY), WORD_MIDS+16*\n(WORDS_KEY), LO, \
			HALF_LO, HALF_MI, HALF_HI
	vpxor		SHARED_LO, HALF_LO, HALF_LO	/* ^ (a0 ^ a1) * w */
	vpxor		SHARED_MI, HALF_MI, HALF_MI
	vpxor		SHARED_HI, HALF_HI, HALF_HI
	_reduce		HALF_LO, HALF_MI, HALF_HI, MUL_TMP
	vpshufb		MUL_BSWAP, HALF_HI, HALF_HI
	_unaligned	vpxor, HALF_HI, HALF_HI, MUL_TMP, 16*\n(MASK)
	vmovdqu		HALF_HI, 16*\n(OUT)
.endm

/*
 * gemcrypt_mul256_aesni_sse, gemcrypt_mul256_aesni, gemcrypt_mul256_vaes_avx2,
 * gemcrypt_mul256_vaes_avx512
 * void (const struct gemcrypt_gem_key *key, u8 dst[32], const u8 src[32], const u8 mask[32],
 *	 unsigned int power)
 *
 * dst = src * KH^power ^ mask, for 1 <= power <= GEM_POWERS
 */
SYM_FUNC_START(OP(mul256))
	mov		EXPONENT_32, EXPONENT_32	/* The upper half is undefined. */
	imul		$-16, EXPONENT, EXPONENT
	lea		(KEY,EXPONENT,2), WORDS_KEY
	add		EXPONENT, KEY			/* the same for SUMS */
	vmovdqu		.Lbswap(%rip), MUL_BSWAP
	vmovdqu		(IN), MUL_A0
	vmovdqu		16(IN), MUL_A1
	vpshufb		MUL_BSWAP, MUL_A0, MUL_A0
	vpshufb		MUL_BSWAP, MUL_A1, MUL_A1
	vpxor		MUL_A0, MUL_A1, MUL_SUM		/* a0 ^ a1 */
	_mul		MUL_SUM, SUMS(KEY), SUM_MIDS(KEY), HI, SHARED_LO, SHARED_MI, SHARED_HI
	_mul256_half	0
	_mul256_half	1
	RET
SYM_FUNC_END(OP(mul256))
