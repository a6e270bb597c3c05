/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Unlocking by a LUKS2 token, which gives a keyslot's passphrase from a TPM, a smart card or
 * the like. We call libcryptsetup's plugins ourselves. The library would call one twice,
 * and so ask for a touch twice, and would not let us take turns with Argon2 in between.
 */
#ifndef GEMCRYPT_UNLOCK_TOKENS_H
#define GEMCRYPT_UNLOCK_TOKENS_H

#include "unlock/keyslots.h"

bool tokens_try(struct attempt *attempt);
bool tokens_try_pin(struct attempt *attempt, struct secret pin);

#endif /* GEMCRYPT_UNLOCK_TOKENS_H */
