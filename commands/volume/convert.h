/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * reencrypt's work on the sectors. It goes over all of them each time that it runs, and rewrites
 * those that pass under the old key. So it relies on nothing that an earlier run has noted.
 */
#ifndef GEMCRYPT_VOLUME_CONVERT_H
#define GEMCRYPT_VOLUME_CONVERT_H

#include "disk/log.h"
#include "volume/damage.h"

struct conversion {
	const struct luks *luks;
	uint64_t size;
	struct damage damage;
	struct log log;
};

_Noreturn void conversion_stop(const struct conversion *c, const char *why);
void conversion_run(struct conversion *c);
void conversion_blank_damage(const struct conversion *c);

#endif /* GEMCRYPT_VOLUME_CONVERT_H */
