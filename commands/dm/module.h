/* SPDX-License-Identifier: GPL-2.0-only */
/* Making sure that the kernel has our module, and saying why it may not */
#ifndef GEMCRYPT_DM_MODULE_H
#define GEMCRYPT_DM_MODULE_H

#include "disk/cipher.h"

_Noreturn void module_lacks(const char *name);
void module_require(const struct cipher *cipher);

#endif /* GEMCRYPT_DM_MODULE_H */
