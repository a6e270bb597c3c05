/* SPDX-License-Identifier: GPL-2.0-only */
/* Naming the files that a volume's damage falls in, by the word of e2fsprogs' debugfs */
#ifndef GEMCRYPT_VOLUME_FILES_H
#define GEMCRYPT_VOLUME_FILES_H

#include "volume/damage.h"

void files_find(struct damage *damage, const char *name, int fd);
void files_print(const struct damage *damage);

#endif /* GEMCRYPT_VOLUME_FILES_H */
