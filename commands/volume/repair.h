/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * gemcrypt-volume repair: rebuild dm-integrity's superblock and journal, and the size
 * record. It leaves the kernel nothing to replay, and so nothing to fail at.
 *
 * A repair can itself be cut short, and running it again must then finish it. The danger is
 * the journal, which takes many writes to empty: a second run would take what is left of it
 * for the volume's last writes, and copy old data over new. So the steps are:
 *
 * 1. Copy the journal's good entries to their places.
 * 2. Put a note in the journal's first sector, in one write. It says that no entry counts any
 *    more, and whether data was lost, which a second run could no longer find out.
 * 3. Empty the journal, and write the superblock and the size record.
 * 4. Take the note back.
 *
 * Each step is on the disk before the next begins.
 */
#ifndef GEMCRYPT_VOLUME_REPAIR_H
#define GEMCRYPT_VOLUME_REPAIR_H

#include "volume/options.h"

enum status action_repair(const struct options *opt);

#endif /* GEMCRYPT_VOLUME_REPAIR_H */
