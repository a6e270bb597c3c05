/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The body of every x86 back end.  Its includer defines VL, the vector length
 * in bytes, and OP(), which names a function.  include/gemcrypt/backend.h has the
 * functions' contracts, and keys.h the field arithmetic.
 */

#include <linux/linkage.h>
#include <gemcrypt/layout.h>

#include "../../weave.S"
#include "vector.S"
#include "bulk.S"
#include "unit.S"
#include "ghash.S"

#include "aes.S"
#include "hash256.S"
#include "soctr.S"
#include "tctr.S"
#include "gcm_key.S"
#include "gcm.S"
