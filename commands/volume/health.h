/* SPDX-License-Identifier: GPL-2.0-only */
/* What is known of damage to a volume, from its scrubs and from the kernel's log */
#ifndef GEMCRYPT_VOLUME_HEALTH_H
#define GEMCRYPT_VOLUME_HEALTH_H

#include "dm/kernel_log.h"
#include "volume/history.h"

/* For a closed volume, only the history is filled in. */
struct health {
	struct history history;
	struct failures failures;
};

void health_find(struct health *health, const struct active *active, const struct kernel_log *log);
const char *health_word(const struct health *health);
void health_print(const struct health *health, uint64_t size);
void health_report(const struct health *health, json_object *report);

#endif /* GEMCRYPT_VOLUME_HEALTH_H */
