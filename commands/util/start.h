/* SPDX-License-Identifier: GPL-2.0-only */
/* What every command does first and last */
#ifndef GEMCRYPT_UTIL_START_H
#define GEMCRYPT_UTIL_START_H

#include "util/base.h"

void program_debug(void);
bool program_is_debugging(void);
void program_start(void);

#endif /* GEMCRYPT_UTIL_START_H */
