/* SPDX-License-Identifier: GPL-2.0-only */
/* Making the signals that would end the program wait, until it has reached a good place */
#ifndef GEMCRYPT_UTIL_SIGNALS_H
#define GEMCRYPT_UTIL_SIGNALS_H

#include "util/base.h"

void signals_hold(void);
bool signals_are_waiting(void);
void signals_release(void);

#endif /* GEMCRYPT_UTIL_SIGNALS_H */
