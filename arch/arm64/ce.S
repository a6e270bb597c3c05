/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The ce back end, on the Crypto Extensions' AESE, AESMC and PMULL.
 * include/gemcrypt/backend.h has the functions' contracts, and keys.h the field
 * arithmetic.
 */

#include <linux/linkage.h>
#include <gemcrypt/layout.h>

	.arch		armv8-a+crypto

#include "../weave.S"
#include "body/vector.S"
#include "body/bulk.S"

#include "body/aes.S"
#include "body/hash256.S"
#include "body/soctr.S"
#include "body/tctr.S"
#include "body/gcm.S"
