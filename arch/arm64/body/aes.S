/* SPDX-License-Identifier: GPL-2.0-only */
/* AES on one or two blocks, and the key schedule of AES-256. */

	.section	.rodata
	.p2align	4
.Lrot_word:		/* _permute's order for RotWord of the last column, in all four */
	.fill		4, 4, 0x0c0f0e0d
	.text

/*
 * Encrypt \states under the schedule at \key, all but the XOR of the last round key.
 * Reads NR_ROUNDS, which is 10, 12 or 14.  Updates \states.  Writes TMP1 = that round key.
 * Clobbers \key, SCRATCH, TMP0 and the flags.
 */
.macro _encrypt key, states:vararg
	sub		SCRATCH_32, NR_ROUNDS, #2
	_ldp		TMP0, TMP1, [\key], #32
.Ltwo_rounds\@:
.irp state, \states
	_aes_round	\state, TMP0
	_aes_round	\state, TMP1
.endr
	_ldp		TMP0, TMP1, [\key], #32
	subs		SCRATCH_32, SCRATCH_32, #2
	b.ne		.Ltwo_rounds\@
.irp state, \states
	_aes_round	\state, TMP0
	_aes_last	\state, TMP1
.endr
	_ld		TMP1, [\key]
.endm

	_vector	AES_STATE, 0
	_vector	AES_MASK, 1

/*
 * void gemcrypt_aes_ce(const struct gemcrypt_aes_key *key, u8 dst[16], const u8 src[16],
 *			const u8 mask[16])
 *
 * dst = AES(key, src) ^ mask
 */
