/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Making a LUKS2 header, and changing what it says of the volume
 *
 * crypt_format() would look for an AEAD through AF_ALG, which Linux 7.3 restricts,
 * and lay out tags of the wrong size. So it makes a header for AES-XTS, in memory,
 * and the segment is then made to say what the patched cryptsetup would have.
 */
#ifndef GEMCRYPT_VOLUME_HEADER_EDIT_H
#define GEMCRYPT_VOLUME_HEADER_EDIT_H

#include "disk/luks.h"
#include "volume/options.h"

int header_create(const struct options *opt, struct luks *luks, uint64_t size);
void header_add_keyslot(int fd, const struct options *opt, const struct luks *luks,
			const struct secret *passphrase);
int header_record(struct luks *luks, uint64_t size, uint64_t filled);
void header_record_or_die(struct luks *luks, uint64_t size, uint64_t filled);
void header_store_flags(const struct luks *luks, uint32_t flags);
void header_mark_finished(const struct luks *luks);

#endif /* GEMCRYPT_VOLUME_HEADER_EDIT_H */
