// SPDX-License-Identifier: GPL-2.0-only

#include <linux/keyctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "unlock/keyring.h"

/* Return the content of the "user" key @name, or no data. */
struct secret keyring_read(const char *name)
{
	long key = syscall(SYS_request_key, "user", name, NULL, 0);
	struct secret content = secret_new(MAX_KEYRING_SIZE);
	long size = syscall(SYS_keyctl, KEYCTL_READ, key, content.data, content.size);

	content.size = size;
	if (size >= 0)
		return content;
	crypt_safe_free(content.data);
	return (struct secret){};
}

/*
 * Put a key in the user's keyring for @seconds, or not at all. A process may be allowed to add
 * a key there, and yet not to set its time. So the key gets that first, in our own keyring.
 */
void keyring_lend(const char *name, const void *content, size_t size, unsigned int seconds)
{
	long key = syscall(SYS_add_key, "user", name, content, size, KEY_SPEC_THREAD_KEYRING);

	if (!syscall(SYS_keyctl, KEYCTL_SET_TIMEOUT, key, seconds))
		syscall(SYS_keyctl, KEYCTL_LINK, key, KEY_SPEC_USER_KEYRING);
	syscall(SYS_keyctl, KEYCTL_UNLINK, key, KEY_SPEC_THREAD_KEYRING);
}
