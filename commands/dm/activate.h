/* SPDX-License-Identifier: GPL-2.0-only */
/* Loading dm-crypt over dm-integrity, with the names, UUIDs and parameters of cryptsetup */
#ifndef GEMCRYPT_DM_ACTIVATE_H
#define GEMCRYPT_DM_ACTIVATE_H

#include "disk/luks.h"
#include "dm/active.h"

/* libcryptsetup has this from 2.8. */
#ifndef CRYPT_ACTIVATE_HIGH_PRIORITY
#define CRYPT_ACTIVATE_HIGH_PRIORITY	(UINT32_C(1) << 28)
#endif

void activate(const struct luks *luks, const char *name, uint32_t flags, uint64_t size);
void activate_resized(const struct luks *luks, const struct active *active, uint64_t size);

#endif /* GEMCRYPT_DM_ACTIVATE_H */
