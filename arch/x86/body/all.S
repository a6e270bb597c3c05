/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The body of every x86 back end.  Its includer defines VL, the vector length in
 * bytes, OP(), which names a function, and LEGACY_SSE if there is no AVX.  The files are
 * in an order to read them in.
 *
 * Operands are in AT&T order, with the destination last.  A "lane" is 16 bytes of a
 * vector, and [a, b] lists lanes from the lowest.
 */

#include <linux/linkage.h>
#include <gemcrypt/layout.h>

#include "../../bulk.S"
#include "../../field.S"
#include "../../weave.S"

#ifdef LEGACY_SSE
#include "sse.S"
#endif
#include "vector.S"
#include "map.S"
#include "bulk.S"
#include "unit.S"
#include "ghash.S"

#include "aes.S"
#include "hash256.S"
#include "soctr.S"
#include "tctr.S"
#include "gcm_key.S"
#include "gcm.S"
