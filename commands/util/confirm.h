/* SPDX-License-Identifier: GPL-2.0-only */
/* The question before anything is overwritten */
#ifndef GEMCRYPT_UTIL_CONFIRM_H
#define GEMCRYPT_UTIL_CONFIRM_H

#include "util/base.h"

void require_report(void);
void confirm(void);

#endif /* GEMCRYPT_UTIL_CONFIRM_H */
