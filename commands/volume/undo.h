/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The file in which repair saves what it overwrites, and repair --undo. The file is
 *
 *	"gemcrypt-undo UUID\n" | piece | piece | ... | the SHA-256 of all that
 *
 * A piece is a line "OFFSET LENGTH", and then its bytes. The first is the superblock, and
 * the second the journal. Bytes that could not be read are saved as zeros. The start of the
 * hash is the file's ID, which repair leaves in the journal: see struct note.
 */
#ifndef GEMCRYPT_VOLUME_UNDO_H
#define GEMCRYPT_VOLUME_UNDO_H

#include "disk/luks.h"
#include "volume/options.h"

void undo_save(const struct luks *luks, const char *path, uint8_t *id);
enum status action_undo(const struct options *opt);

#endif /* GEMCRYPT_VOLUME_UNDO_H */
