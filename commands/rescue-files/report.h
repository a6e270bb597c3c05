/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Messages and exit statuses.
 *
 * What spoils the whole run is fatal. What spoils one file is a "problem": a
 * function returns a string that says what is wrong, or NULL, and the caller that
 * knows the file's path reports it and goes on.
 */
#ifndef GEMCRYPT_FILES_REPORT_H
#define GEMCRYPT_FILES_REPORT_H

#include "util/base.h"

/* Text from the disk, made safe for a terminal. It lasts until the next call. */
const char *printable(const char *string);

/* Say what the result lacks at @path, which makes the status STATUS_INCOMPLETE. */
void report_loss(const char *path, const char *format, ...) __attribute__((format(printf, 2, 3)));

enum status report_status(void);

#endif /* GEMCRYPT_FILES_REPORT_H */
