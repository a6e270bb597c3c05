/* SPDX-License-Identifier: GPL-2.0-only */
/* Running another program, with no shell in between */
#ifndef GEMCRYPT_UTIL_SPAWN_H
#define GEMCRYPT_UTIL_SPAWN_H

#include <sys/types.h>

#include "util/base.h"

pid_t spawn_reading(char *const *argv, bool quietly, int *output);
char *spawn_output(char *const *argv);

#endif /* GEMCRYPT_UTIL_SPAWN_H */
