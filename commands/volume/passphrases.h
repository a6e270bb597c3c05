/* SPDX-License-Identifier: GPL-2.0-only */
/* The keyslots that outlive a change of the volume key, and the passphrases that they then have */
#ifndef GEMCRYPT_VOLUME_PASSPHRASES_H
#define GEMCRYPT_VOLUME_PASSPHRASES_H

#include "disk/luks.h"
#include "volume/options.h"

/* With a bit for each keyslot */
struct passphrases {
	uint32_t slots;
	uint32_t unchanged;	/* these keep their passphrases, and so their tokens */
	struct secret of[MAX_KEYSLOTS];
};

struct secret passphrases_ask(struct passphrases *kept, const struct luks *luks,
			      const struct options *opt);
void passphrases_free(struct passphrases *kept);

#endif /* GEMCRYPT_VOLUME_PASSPHRASES_H */
