/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * How the bulk functions of every architecture are put together.
 *
 * They take a piece one "unit" of several vectors at a time.  A stream turns the
 * unit from src into dst, and leaves what is to be hashed in a buffer on the
 * stack.  The hash runs one unit behind, and its instructions are woven evenly
 * among the stream's, so that the AES and multiply units both stay busy.
 *
 * Blocks are hashed in "groups": as many as the key has powers, or as are left.
 * Each block is multiplied by its own power, and a group is reduced once.
 *
 * A short last unit is copied to the stack, and goes through the same code as
 * any other, so that no counter has a second implementation.
 *
 * A stream marks each of its instructions with _s.  A hash marks its own with
 * _h, and divides them into steps with _cut.  Whenever a step falls due, the
 * hash is expanded again with a window that lets only that step through.  The
 * hash is _hash256_unit if WIDE is set, and otherwise _ghash_unit.
 */

/* The hash starts this many steps late, so that it does not wait for its input. */
.set DELAY, 7

.macro _h insn:vararg
.if .Lstep >= .Lfrom && .Lstep < .Lto
	\insn
	.set .Lemitted, .Lemitted + 1
.endif
	.set .Lhash_size, .Lhash_size + 1
.endm

.macro _cut
	.set .Lstep, .Lstep + 1
.endm

/* Emit the steps from the end of the last window up to \end. */
.macro _hash_until end
	.set .Lfrom, .Lto
	.set .Lto, \end
	.set .Lstep, 0
	.set .Lhash_size, 0
.if WIDE
	_hash256_unit
.else
	_ghash_unit
.endif
	_cut
.endm

/* Steps fall due at equal distances, counted in the instructions of both. */
.macro _s insn:vararg
.if .Lto < .Lsteps
	.set .Ldue, .Lemitted * (.Lsteps + DELAY) / .Lunit_size - DELAY + 1
.if .Ldue > .Lto
	_hash_until	.Ldue
.endif
.endif
	\insn
	.set .Lemitted, .Lemitted + 1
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

/* A unit of the stream alone.  This also counts its instructions. */
.macro _stream_alone stream
	.set .Lsteps, 0
	.set .Lto, 0
	.set .Lunit_size, 0
	.set .Lemitted, 0
	\stream
.endm

/* After that, a unit of both.  It leaves the window ready for the hash alone. */
.macro _stream_and_hash stream
	_hash_until	0
	.set .Lsteps, .Lstep
	.set .Lunit_size, .Lemitted + .Lhash_size
	.set .Lemitted, 0
	\stream
	_hash_until	.Lsteps
	.set .Lto, 0
.endm
