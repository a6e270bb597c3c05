/* SPDX-License-Identifier: GPL-2.0-only */
/* Taking turns with other processes, by a file among libcryptsetup's locks */
#ifndef GEMCRYPT_UTIL_LOCK_H
#define GEMCRYPT_UTIL_LOCK_H

#include "util/base.h"

int lock_named(const char *name);

#endif /* GEMCRYPT_UTIL_LOCK_H */
