// SPDX-License-Identifier: GPL-2.0-only
/* The family of AEADs: each name with its scheme. */

#include "message.h"

const struct gemcrypt_aead_alg gemcrypt_aead_algs[GEMCRYPT_NR_AEADS] = {
#define AEAD(name, scheme, nonce_size, tag_size) { name, &gemcrypt_##scheme, nonce_size, tag_size },
#include <gemcrypt/algorithms.h>
};
