/* SPDX-License-Identifier: GPL-2.0-only */
/* Describing and unlocking a volume that has a LUKS2 header */
#ifndef GEMCRYPT_RESCUE_LUKS_H
#define GEMCRYPT_RESCUE_LUKS_H

#include "rescue/input.h"

void luks_open(struct input *in, const struct options *opt);

#endif /* GEMCRYPT_RESCUE_LUKS_H */
