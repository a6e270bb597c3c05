/* SPDX-License-Identifier: GPL-2.0-only */
/* What the plaintext can tell where no header does: its size, and whether the key is right */
#ifndef GEMCRYPT_RESCUE_CONTENTS_H
#define GEMCRYPT_RESCUE_CONTENTS_H

#include "rescue/input.h"

uint64_t contents_size(const struct input *in);
bool contents_are_known(const struct input *in);
void contents_check_key(const struct input *in);

#endif /* GEMCRYPT_RESCUE_CONTENTS_H */
