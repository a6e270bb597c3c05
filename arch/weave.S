/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * How the bulk functions of every architecture are put together.
 *
 * They take a piece one "unit" of several vectors at a time.  A stream makes the
 * unit's key stream, and the unit goes from src to dst and to a place where it
 * waits to be hashed.  The hash runs one unit behind, and its instructions are
 * woven evenly among the stream's, so that the AES and multiply units both stay
 * busy.
 *
 * Blocks are hashed in "groups": as many as the key has powers, or as are left.
 * Each block is multiplied by its own power, and a group is reduced once.
 *
 * A short last unit takes its key stream from the same code as any other, so that
 * no counter has a second implementation.
 *
 * A stream marks each of its instructions with _s.  A hash marks its own with
 * _h, and divides them into steps with _cut.  Whenever a step falls due, the
 * architecture's _hash_unit is expanded again, with a window that lets only that
 * step through.
 */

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
	_hash_unit
	_cut
.endm

/* Steps fall due at equal distances, counted in the instructions of both. */
.macro _s insn:vararg
.if .Lto < .Lsteps
	.set .Ldue, .Lemitted * (.Lsteps + .Ldelay) / .Lunit_size - .Ldelay + 1
.if .Ldue > .Lto
	_hash_until	.Ldue
.endif
.endif
	\insn
	.set .Lemitted, .Lemitted + 1
.endm

/* A unit of the stream alone.  This also counts its instructions. */
.macro _stream_alone stream
	.set .Lsteps, 0
	.set .Lto, 0
	.set .Lunit_size, 0
	.set .Lemitted, 0
	\stream
	.set .Lstream_size, .Lemitted
.endm

/*
 * After that, a unit of both.  The hash starts \delay steps late, so that it does
 * not wait for its input.  This leaves the window ready for the hash alone.
 */
.macro _stream_and_hash stream, delay
	.set .Ldelay, \delay
	_hash_until	0
	.set .Lsteps, .Lstep
	.set .Lunit_size, .Lstream_size + .Lhash_size
	.set .Lemitted, 0
	\stream
	_hash_until	.Lsteps
	.set .Lto, 0
.endm
