/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The ce back end, on the Crypto Extensions' AESE, AESMC and PMULL.  The files are in an
 * order to read them in.
 */

#include <linux/linkage.h>
#include <gemcrypt/layout.h>

	.arch		armv8-a+crypto

#include "../bulk.S"
#include "../field.S"
#include "../weave.S"

#include "body/map.S"
#include "body/vector.S"
#include "body/bulk.S"
#include "body/ghash.S"

#include "body/aes.S"
#include "body/hash256.S"
#include "body/soctr.S"
#include "body/tctr.S"
#include "body/gcm.S"
