/* SPDX-License-Identifier: GPL-2.0-only */
/* Volumes with no header, made by "cryptsetup open --type plain", by systemd or by dmsetup */
#ifndef GEMCRYPT_RESCUE_PLAIN_H
#define GEMCRYPT_RESCUE_PLAIN_H

#include "rescue/input.h"

void plain_open(struct input *in, const struct options *opt);

#endif /* GEMCRYPT_RESCUE_PLAIN_H */
