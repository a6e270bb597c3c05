/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * TCTR: 128-byte block j = ButterKnife(K, tweak = IV[16:32] ^ j, block = IV[0:16]).
 *
 * The tweak's schedule only permutes bytes, with period 8.  So a round key is a
 * part that is fixed for the piece, XORed with the counter's low byte at a place
 * that depends on the round.  On every architecture, that is one load from .Lrows.
 */

.set TWEAKEY, GEM_KEY_STREAM + BUTTERKNIFE_RK
.set LAST_KEY, GEM_KEY_STREAM + BUTTERKNIFE_LAST

/* Where the tweak's last byte is in rounds r and r + 8 */
.set PLACE0, 15
.set PLACE1, 6
.set PLACE2, 1
.set PLACE3, 0
.set PLACE4, 7
.set PLACE5, 14
.set PLACE6, 9
.set PLACE7, 8
