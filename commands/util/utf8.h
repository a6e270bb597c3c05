/* SPDX-License-Identifier: GPL-2.0-only */
/* Making a name from a user or a disk fit for JSON, or for a terminal */
#ifndef GEMCRYPT_UTIL_UTF8_H
#define GEMCRYPT_UTIL_UTF8_H

#include "util/base.h"

char *utf8_clean(const char *string, bool terminal);

#endif /* GEMCRYPT_UTIL_UTF8_H */
