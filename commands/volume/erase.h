/* SPDX-License-Identifier: GPL-2.0-only */
/* gemcrypt-volume scrub --erase, which gives the sectors that fail their tags valid zeros */
#ifndef GEMCRYPT_VOLUME_ERASE_H
#define GEMCRYPT_VOLUME_ERASE_H

#include "dm/active.h"
#include "volume/options.h"
#include "volume/scan.h"

enum status erase(const struct scan *s, const struct active *active, const struct options *opt);

#endif /* GEMCRYPT_VOLUME_ERASE_H */
