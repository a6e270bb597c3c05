/* SPDX-License-Identifier: GPL-2.0-only */
/* Getting the key of a volume that is to be written to, which must not be one that others know */
#ifndef GEMCRYPT_VOLUME_KEY_H
#define GEMCRYPT_VOLUME_KEY_H

#include "disk/luks.h"
#include "volume/options.h"

void key_refuse_unprotected(const struct header *header);
struct secret key_obtain(struct luks *luks, const struct options *opt,
			 bool (*is_moot)(const char *name));
void key_unlock(struct luks *luks, const struct options *opt);

#endif /* GEMCRYPT_VOLUME_KEY_H */
