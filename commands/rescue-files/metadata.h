/* SPDX-License-Identifier: GPL-2.0-only */
/* Finding and unpacking the files that the fscrypt tool keeps in a .fscrypt folder */
#ifndef GEMCRYPT_FILES_METADATA_H
#define GEMCRYPT_FILES_METADATA_H

#include "device.h"
#include "metadata.pb-c.h"
#include "policy.h"

/* Either may hold a policy or a protector, and one's copy may be older or damaged. */
enum place { ON_DEVICE, IN_FOLDER, PLACES };

struct metadata {
	const struct device *dev;
	const char *folder;		/* from --metadata, or NULL */
	bool damaged;			/* a file that was asked for could not be read */
};

void metadata_open(struct metadata *meta, const struct device *dev, const char *folder);

/* These return NULL if the file is not there; also, with a message, if it cannot be read. */
PolicyFile *metadata_policy(struct metadata *meta, enum place place, const struct policy *policy);
ProtectorFile *metadata_protector(struct metadata *meta, enum place place, const char *id);

#endif /* GEMCRYPT_FILES_METADATA_H */
