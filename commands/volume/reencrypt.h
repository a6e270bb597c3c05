/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * gemcrypt-volume reencrypt gives a closed volume a new key. disk/rekey.h says what is stored
 * meanwhile. It can be cut short anywhere, and the next run then starts again at step 2.
 *
 * 1. Put the new key in the header, with the old one sealed under it.
 * 2. Rewrite each sector that passes under the old key, by way of the journal.
 * 3. Destroy whatever else the old key could decrypt, and last of all that key itself.
 */
#ifndef GEMCRYPT_VOLUME_REENCRYPT_H
#define GEMCRYPT_VOLUME_REENCRYPT_H

#include "volume/options.h"

enum status action_reencrypt(const struct options *opt);

#endif /* GEMCRYPT_VOLUME_REENCRYPT_H */
