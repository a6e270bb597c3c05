/* SPDX-License-Identifier: GPL-2.0-only */
/* The loop that all bulk functions share.  weave.S explains it. */

#define KEY	%rdi
#define PASS	%rsi
#define DST	%rdx
#define SRC	%rcx
#define LEN	%r8d
#define OFFSET	%r9d	/* until the stream is set up */
#define POWER	%r9	/* -16 times the blocks left in this group */
#define BLOCKS	%r10d	/* blocks in later groups */
#define TAIL	%r11	/* bytes in a short unit that is under way, or zero */
/* %rax and %rbx are scratch.  %r12 and %r13 belong to the stream. */

/* V0 to V7 and RK belong to the stream, and the rest to the hash. */
.set RK, V8
.set LO, V9
.set MI, V10
.set HI, V11
.set A, V12	/* between groups, the hash so far; with B if it needs two lanes */
.set B, V13
.set S, V14
.set T, V15

#if VL == 64
#define BSWAP	%zmm16
#else
#define BSWAP	.Lbswap(%rip)
#endif

/* The ways to add to a sum: it is in a register, may be in memory, or starts here. */
.set IN_REG, 0
.set SPILLED, 1
.set FRESH, 2

/* acc ^= t ^ u */
.macro _accumulate t, u, acc, how
.if \how == FRESH
	_h VXOR		\u, \t, \acc
.elseif VL == 64
	_h vpternlogq	$0x96, \u, \t, \acc
.elseif \how == IN_REG
	_h vpxor	\u, \t, \t
	_h vpxor	\t, \acc, \acc
.else
	_h vpxor	\u, \t, \t
	_h vpxor	\acc, \t, \t
	_h vmovdqu	\t, \acc
.endif
.endm

/*
 * T and \u = halves of \a and \b times powers that lie \stride apart at \table.
 * The pair is a step of its own: Zen 3 issues multiplies from microcode, and
 * loses the rest of a cycle's dispatch slots each time it switches to them.
 */
.macro _mul_pair a_halves, b_halves, a, b, u, table, scale, stride
	_cut
	_h vpclmulqdq	$(\a_halves), \table(KEY,POWER,\scale), \a, T
	_h vpclmulqdq	$(\b_halves), \table+\stride(KEY,POWER,\scale), \b, \u
	_cut
.endm

/*
 * The outer and the middle products of two vectors.  Packing both middle
 * operands in one vector saves an instruction, and clobbers \a and \b.
 */
.macro _mul_outer a, b, u, table, scale, stride, lo, hi, how
	_mul_pair	0x00, 0x00, \a, \b, \u, \table, \scale, \stride
	_accumulate	T, \u, \lo, \how
	_mul_pair	0x11, 0x11, \a, \b, \u, \table, \scale, \stride
	_accumulate	T, \u, \hi, \how
.endm

.macro _mul_middle a, b, half, table, scale, stride, mi, how
#if VL == 32
	_h vpalignr	$8, \a, \b, T
	_h vpblendd	$0xcc, \b, \a, \a
#else
	_h vpunpcklqdq	\b, \a, T
	_h vpunpckhqdq	\b, \a, \a
#endif
	_h VXOR		T, \a, \a
	_mul_pair	\half*16, \half*16+1, \a, \a, \b, \table, \scale, \stride
	_accumulate	T, \b, \mi, \how
.endm

/* Load vector \n of the unit that is to be hashed. */
.macro _hash_input n, dst
	_h VMOV		F_HASHED+\n*VL(%rsp), \dst
	_h vpshufb	BSWAP, \dst, \dst
	_loaded		\n
.endm

/* Store vector \n of the next one. */
.macro _hash_later src, n
	_overwrite	\n
	_s VMOV		\src, F_HASHED+\n*VL(%rsp)
.endm

/* Finish vector \n of a unit from its key stream, and hash the result. */
.macro _encrypt_vector stream, n
	_s VXOR		\n*VL(SRC), \stream, \stream
	_s VMOV		\stream, \n*VL(DST)
	_hash_later	\stream, \n
.endm

/* Copy TAIL bytes, and touch no others. */
.macro _copy_tail from, to
	xor		%eax, %eax
#if VL > 16
	jmp		2f
1:	vmovdqu		-32(\from,%rax), %ymm0
	vmovdqu		%ymm0, -32(\to,%rax)
2:	add		$32, %rax
	cmp		TAIL, %rax
	jbe		1b
	sub		$32, %rax
#endif
	jmp		2f
1:	vmovdqu		-16(\from,%rax), X0
	vmovdqu		X0, -16(\to,%rax)
2:	add		$16, %rax
	cmp		TAIL, %rax
	jbe		1b
	sub		$16, %rax
	jmp		2f
