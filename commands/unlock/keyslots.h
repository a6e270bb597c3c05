/* SPDX-License-Identifier: GPL-2.0-only */
/* From a passphrase to a volume's keys */
#ifndef GEMCRYPT_UNLOCK_KEYSLOTS_H
#define GEMCRYPT_UNLOCK_KEYSLOTS_H

#include "disk/header.h"
#include "unlock/key_options.h"

#define MAX_KEY_SIZE	1024		/* a cipher's and HMAC's together */

/* A volume that is being unlocked */
struct attempt {
	const struct header *header;
	struct volume *vol;		/* as that describes it. Its segments get their keys. */
	const struct key_options *opt;
	const char *name;		/* that it is to have, or else its device's */
	bool rescuing;			/* do without the module, and try every keyslot */
	/* If this is set, and becomes true, a password agent's question is withdrawn. */
	bool (*is_moot)(const char *name);

	struct secret key;		/* the result, if there is only one segment */
	uint32_t want_pin;		/* a bit for each token that has asked for one */
};

static inline bool attempt_is_moot(const struct attempt *attempt)
{
	return attempt->is_moot && attempt->is_moot(attempt->name);
}

int keyslot_open(const struct header *header, int slot, struct secret passphrase,
		 struct secret *key);
uint32_t keyslots_of(json_object *owner);
int keyslots_try(struct attempt *attempt, struct secret passphrase, uint32_t slots);

#endif /* GEMCRYPT_UNLOCK_KEYSLOTS_H */
