/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finding dm-integrity's layout. The superblock has no checksum and no copy, so it is
 * only the first candidate. The tags are the judge: a sector passes only if both it
 * and its record are looked for in the right place.
 */
#ifndef GEMCRYPT_DISK_LAYOUT_H
#define GEMCRYPT_DISK_LAYOUT_H

#include "disk/volume.h"

bool layout_equal(const struct layout *a, const struct layout *b);
const char *layout_find(struct volume *vol, size_t record_size);

#endif /* GEMCRYPT_DISK_LAYOUT_H */
