/* SPDX-License-Identifier: GPL-2.0-only */
/* gemcrypt-volume scrub */
#ifndef GEMCRYPT_VOLUME_SCRUB_H
#define GEMCRYPT_VOLUME_SCRUB_H

#include "volume/options.h"

enum status action_scrub(const struct options *opt);
enum status action_scrub_all(const struct options *given);

#endif /* GEMCRYPT_VOLUME_SCRUB_H */
