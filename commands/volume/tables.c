// SPDX-License-Identifier: GPL-2.0-only
/* dm-crypt over dm-integrity, with the names, UUIDs and parameters that cryptsetup gives them */

#include <errno.h>
#include <linux/keyctl.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/wait.h>
#include <unistd.h>

#include "volume.h"

#define MODULE_IN_SYSFS	"/sys/module/gemcrypt"

static const struct {
	uint32_t flag;
	const char *word;
} crypt_options[] = {
	{ CRYPT_ACTIVATE_SAME_CPU_CRYPT,		"same_cpu_crypt" },
	{ CRYPT_ACTIVATE_SUBMIT_FROM_CRYPT_CPUS,	"submit_from_crypt_cpus" },
	{ CRYPT_ACTIVATE_NO_READ_WORKQUEUE,		"no_read_workqueue" },
	{ CRYPT_ACTIVATE_NO_WRITE_WORKQUEUE,		"no_write_workqueue" },
	{ CRYPT_ACTIVATE_HIGH_PRIORITY,			"high_priority" },
};

const char *tables_uuid(const char *luks_uuid, const char *type, const char *name)
{
	char digits[40] = "", *end = digits;

	for (const char *c = luks_uuid; *c && end < digits + sizeof(digits) - 1; c++)
		if (*c != '-')
			*end++ = *c;
	return text("CRYPT-%s-%s-%s", type, digits, name);
}

static void check_loaded(int error, const char *target)
{
	if (error)
		die("the kernel refused the dm-%s table (%s); its log says why", target,
		    strerror(error));
}

/* Failing to load the module and refusing it look the same from here. */
static _Noreturn void no_cipher(const char *name)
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
void tables_require_cipher(const struct cipher *cipher)
{
	const char *name = header_algorithm(cipher->algorithm);
	char *const argv[] = { "/sbin/modprobe", "-q", text("crypto-%s", name), NULL };
	pid_t child;

	if (access(MODULE_IN_SYSFS, F_OK) &&
	    !posix_spawn(&child, argv[0], NULL, NULL, argv, environ))
		waitpid(child, NULL, 0);
	if (access(MODULE_IN_SYSFS, F_OK))
		no_cipher(name);
}

/*
 * @rest follows the key in the table. The key goes by way of this thread's keyring, so
 * that not even root can read it back.
 */
static int prepare_crypt(const struct luks *luks, const char *name, uint32_t flags, uint64_t size,
			 const char *spec, const char *rest)
{
	const char *description = text("cryptsetup:%s-d0", luks->uuid);
	long key = syscall(SYS_add_key, "logon", description, luks->key.data, luks->key.size,
			   KEY_SPEC_THREAD_KEYRING);
	int error;

	if (key < 0)
		die_errno("cannot give the key to the kernel");
	error = mapping_prepare(name, flags, size, "crypt",
				text("%s :%zu:logon:%s %s", spec, luks->key.size, description,
				     rest));
	syscall(SYS_keyctl, KEYCTL_UNLINK, key, KEY_SPEC_THREAD_KEYRING);
	if (error == ENOENT)
		no_cipher(luks->seg->cipher.algorithm->name);
	return error;
}

static int prepare_new_crypt(const struct luks *luks, const char *name, uint32_t flags,
			     uint64_t size, dev_t tags)
{
	const struct segment *seg = luks->seg;
	const char *options = text("integrity:%zu:aead sector_size:%zu",
				   cipher_record_size(&seg->cipher), seg->sector_size);
	int count = 2;

	for (size_t i = 0; i < COUNT(crypt_options); i++) {
		if (!(flags & crypt_options[i].flag))
			continue;
		options = text("%s %s", options, crypt_options[i].word);
		count++;
	}
	return prepare_crypt(luks, name, flags, size,
			     text("capi:%s(aes)-random", header_algorithm(seg->cipher.algorithm)),
			     text("%" PRIu64 " %u:%u 0 %d %s", seg->iv_offset, major(tags),
				  minor(tags), count, options));
}

/* Make the provisional devices @name and @name_dif. */
void tables_load(const struct luks *luks, const char *name, uint32_t flags, uint64_t size)
{
	const char *tags_name = text("%s" TAGS_SUFFIX, name);
	dev_t tags = mapping_create(tags_name, tables_uuid(luks->uuid, "SUBDEV", tags_name));
	int error;

	/* cryptsetup adds fix_hmac, which changes nothing here, and which Linux 5.10 refuses. */
	error = mapping_prepare(tags_name, flags, size, "integrity",
				text("%u:%u %" PRIu64 " %zu %c 2 block_size:%zu fix_padding",
				     major(luks->dev.number), minor(luks->dev.number),
				     luks->seg->offset / SECTOR_SIZE,
				     cipher_record_size(&luks->seg->cipher),
				     flags & CRYPT_ACTIVATE_NO_JOURNAL ? 'D' : 'J',
				     luks->seg->sector_size));
	check_loaded(error ?: mapping_resume(tags_name, CRYPT_ACTIVATE_PRIVATE), "integrity");

	mapping_create(name, tables_uuid(luks->uuid, "LUKS2", name));
	error = prepare_new_crypt(luks, name, flags, size, tags);
	/* A hint about speed must not keep a machine from booting its older kernel. */
	if (error == EINVAL && flags & CRYPT_ACTIVATE_HIGH_PRIORITY) {
		warnx("going on without high_priority, which needs Linux 6.10");
		error = prepare_new_crypt(luks, name, flags & ~CRYPT_ACTIVATE_HIGH_PRIORITY, size,
					  tags);
	}
	check_loaded(error ?: mapping_resume(name, 0), "crypt");
}

/* Resuming would end a luksSuspend, which may have come at any time since resize began. */
void tables_resize(const struct luks *luks, const struct active *active, uint64_t size)
{
	const char *name = active->crypt.name;
	struct active now;

	check_loaded(prepare_crypt(luks, name, 0, size, active->spec, active->rest), "crypt");
	active_find(&now, name);
	if (now.crypt.suspended) {
		mapping_abandon(name);
		errx(STATUS_BUSY, "%s is suspended: resume it, and run this again", name);
	}
	check_loaded(mapping_resume(name, 0), "crypt");
}
