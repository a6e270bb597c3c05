/* SPDX-License-Identifier: GPL-2.0-only */
/* A progress bar on standard error, if that is a terminal */
#ifndef GEMCRYPT_UTIL_PROGRESS_H
#define GEMCRYPT_UTIL_PROGRESS_H

#include "util/base.h"

double clock_seconds(void);
void progress_disable(void);
void progress_start(uint64_t total);
void progress_start_if_slow(uint64_t total);
void progress_update(uint64_t done);
void progress_break(void);

#endif /* GEMCRYPT_UTIL_PROGRESS_H */
