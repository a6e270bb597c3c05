/* SPDX-License-Identifier: GPL-2.0-only */
/* gemcrypt-volume status */
#ifndef GEMCRYPT_VOLUME_STATUS_H
#define GEMCRYPT_VOLUME_STATUS_H

#include "volume/options.h"

enum status action_status(const struct options *opt);

#endif /* GEMCRYPT_VOLUME_STATUS_H */
