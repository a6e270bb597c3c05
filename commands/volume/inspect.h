/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * gemcrypt-volume inspect: has a volume grown, or will it, by sectors that were never
 * written? That happens to one that takes its size from dm-integrity's superblock, which
 * the kernel fits to the device at each open. This needs no key, and writes nothing.
 */
#ifndef GEMCRYPT_VOLUME_INSPECT_H
#define GEMCRYPT_VOLUME_INSPECT_H

#include "volume/options.h"

enum status action_inspect(const struct options *opt);

#endif /* GEMCRYPT_VOLUME_INSPECT_H */
