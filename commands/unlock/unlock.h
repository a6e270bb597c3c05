/* SPDX-License-Identifier: GPL-2.0-only */
/* Getting a volume's key in whichever way the user has chosen: a file, a token or a question */
#ifndef GEMCRYPT_UNLOCK_UNLOCK_H
#define GEMCRYPT_UNLOCK_UNLOCK_H

#include "unlock/keyslots.h"

struct secret unlock(struct attempt *attempt);

#endif /* GEMCRYPT_UNLOCK_UNLOCK_H */
