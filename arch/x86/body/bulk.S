/* SPDX-License-Identifier: GPL-2.0-only */
/* The loop that all bulk functions share.  weave.S explains it. */

#define KEY	%rdi
#define PASS	%rsi
#define DST	%rdx
#define SRC	%rcx
#define LEN	%r8d	/* bytes after the units that have been begun */
#define OFFSET	%r9d	/* until the stream is set up */
#define POWER	%r9	/* -16 times the blocks left in this group */
/* %rax is scratch.  %r10 belongs to the stream until its last unit, and %r11 for good. */

/* V0 to V7 and RK belong to the stream, and the rest to the hash. */
.set RK, V8
.set LO, V9
.set MI, V10
.set HI, V11	/* between groups, the hash so far; with S if it needs two lanes */
.set A, V12
.set B, V13
.set S, V14
.set T, V15

#if VL == 64
#define BSWAP		%zmm16
#define HIGH_HALVES	%k2
#else
#define BSWAP		.Lbswap(%rip)
#endif

.macro _hash_unit
.if WIDE
	_hash256_unit
.elseif POWERING
	_powers_unit
.else
	_ghash_unit
.endif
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
 * \hash is _hash256 or _ghash, and has the macros _layout, _start, _begin, _unit,
 * _end and _last.  \stream has _setup, _unit and _cleanup, and \scratch bytes at
 * F_STREAM, of which the first \wiped are wiped here.  Its _unit leaves the key
 * stream in V0 and up, and unit.S applies that as \use says.  With \spare, the
 * stream does without V6 and V7.
 */
.macro _bulk hash, stream, use, spare=0, scratch=0, wiped=0
	\hash\()_layout
	.set USE, \use
	.set IN_REGS, VL == 64 || (VL == 32 && WIDE && \spare)
	.set F_HASHED, 0		/* the unit that is to be hashed, unless IN_REGS */
	.set F_HASH, UNIT * !IN_REGS
	.set F_STREAM, F_HASH + HASH_SCRATCH
	.set F_PARTIAL, F_STREAM + \scratch

	push		%rbp
	mov		%rsp, %rbp
	sub		$(F_PARTIAL + VL), %rsp
	and		$-64, %rsp

#if VL == 64
	VMOV		.Lbswap(%rip), BSWAP
	mov		$0xaa, %eax
	kmovw		%eax, HIGH_HALVES
#endif
	\stream\()_setup
	\hash\()_start	\stream\()_unit

.Lgroup\@:
	sub		$UNIT, LEN
	jbe		.Llast\@
	_apply_unit
	\hash\()_begin
	jmp		.Lweave\@

	.p2align	6
.Lnext\@:
	_apply_unit
.Lweave\@:
	_stream_and_hash \stream\()_unit, DELAY
.if WIDE
	add		$(UNIT / 2), POWER
	jz		.Lgroup_end\@
.endif
	sub		$UNIT, LEN
	ja		.Lnext\@
.if !WIDE
	\hash\()_end
.endif

.Llast\@:
	_apply_last_unit
	\hash\()_last

	vpxor		X0, X0, X0
	\stream\()_cleanup
	/* GCM hashes only what is public. */
	_wipe		F_HASH*!WIDE, F_STREAM+\wiped, %rsp
	_zero_upper
	mov		%rbp, %rsp
	pop		%rbp
	RET

.if WIDE
.Lgroup_end\@:
	\hash\()_end
	jmp		.Lgroup\@
.endif
.endm

/* The stream that is no stream. */
.macro _none_setup
.endm

.macro _none_unit
.endm

.macro _none_cleanup
.endm
