/* SPDX-License-Identifier: GPL-2.0-only */
/* gemcrypt-volume attach, which opens a line of /etc/gemcrypttab */
#ifndef GEMCRYPT_VOLUME_ATTACH_H
#define GEMCRYPT_VOLUME_ATTACH_H

#include "volume/options.h"

enum status action_attach(const struct options *given);

#endif /* GEMCRYPT_VOLUME_ATTACH_H */
