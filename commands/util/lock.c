// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "util/lock.h"

#define LOCK_DIRECTORY	"/run/cryptsetup"

/* Wait for the lock. Return what to close, or -1 if there can be no such file. */
int lock_named(const char *name)
{
	const char *path = text(LOCK_DIRECTORY "/%s", name);
	struct stat held, named;

	mkdir(LOCK_DIRECTORY, 0700);
	for (;;) {
		int lock = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);

		/* libcryptsetup deletes a lock's file when it is done. */
		if (lock < 0 || flock(lock, LOCK_EX) || fstat(lock, &held) ||
		    (!stat(path, &named) && named.st_ino == held.st_ino))
			return lock;
		close(lock);
	}
}