1:	movzbl		(\from,%rax), %ebx
	mov		%bl, (\to,%rax)
	inc		%rax
2:	cmp		TAIL, %rax
	jb		1b
.endm

/* Point the stream at a copy of the last LEN + UNIT bytes. */
.macro _stage_tail
	lea		UNIT(%r8), %r11d
	xor		LEN, LEN
	mov		DST, F_DST(%rsp)
	lea		F_STAGED(%rsp), DST
	_copy_tail	SRC, DST
	mov		DST, SRC
.endm

/* Once the stream is through a short unit, deliver it and pad it for the hash. */
.macro _finish_tail writes
	test		TAIL, TAIL
	jz		.Lno_tail\@
.if \writes
	mov		F_DST(%rsp), DST
	sub		$UNIT, SRC
	_copy_tail	SRC, DST
.endif
	vpxor		X0, X0, X0
.if \writes
	_wipe		F_STAGED, F_STAGED+UNIT, %rsp
	mov		TAIL, %rax
1:	VMOV		V0, F_HASHED(%rsp,%rax)
	add		$VL, %rax
	cmp		$UNIT, %rax
	jb		1b
.else	/* AAD: there is no key stream to clear, and its hash stops at a pair of vectors */
	VMOV		V0, F_HASHED(%rsp,TAIL)
	VMOV		V0, F_HASHED+VL(%rsp,TAIL)
.endif
.if WIDE
	_hash256_trailer
.endif
	xor		%r11d, %r11d
.Lno_tail\@:
.endm

/* Store V0, which is zero, from \from(\base) up to \to(\base). */
.macro _wipe from, to, base
	.set .Lwiped, \from
.rept (\to - .Lwiped) / VL
	VMOV		V0, .Lwiped(\base)
	.set .Lwiped, .Lwiped + VL
.endr
.endm

/*
 * The body of a gemcrypt_gem_bulk_t or gemcrypt_gcm_bulk_t.
 *
 * \hash is _hash256 or _ghash, and has the macros _layout, _load, _begin, _unit,
 * _last, _end and _store.  \stream has _setup, _unit and _cleanup, and \scratch bytes
 * at F_STREAM, of which the first \wiped are wiped here.
 */
.macro _bulk hash, stream, scratch=0, wiped=0, writes=1
	\hash\()_layout
	.set F_HASHED, 0		/* the unit that is to be hashed */
	.set F_STAGED, UNIT		/* a short unit; padding spills into it */
	.set F_HASH, 2 * UNIT
	.set F_STREAM, F_HASH + HASH_SCRATCH
	.set F_DST, F_STREAM + \scratch

	push		%rbp
	mov		%rsp, %rbp
	push		%rbx
	push		%r12
	push		%r13
	sub		$(F_DST + 8), %rsp
	and		$-64, %rsp

#if VL == 64
	VMOV		.Lbswap(%rip), BSWAP
#endif
	\stream\()_setup
	\hash\()_load
	xor		%r11d, %r11d

	/* The first unit has nothing to be woven with. */
	sub		$UNIT, LEN
	jae		.Lfirst\@
	_stage_tail
.Lfirst\@:
	_stream_alone	\stream\()_unit
	add		$UNIT, SRC
	add		$UNIT, DST

.Lgroup\@:
	_finish_tail	\writes
	mov		$GROUP, %eax
	cmp		%eax, BLOCKS
	cmovb		BLOCKS, %eax
	sub		%eax, BLOCKS
	imul		$-16, %rax, POWER
	\hash\()_begin

	.p2align	6
.Lnext\@:
	sub		$UNIT, LEN
	jb		.Lshort\@
.Lunit\@:
	_stream_and_hash \stream\()_unit
	add		$UNIT, SRC
	add		$UNIT, DST
	add		$(16 * UNIT / BLOCK), POWER
.if WIDE
	jnz		.Lnext\@
	\hash\()_end
.endif
	jmp		.Lgroup\@

.Lshort\@:
	cmp		$-UNIT, LEN
	je		.Llast\@
	_stage_tail
	jmp		.Lunit\@

.Llast\@:
	_finish_tail	\writes
	\hash\()_last
	\hash\()_end
	\hash\()_store

	vpxor		X0, X0, X0
	\stream\()_cleanup
.if WIDE	/* GCM hashes only what is public */
	_wipe		F_HASHED, F_HASHED+UNIT, %rsp
.endif
	_wipe		F_HASH, F_STREAM+\wiped, %rsp
	_zero_upper
	lea		-24(%rbp), %rsp
	pop		%r13
	pop		%r12
	pop		%rbx
	pop		%rbp
	RET
.endm
