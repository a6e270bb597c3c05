/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A unit's way from src to dst, and to where it waits for the hash with its bytes
 * reversed.  That is H0 and up if there are registers to spare, or else the stack.
 */

/* What a bulk function does with its unit: USE is one of these. */
.set READ, 0		/* hash src */
.set COPY, 1		/* dst = src, and hash it */
.set HASH_DST, 2	/* dst = src ^ key stream, and hash dst */
.set HASH_SRC, 3	/* the same, but hash src */

#if VL == 64
.set H0, %zmm24
.set H1, %zmm25
.set H2, %zmm26
.set H3, %zmm27
.set H4, %zmm28
.set H5, %zmm29
.set H6, %zmm30
.set H7, %zmm31
#elif VL == 32
.set H0, V6
.set H1, V7
.set H2, A
.set H3, B
#endif

.section .rodata
.p2align 6
#if VL < 64
/* A load from n bytes before .Lzeros has n bytes of ones. */
	.fill		VL, 1, 0xff
#endif
/* One from n bytes before .Ltrailer selects the low word of the block at byte n. */
.Lzeros:
	.zero		4 * 64
.Ltrailer:
	.quad		0, 0, -1, 0
	.zero		4 * 64
.text

/* Expand \do with the number of each vector in a unit. */
.macro _for_vectors do:vararg
.irp n, 0,1,2,3,4,5,6,7
.if \n < UNIT / VL
	\do		\n
.endif
.endr
.endm

/* Vector \n to be hashed = \insn \a, \b.  This may clobber T. */
.macro _set_hashed n, insn, a, b
.if IN_REGS
	\insn		\a, \b, H\n
.else
	\insn		\a, \b, T
	VMOV		T, F_HASHED+\n*VL(%rsp)
.endif
.endm

.macro _add_to_hashed n, src
.if IN_REGS
	_set_hashed	\n, VXOR, H\n, \src
.else
	_set_hashed	\n, VXOR, F_HASHED+\n*VL(%rsp), \src
.endif
.endm

/* The hash wants vector \n.  If that is in a register, \dst is the same one. */
.macro _hash_input n, dst
.if !IN_REGS
	_h VMOV		F_HASHED+\n*VL(%rsp), \dst
.endif
.endm

.macro _apply_vector n
.if USE == HASH_DST
	VXOR		\n*VL(SRC), V\n, V\n
	VMOV		V\n, \n*VL(DST)
	_set_hashed	\n, vpshufb, BSWAP, V\n
.else
	VMOV		\n*VL(SRC), T
.if USE == COPY
	VMOV		T, \n*VL(DST)
.elseif USE == HASH_SRC
	VXOR		T, V\n, V\n
	VMOV		V\n, \n*VL(DST)
.endif
	_set_hashed	\n, vpshufb, BSWAP, T
.endif
.endm

.macro _apply_unit
	_for_vectors	_apply_vector
	add		$UNIT, SRC
	add		$UNIT, DST
.endm

/*
 * _apply_partial does the last LEN % VL bytes, which start at %rax, with their key
 * stream in RK.  It leaves src in T and dst in RK, both padded with zeros.
 */
#if VL == 64
.macro _apply_partial
	/* Half a vector ends every sector, and a mask would reach into the next page. */
	lea		32(%rax), %r10d
	cmp		LEN, %r10d
	jne		1f
	vmovdqu		(SRC,%rax), %ymm15
.if USE >= HASH_DST
	vpxor		%ymm15, %ymm8, %ymm8
	vmovdqu		%ymm8, (DST,%rax)
.elseif USE == COPY
	vmovdqu		%ymm15, (DST,%rax)
.endif
	jmp		2f

1:	xor		%r10d, %r10d
	bts		%r8, %r10
	dec		%r10
	kmovq		%r10, %k1
	vmovdqu8	(SRC,%rax), T{%k1}{z}
.if USE >= HASH_DST
	vpxorq		T, RK, RK
	vmovdqu8	RK, RK{%k1}{z}
	vmovdqu8	RK, (DST,%rax){%k1}
.elseif USE == COPY
	vmovdqu8	T, (DST,%rax){%k1}
.endif
2:
.endm
#else
/* Copy the bytes from %rax up to LEN, which are fewer than VL, and touch no others. */
.macro _copy_partial from, to
#if VL == 32
	test		$16, LEN
	jz		1f
	vmovdqu		(\from,%rax), X0
	vmovdqu		X0, (\to,%rax)
	add		$16, %eax
	jmp		2f
#endif
1:	vpinsrb		$0, (\from,%rax), X0, X0
	vpextrb		$0, X0, (\to,%rax)
	inc		%eax
2:	cmp		LEN, %eax
	jb		1b
	and		$-VL, %eax
.endm

.macro _apply_partial
	vpxor		X1, X1, X1
	vmovdqu		V1, F_PARTIAL(%rsp)
	lea		F_PARTIAL(%rsp), %r10
	sub		%rax, %r10
	_copy_partial	SRC, %r10
	vmovdqu		F_PARTIAL(%rsp), T
.if USE >= HASH_DST
	lea		.Lzeros(%rip), SRC
	sub		%r8, SRC
	vpand		(SRC,%rax), RK, RK
	vpxor		T, RK, RK
	vmovdqu		RK, F_PARTIAL(%rsp)
.endif
.if USE != READ
	_copy_partial	%r10, DST
	vmovdqu		V1, F_PARTIAL(%rsp)
.endif
.endm
#endif

/* With the trailer in every word of RK, and %rax at its mask */
.macro _pad_with_trailer n
	_set_hashed	\n, VAND, \n*VL(%rax), RK
.endm

.macro _pad_with_zeros n
	_set_hashed	\n, VXOR, RK, RK
.endm

/* Fill the unit with zeros, and put any trailer after the LEN bytes of data. */
.macro _pad
.if WIDE
	lea		31(%r8), %r10d
	and		$-32, %r10d
	lea		.Ltrailer(%rip), %rax
	sub		%r10, %rax
	VBCAST64	PASS_TRAILER(PASS), RK
	_for_vectors	_pad_with_trailer
.else
	_for_vectors	_pad_with_zeros
.endif
.endm

.macro _apply_if_whole partial, done, n
.if USE >= HASH_DST
	VMOV		V\n, RK
.endif
	cmp		$(\n * VL + VL), LEN
	jb		\partial
	_apply_vector	\n
	je		\done
.endm

.macro _add_if_partial n
	cmp		$(\n * VL), %eax
	jne		1f
	_add_to_hashed	\n, RK
1:
.endm

/* The last unit has 1 to UNIT bytes, and this leaves that number in LEN. */
.macro _apply_last_unit
	add		$UNIT, LEN
	cmp		$UNIT, LEN
	je		.Lpadded\@
	_pad
.Lpadded\@:
	_for_vectors	_apply_if_whole .Lpartial\@, .Ldone\@,

.Lpartial\@:
	mov		LEN, %eax
	and		$-VL, %eax
	_apply_partial
.if USE == HASH_DST
	vpshufb		BSWAP, RK, RK
.else
	vpshufb		BSWAP, T, RK
.endif
	_for_vectors	_add_if_partial
.Ldone\@:
.endm
