/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The fscrypt tool's chain of keys: a passphrase or a raw key opens a protector's
 * key, and that opens the master key in a slot of the policy.
 */
#ifndef GEMCRYPT_FILES_PROTECTOR_H
#define GEMCRYPT_FILES_PROTECTOR_H

#include "util/secret.h"
#include "metadata.pb-c.h"

/* Of two answers, the later one here is the more useful. */
enum verdict { KEY_UNTESTED, KEY_WRONG, KEY_RIGHT };

/* KEY_RIGHT fills in @master. KEY_UNTESTED comes with a message. */
enum verdict protector_open(struct secret *master, const ProtectorFile *protector,
			    const PolicyFile__Slot *slot, const struct secret *given);

#endif /* GEMCRYPT_FILES_PROTECTOR_H */
