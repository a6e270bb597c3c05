/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Writing dm-integrity's own parts of a device: the superblock, the journal and single records.
 * batch.h writes sectors. A function that does not return an errno exits if a write fails.
 */
#ifndef GEMCRYPT_DISK_WRITER_H
#define GEMCRYPT_DISK_WRITER_H

#include "disk/luks.h"

int write_sync(const struct luks *luks);
void write_note(const struct luks *luks, const struct note *note);
void write_journal(const struct luks *luks);
void write_void_journal(const struct luks *luks, struct note *note);
void write_empty_journal(const struct luks *luks, struct note *note);
void write_superblock(const struct luks *luks, uint64_t size);
void write_from_journal(const struct luks *luks, uint64_t size);
int write_end_mark(const struct luks *luks, uint64_t size);
int write_blank_records(const struct luks *luks, uint64_t block, uint64_t end);

#endif /* GEMCRYPT_DISK_WRITER_H */
