/* SPDX-License-Identifier: GPL-2.0-only */
/* Write the plaintext out, or only verify it, and say what is missing. */
#ifndef GEMCRYPT_RESCUE_COPY_H
#define GEMCRYPT_RESCUE_COPY_H

#include "rescue/input.h"

enum status copy_volume(const struct input *in, const struct options *opt);

#endif /* GEMCRYPT_RESCUE_COPY_H */