SYM_FUNC_START(gemcrypt_aes_ce)
	ldr		NR_ROUNDS, [KEY, #AES_KEY_ROUNDS]
	_ld		AES_STATE, [IN]
	_ld		AES_MASK, [MASK]
	_encrypt	KEY, AES_STATE
	_xor		AES_MASK, AES_MASK, TMP1
	_xor		AES_STATE, AES_STATE, AES_MASK
	_st		AES_STATE, [OUT]
	ret
SYM_FUNC_END(gemcrypt_aes_ce)

	_vector	PAIR_STATE0, 0
	_vector	PAIR_STATE1, 1
	_vector	PAIR_MASK0, 2
	_vector	PAIR_MASK1, 3

/*
 * void gemcrypt_aes_pair_ce(const struct gemcrypt_aes_key *key, u8 dst[32], const u8 src[32],
 *			     const u8 mask[32])
 *
 * The same, for two blocks.
 */
SYM_FUNC_START(gemcrypt_aes_pair_ce)
	ldr		NR_ROUNDS, [KEY, #AES_KEY_ROUNDS]
	_ldp		PAIR_STATE0, PAIR_STATE1, [IN]
	_ldp		PAIR_MASK0, PAIR_MASK1, [MASK]
	_encrypt	KEY, PAIR_STATE0, PAIR_STATE1
	_xor		PAIR_MASK0, PAIR_MASK0, TMP1
	_xor		PAIR_MASK1, PAIR_MASK1, TMP1
	_xor		PAIR_STATE0, PAIR_STATE0, PAIR_MASK0
	_xor		PAIR_STATE1, PAIR_STATE1, PAIR_MASK1
	_stp		PAIR_STATE0, PAIR_STATE1, [OUT]
	ret
SYM_FUNC_END(gemcrypt_aes_pair_ce)

#define SECOND_KEY	x1
#define FEISTEL_OUT	x2
#define FEISTEL_IN	x3
#define LEFT_AT		x4
#define RIGHT_AT	x5
	_vector	LEFT, 1
	_vector	RIGHT, 2

/*
 * \half ^= AES(\key, \other).  Reads NR_ROUNDS.
 * Clobbers \key, SCRATCH, AES_STATE, TMP0, TMP1 and the flags.
 */
.macro _feistel_round key, half, other
	_mov		AES_STATE, \other
	_encrypt	\key, AES_STATE
	_xor		\half, \half, TMP1
	_xor		\half, \half, AES_STATE
.endm

/*
 * void gemcrypt_feistel_ce(const struct gemcrypt_aes_key *first,
 *			    const struct gemcrypt_aes_key *second, u8 dst[32],
 *			    const u8 src[32], size_t at)
 *
 * LEFT is the half at byte at, which is 0 for Feistel and 16 for its inverse.
 */
SYM_FUNC_START(gemcrypt_feistel_ce)
	ldr		NR_ROUNDS, [KEY, #AES_KEY_ROUNDS]
	eor		RIGHT_AT, LEFT_AT, #16
	_ld		LEFT, [FEISTEL_IN, LEFT_AT]
	_ld		RIGHT, [FEISTEL_IN, RIGHT_AT]
	_feistel_round	KEY, RIGHT, LEFT		/* RIGHT ^= AES(first, LEFT) */
	_feistel_round	SECOND_KEY, LEFT, RIGHT		/* LEFT ^= AES(second, RIGHT) */
	_st		LEFT, [FEISTEL_OUT, LEFT_AT]
	_st		RIGHT, [FEISTEL_OUT, RIGHT_AT]
	ret
SYM_FUNC_END(gemcrypt_feistel_ce)

#define RAW_KEY		x1
	_vector	EVEN_RK, 0	/* the latest round keys */
	_vector	ODD_RK, 1
	_vector	TERM, 2		/* what is added to one next */
	_vector	LAST_COLUMN, 3
	_vector	AES_OF_ZERO, 5
	_vector	ROT_WORD, 6
	_vector	ZEROS, 7

/*
 * Turn round key \r - 2 in \key into round key \r, with \r - 1 in \previous.  Column i
 * becomes the XOR of columns 0 to i, and of one word t.  With c as the last column of
 * \previous, t = SubWord(c) if \r is odd, and SubWord(RotWord(c)) ^ Rcon if it is even.
 *
 * When all four columns are equal, ShiftRows does nothing and AESE is SubWord.
 *
 * Reads \previous, ROT_WORD and ZEROS.  Updates \key and, with \encrypt_zero, AES_OF_ZERO
 * by the round that takes the old \key.  Writes the round key in the schedule at
 * [KEY, \at].  Clobbers TERM and LAST_COLUMN.
 */
.macro _next_round_key r, key, previous, at, encrypt_zero
.if \encrypt_zero
	_aes_round	AES_OF_ZERO, \key
.endif
.if \r % 2
	dup		LAST_COLUMN.4s, \previous\().s[3]
.else
	_permute	LAST_COLUMN, \previous, ROT_WORD
.endif
	_aes_last	LAST_COLUMN, ZEROS
	_ext		TERM, ZEROS, \key, 12
	_xor		\key, \key, TERM		/* columns i - 1 and i */
	_ext		TERM, ZEROS, \key, 8
	_xor		\key, \key, TERM		/* columns i - 3 to i */
.if \r % 2 == 0
	movi		TERM.4s, #(1 << (\r / 2 - 1))	/* Rcon */
	_xor		\key, \key, TERM
.endif
	_xor		\key, \key, LAST_COLUMN
	_st		\key, [KEY, #\at+16*\r]
.endm

/*
 * Reads the 32 bytes at RAW_KEY.  Writes a struct gemcrypt_aes_key at [KEY, \at] and, with
 * \encrypt_zero, AES_OF_ZERO = AES(key, zeros(16)).  Clobbers SCRATCH and the others above.
 */
.macro _expand_aes256 at, encrypt_zero
	_constant	ROT_WORD, .Lrot_word
	_zero		ZEROS
	_zero		AES_OF_ZERO
	_ldp		EVEN_RK, ODD_RK, [RAW_KEY]
	_stp		EVEN_RK, ODD_RK, [KEY, #\at]
	mov		SCRATCH_32, #14
	str		SCRATCH_32, [KEY, #\at+AES_KEY_ROUNDS]
.irp r, 2,3,4,5,6,7,8,9,10,11,12,13,14
.if \r % 2
	_next_round_key	\r, ODD_RK, EVEN_RK, \at, \encrypt_zero
.else
	_next_round_key	\r, EVEN_RK, ODD_RK, \at, \encrypt_zero
.endif
.endr
.if \encrypt_zero
	_aes_last	AES_OF_ZERO, ODD_RK		/* round keys 13 and 14 */
	_xor		AES_OF_ZERO, AES_OF_ZERO, EVEN_RK
.endif
.endm

/* void gemcrypt_aes256_setkey_ce(struct gemcrypt_aes_key *key, const u8 raw[32]) */
SYM_FUNC_START(gemcrypt_aes256_setkey_ce)
	_expand_aes256	at=0, encrypt_zero=0
	ret
SYM_FUNC_END(gemcrypt_aes256_setkey_ce)
