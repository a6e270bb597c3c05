/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Giving new sectors their first content, zeros, since a sector with no tag cannot be read.
 * format and resize both do that, and both can be stopped and run again.
 */
#ifndef GEMCRYPT_VOLUME_FILL_H
#define GEMCRYPT_VOLUME_FILL_H

#include "disk/batch.h"
#include "volume/options.h"

void fill(struct luks *luks, const struct options *opt, uint64_t from, uint64_t to);
int fill_first_sector(const struct luks *luks);
struct batch *fill_beyond(struct luks *luks, const struct options *opt, uint64_t from, uint64_t to);

#endif /* GEMCRYPT_VOLUME_FILL_H */
