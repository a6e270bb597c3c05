/* SPDX-License-Identifier: GPL-2.0-only */
/* Making a member of the archive out of each inode of a tree */
#ifndef GEMCRYPT_FILES_SAVE_H
#define GEMCRYPT_FILES_SAVE_H

#include "output.h"
#include "top.h"

void save_tree(const struct device *dev, struct keyring *keys, const struct top *top,
	       struct output *out);

#endif /* GEMCRYPT_FILES_SAVE_H */
