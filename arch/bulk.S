/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * How the bulk functions of every architecture work, and how to read them.
 * include/gemcrypt/backend.h has their contracts, and Documentation/formats.rst the
 * definitions, whose notation the comments use.
 *
 * A call handles one piece of a pass.  The piece starts at a multiple of a stride
 * (256 bytes), and lies within one window (4096 bytes).  The counters rely on both.
 *
 * The piece is taken one "unit" at a time: a fixed number of vectors, which only the
 * last unit may fall short of.  A stream makes the unit's key stream, and the unit
 * goes from src to dst and to a place where it is "pending" until it is hashed.  The
 * hash runs one unit behind, woven among the stream's instructions by weave.S:
 *
 *	stream	unit 0	unit 1	unit 2	...	unit n
 *	hash		unit 0	unit 1	...	unit n - 1	unit n
 *
 * A short unit takes its key stream from the same code as any other, so that no
 * counter has a second implementation.
 *
 * A "group" is the blocks that share one reduction: as many as there are powers of
 * the hash's key, or as the piece has left.  For GHASH-256 that is GEM_POWERS blocks,
 * over several units, and for GCM it is one unit.  n turns of S = (S ^ X) * KH are
 *
 *	S = (S ^ X[0]) * KH^n  ^  X[1] * KH^(n-1)  ^ ... ^  X[n-1] * KH
 *
 * where no product waits for another.  The tables of powers descend to KH^1, so a
 * group of n blocks starts n entries before their ends.
 *
 * Each macro's comment says what it reads, what it writes, and what it clobbers,
 * which means leaves undefined.  "Updates" is reads and writes.  It keeps all else,
 * the flags included.  Three things go unsaid: reading constants, reading the key
 * through KEY, and reading the frame through the stack pointer.  A macro that takes
 * \mark puts that before each instruction; it is _hash in a hash, and otherwise empty.
 */

/* What a bulk function does with each unit */
.set HASH_ONLY, 0	/* hash src */
.set COPY_AND_HASH, 1	/* dst = src, and hash it */
.set XOR_HASH_DST, 2	/* dst = src ^ key stream, and hash dst */
.set XOR_HASH_SRC, 3	/* the same, but hash src */

/* Choose one of those for the code that follows.  Emits nothing. */
.macro _set_action action:req
	.set ACTION, \action
	.set WRITES_DST, ACTION != HASH_ONLY
	.set HAS_KEY_STREAM, ACTION == XOR_HASH_DST || ACTION == XOR_HASH_SRC
.endm
