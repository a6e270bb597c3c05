/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * TCTR: 128-byte block j = ButterKnife(K, tweak = IV[16:32] ^ int(j, 16), block = IV[0:16])
 *
 * ButterKnife runs seven rounds, the "trunk", which give F.  Eight branches then run
 * eight more rounds each, and differ only in the constant B.  B(n) is that of branch n:
 *
 *	F = block;  for r in 0..6:   F = Round(F ^ RK[r])
 *	S = F;      for r in 7..14:  S = Round(S ^ RK[r] ^ B(n))
 *	output n = S ^ RK[15] ^ B(n) ^ F
 *
 * The key holds rk[r], which is RK[r] without TK1.  TK1 in round r is h^r(tweak), and h
 * only permutes bytes, with period 8.  Three things follow.
 *
 * A window has 32 counters, so j = j0 ^ i, where j0 is the window's first and i < 32:
 *
 *	RK[r] = rk[r] ^ h^r(IV[16:32] ^ int(j0, 16)) ^ h^r(int(i, 16))
 *
 * The first two terms are fixed for the piece.  The last is zero but for i at byte
 * PLACE<r % 8>, and on every architecture that is one unaligned load from .Lrows.
 *
 * Rounds r and r + 8 have the same TK1.
 *
 * So RK[7] ^ RK[15] does not depend on the tweak.  The key holds last[n - 1], which is
 * that ^ B(n), and what ends a branch is
 *
 *	RK[15] ^ B(n) ^ F = (F ^ RK[7]) ^ last[n - 1]
 *
 * F ^ RK[7] is also what the branches start from, so it is all that a trunk leaves.
 */

/* Where rk[] and last[] are in struct gemcrypt_gem_key */
.set TCTR_RK, GEM_KEY_STREAM + BUTTERKNIFE_RK
.set TCTR_LAST, GEM_KEY_STREAM + BUTTERKNIFE_LAST

/* Where the tweak's last byte is in rounds r and r + 8: P[PLACE<r + 1>] = PLACE<r> */
.set PLACE0, 15
.set PLACE1, 6
.set PLACE2, 1
.set PLACE3, 0
.set PLACE4, 7
.set PLACE5, 14
.set PLACE6, 9
.set PLACE7, 8
