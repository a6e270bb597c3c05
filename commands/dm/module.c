// SPDX-License-Identifier: GPL-2.0-only

#include <unistd.h>

#include "dm/module.h"
#include "util/spawn.h"

#define MODULE_IN_SYSFS	"/sys/module/gemcrypt"

/* Failing to load the module and refusing it look the same from here. */
_Noreturn void module_lacks(const char *name)
{
	if (!access(MODULE_IN_SYSFS, F_OK))
		errx(STATUS_FAILED,
		     "the gemcrypt module that is loaded has no %s(aes): it is too old; run gemcrypt-check",
		     name);
	errx(STATUS_FAILED,
	     "the kernel has no %s(aes): the gemcrypt module is missing, or the kernel refused it, as Secure Boot does until its key is enrolled; run gemcrypt-check",
	     name);
}

/* Ask for the module by the name that the kernel would use. */
void module_require(const struct cipher *cipher)
{
	const char *name = cipher_bare_name(cipher->algorithm);
	char *const argv[] = { "/sbin/modprobe", "-q", text("crypto-%s", name), NULL };

	if (access(MODULE_IN_SYSFS, F_OK))
		free(spawn_output(argv));
	if (access(MODULE_IN_SYSFS, F_OK))
		module_lacks(name);
}
