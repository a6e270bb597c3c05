/* SPDX-License-Identifier: GPL-2.0-only */
/* Copying one regular file into the archive, in memory that its size does not affect */
#ifndef GEMCRYPT_FILES_COPY_H
#define GEMCRYPT_FILES_COPY_H

#include "pax.h"
#include "walk.h"

/*
 * Write @entry, with the file's holes, and the contents. Or write nothing, and return a
 * problem. A file larger than one chunk has its header out before a bad block can
 * show, so it gets zeros for such blocks, and they are reported here.
 */
const char *copy_file(struct archive *pax, struct archive_entry *entry, const struct node *node);

#endif /* GEMCRYPT_FILES_COPY_H */
