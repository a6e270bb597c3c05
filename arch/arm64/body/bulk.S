/* SPDX-License-Identifier: GPL-2.0-only */
/* The loop that all bulk functions share.  weave.S explains it. */

#define KEY		x0
#define PASS		x1
#define DST		x2
#define SRC		x3
#define LEN		w4
#define OFFSET		w5
#define BLOCKS		w6	/* blocks in later groups */
#define GROUP_LEFT	w7	/* blocks left in this one */
#define TAIL		x8	/* bytes in a short unit that is under way, or zero */
#define POWER		x11	/* KEY, plus 16 times the next power's index */
#define WIDE_POWER	x12	/* KEY, plus 32 times that */
#define TAIL_DST	x13
/* x9 and x10 are scratch.  x14 and x15 belong to the stream. */

#define RK		8	/* the stream's round key */
#define DATA		9

.set UNIT, 128

.set F_HASHED, 0		/* the unit that is to be hashed */
.set F_STAGED, UNIT		/* a short unit; padding spills into it */
.set F_SAVED, 2 * UNIT		/* d8 to d15, which a caller in user space keeps */
.set F_STREAM, F_SAVED + 64

.macro _hash_unit
.if WIDE
	_hash256_unit
.else
	_ghash_unit
.endif
.endm

/* The hash has just loaded vector \n of its buffer. */
.macro _loaded n
	.set .Lloaded\n, .Lstep + 1
.endm

/* The stream is about to overwrite it, so the hash must get that far first. */
.macro _overwrite n
.if .Lsteps
.if .Lto < .Lloaded\n
	_hash_until	.Lloaded\n
.endif
.endif
.endm

/* Load block \n of the unit that is to be hashed. */
.macro _hash_input dst, n
	_h _ld		\dst, [sp, #F_HASHED+16*\n]
	_h _permute	\dst, \dst, BSWAP
	_loaded		\n
.endm

/* Store block \n of the next one. */
.macro _hash_later src, n
	_overwrite	\n
	_s _st		\src, [sp, #F_HASHED+16*\n]
.endm

/* Finish block \n of a unit from its key stream, and hash the result or the input. */
.macro _crypt_block stream, n, hash_input=0
	_s _ld		DATA, [SRC, #16*\n]
	_s _xor		\stream, \stream, DATA
	_s _st		\stream, [DST, #16*\n]
.if \hash_input
	_hash_later	DATA, \n
.else
	_hash_later	\stream, \n
.endif
.endm

/* Copy TAIL bytes, and touch no others. */
.macro _copy_tail to, from
	mov		x9, #0
	and		x10, TAIL, #-16
	b		2f
1:	ldr		q0, [\from, x9]
	str		q0, [\to, x9]
	add		x9, x9, #16
2:	cmp		x9, x10
	b.lo		1b
	b		2f
1:	ldrb		w10, [\from, x9]
	strb		w10, [\to, x9]
	add		x9, x9, #1
2:	cmp		x9, TAIL
	b.lo		1b
.endm

/* Point the stream at a copy of the last LEN + UNIT bytes. */
.macro _stage_tail
	add		w8, LEN, #UNIT
	mov		LEN, #0
	mov		TAIL_DST, DST
	add		DST, sp, #F_STAGED
	_copy_tail	DST, SRC
	mov		SRC, DST
.endm

/* Store v0, which is zero, from \from up to \to bytes past \base. */
.macro _wipe base, from, to
	.set .Lwiped, \from
.rept (\to - .Lwiped) / 32
	stp		q0, q0, [\base, #.Lwiped]
	.set .Lwiped, .Lwiped + 32
.endr
.endm

/* Once the stream is through a short unit, deliver it and pad it for the hash. */
.macro _finish_tail writes
	cbz		TAIL, .Lno_tail\@
.if \writes
	sub		SRC, SRC, #UNIT
	_copy_tail	TAIL_DST, SRC
.endif
	_zero		0
	_wipe		sp, F_STAGED, F_STAGED+UNIT
	add		x9, sp, TAIL
	_wipe		x9, F_HASHED, F_HASHED+UNIT
.if WIDE
	_hash256_trailer
.endif
	mov		TAIL, #0
.Lno_tail\@:
.endm

.macro _d8_to_d15 insn
	\insn		d8, d9, [sp, #F_SAVED]
	\insn		d10, d11, [sp, #F_SAVED+16]
	\insn		d12, d13, [sp, #F_SAVED+32]
	\insn		d14, d15, [sp, #F_SAVED+48]
.endm

.macro _advance
	add		SRC, SRC, #UNIT
	add		DST, DST, #UNIT
.endm

/*
 * The body of a gemcrypt_gem_bulk_t or gemcrypt_gcm_bulk_t.
 *
 * \hash is _hash256 or _ghash, and has the macros _load, _begin, _unit, _last,
 * _end and _store.  \stream has _setup and _unit, and \scratch bytes at F_STREAM.
 */
.macro _bulk hash, stream, scratch=0, writes=1
	sub		sp, sp, #F_STREAM+\scratch
	_d8_to_d15	stp
	_constant	BSWAP, .Lbswap
	\stream\()_setup
	\hash\()_load
	mov		TAIL, #0

	/* The first unit has nothing to be woven with. */
	subs		LEN, LEN, #UNIT
	b.hs		.Lfirst\@
	_stage_tail
.Lfirst\@:
	_stream_alone	\stream\()_unit
	_advance

.Lgroup\@:
	_finish_tail	\writes
	mov		w9, #GROUP
	cmp		BLOCKS, w9
	csel		GROUP_LEFT, BLOCKS, w9, lo
	sub		BLOCKS, BLOCKS, GROUP_LEFT
	sub		w9, w9, GROUP_LEFT
	add		POWER, KEY, x9, lsl #4
	\hash\()_begin

.Lnext\@:
	subs		LEN, LEN, #UNIT
	b.lo		.Lshort\@
.Lunit\@:
	_stream_and_hash \stream\()_unit, 7
	_advance
.if WIDE
	add		POWER, POWER, #UNIT/2
	add		WIDE_POWER, WIDE_POWER, #UNIT
	subs		GROUP_LEFT, GROUP_LEFT, #UNIT/32
	b.ne		.Lnext\@
	\hash\()_end
.endif
	b		.Lgroup\@

.Lshort\@:
	cmn		LEN, #UNIT
	b.eq		.Llast\@
	_stage_tail
	b		.Lunit\@

.Llast\@:
	_finish_tail	\writes
	\hash\()_last
	\hash\()_end
	\hash\()_store

	_zero		0
	_wipe		sp, F_HASHED, F_HASHED+UNIT
	_wipe		sp, F_STREAM, F_STREAM+\scratch
	_d8_to_d15	ldp
	add		sp, sp, #F_STREAM+\scratch
	ret
.endm

/* The stream that is no stream. */
.macro _copy_setup
.endm

.macro _copy_unit writes=1
.irp n, 0,1,2,3,4,5,6,7
	_s _ld		\n, [SRC, #16*\n]
.if \writes
	_s _st		\n, [DST, #16*\n]
.endif
.endr
.irp n, 0,1,2,3,4,5,6,7
	_hash_later	\n, \n
.endr
.endm
