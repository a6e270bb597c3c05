/* SPDX-License-Identifier: GPL-2.0-only */
/* The exit statuses of gemcrypt-rescue and gemcrypt-rescue-files */
#ifndef GEMCRYPT_RESCUE_STATUS_H
#define GEMCRYPT_RESCUE_STATUS_H

enum status {
	STATUS_OK,
	STATUS_FAILED,
	STATUS_USAGE,
	STATUS_WRONG_KEY,
	STATUS_INCOMPLETE,
};

#endif /* GEMCRYPT_RESCUE_STATUS_H */
