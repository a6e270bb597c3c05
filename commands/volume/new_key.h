/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The two changes that reencrypt makes to the header, first and last. Each takes effect in one
 * write. @home is the device or file that the header lies on.
 */
#ifndef GEMCRYPT_VOLUME_NEW_KEY_H
#define GEMCRYPT_VOLUME_NEW_KEY_H

#include "volume/passphrases.h"

int new_key_draft(const struct luks *luks, const struct device *home,
		  const struct passphrases *kept, const struct secret *key, uint64_t size);
void new_key_publish(const struct luks *luks, const struct device *home, int fd);
void new_key_finish(const struct luks *luks, const struct device *home);

#endif /* GEMCRYPT_VOLUME_NEW_KEY_H */
