/* SPDX-License-Identifier: GPL-2.0-only */
/* Writing the archive, through libarchive. Every failure is fatal. */
#ifndef GEMCRYPT_FILES_PAX_H
#define GEMCRYPT_FILES_PAX_H

#include <archive.h>
#include <archive_entry.h>

#include "output.h"

struct archive *pax_open(struct output *out);
void pax_close(struct archive *pax);

/* A member's header, and then as many bytes as its size, those of its holes included */
void pax_write_header(struct archive *pax, struct archive_entry *entry);
void pax_write(struct archive *pax, const void *bytes, size_t size);
void pax_write_zeros(struct archive *pax, uint64_t size);

#endif /* GEMCRYPT_FILES_PAX_H */
