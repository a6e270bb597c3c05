/* SPDX-License-Identifier: GPL-2.0-only */
/* gemcrypt-volume close */
#ifndef GEMCRYPT_VOLUME_CLOSE_H
#define GEMCRYPT_VOLUME_CLOSE_H

#include "volume/options.h"

enum status action_close(const struct options *opt);

#endif /* GEMCRYPT_VOLUME_CLOSE_H */
