/* SPDX-License-Identifier: GPL-2.0-only */
/* gemcrypt-volume format. Whatever can fail without a write to the device comes first. */
#ifndef GEMCRYPT_VOLUME_FORMAT_H
#define GEMCRYPT_VOLUME_FORMAT_H

#include "volume/options.h"

enum status action_format(const struct options *opt);

#endif /* GEMCRYPT_VOLUME_FORMAT_H */
