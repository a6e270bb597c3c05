/* SPDX-License-Identifier: GPL-2.0-only */
/* gemcrypt-volume open. Loading a table makes the kernel write, so the checks come first. */
#ifndef GEMCRYPT_VOLUME_OPEN_H
#define GEMCRYPT_VOLUME_OPEN_H

#include "volume/options.h"

enum status action_open(const struct options *opt);
enum status action_test_passphrase(const struct options *opt);

#endif /* GEMCRYPT_VOLUME_OPEN_H */
