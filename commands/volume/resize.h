/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * gemcrypt-volume resize. The order of its steps keeps the volume whole, at one size or
 * the other, wherever the power is cut:
 *
 * 1. Record the old size, and that a resize has begun.
 * 2. Write the new sectors, out of the kernel's sight.
 * 3. Move the end mark, and lengthen dm-integrity's table. The volume has now grown.
 * 4. Record the new size.
 * 5. Lengthen the volume's own table.
 */
#ifndef GEMCRYPT_VOLUME_RESIZE_H
#define GEMCRYPT_VOLUME_RESIZE_H

#include "volume/options.h"

enum status action_resize(const struct options *opt);

#endif /* GEMCRYPT_VOLUME_RESIZE_H */
