/* SPDX-License-Identifier: GPL-2.0-only */
/* gemcrypt-volume list: the LUKS volumes on this machine's block devices that have our ciphers */
#ifndef GEMCRYPT_VOLUME_LIST_H
#define GEMCRYPT_VOLUME_LIST_H

#include "volume/options.h"

enum status action_list(const struct options *opt);

#endif /* GEMCRYPT_VOLUME_LIST_H */
