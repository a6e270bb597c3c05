/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * --resume: where an earlier run stopped. Nothing is recorded, so the output is
 * compared with the plaintext, which also shows whether it is this copy at all.
 */
#ifndef GEMCRYPT_RESCUE_RESUME_H
#define GEMCRYPT_RESCUE_RESUME_H

#include "disk/volume.h"
#include "rescue/output.h"

void resume_find(struct output *out, const struct volume *vol, const struct options *opt);

#endif /* GEMCRYPT_RESCUE_RESUME_H */
