/* SPDX-License-Identifier: GPL-2.0-only */
/* The commands' exit statuses */
#ifndef GEMCRYPT_UTIL_STATUS_H
#define GEMCRYPT_UTIL_STATUS_H

enum status {
	STATUS_OK = 0,
	STATUS_FAILED = 1,

	/* gemcrypt-volume's. Up to 5, they are the same as cryptsetup's. */
	STATUS_DENIED = 2,
	STATUS_WRONG_DEVICE = 4,
	STATUS_BUSY = 5,
	STATUS_DAMAGED = 6,

	/* Those of gemcrypt-rescue and gemcrypt-rescue-files */
	STATUS_USAGE = 2,
	STATUS_WRONG_KEY = 3,
	STATUS_INCOMPLETE = 4,
};

#endif /* GEMCRYPT_UTIL_STATUS_H */
