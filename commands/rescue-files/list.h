/* SPDX-License-Identifier: GPL-2.0-only */
/* --list: each encrypted directory that is in no other, with its policy and protectors */
#ifndef GEMCRYPT_FILES_LIST_H
#define GEMCRYPT_FILES_LIST_H

#include "metadata.h"

void list_directories(struct metadata *meta);

#endif /* GEMCRYPT_FILES_LIST_H */
