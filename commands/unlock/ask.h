/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Asking for a passphrase or a PIN at boot
 *
 * systemd keeps what was typed in root's keyring for a short while, so that one answer
 * serves every volume. We read and extend that cache ourselves, for three reasons: it then
 * works in an initramfs without systemd, another volume's answer costs this one no try,
 * and only an answer that has worked is shared. A mistyped PIN would block a smart card.
 */
#ifndef GEMCRYPT_UNLOCK_ASK_H
#define GEMCRYPT_UNLOCK_ASK_H

#include "unlock/keyslots.h"

struct question {
	const char *what;	/* for the prompt */
	const char *id;		/* by which a password agent knows what to answer */
	const char *cache;	/* the key in root's keyring through which volumes share answers */
	bool pin;		/* an empty answer declines it */
	bool (*try)(struct attempt *attempt, struct secret answer);
};

bool ask(struct attempt *attempt, const struct question *question);

#endif /* GEMCRYPT_UNLOCK_ASK_H */
