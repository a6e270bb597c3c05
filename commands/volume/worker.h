/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A second thread, which seals one batch while the first thread writes another. It lasts until
 * the program ends, because a new thread may start on its maker's CPU and wait there.
 */
#ifndef GEMCRYPT_VOLUME_WORKER_H
#define GEMCRYPT_VOLUME_WORKER_H

#include "util/base.h"

void worker_start(void (*job)(void *), void *argument);
void worker_wait(void);

#endif /* GEMCRYPT_VOLUME_WORKER_H */
