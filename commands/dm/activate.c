// SPDX-License-Identifier: GPL-2.0-only

#include <linux/keyctl.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "dm/activate.h"
#include "dm/kernel_log.h"
#include "dm/module.h"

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

static void check_loaded(int error, const char *target)
{
	if (error)
		die("the kernel refused the dm-%s table (%s); its log says why", target,
		    strerror(error));
}

/* Where there is no keyring, as in most containers, the table itself has to carry the key. */
static int prepare_with_key(const struct luks *luks, const char *name, uint32_t flags,
			    uint64_t size, const char *spec, const char *rest)
{
	struct secret table = secret_new(strlen(spec) + 2 * luks->key.size + strlen(rest) + 3);
	char *end = table.data + sprintf(table.data, "%s ", spec);
	int error;

	for (size_t i = 0; i < luks->key.size; i++)
		end += sprintf(end, "%02hhx", luks->key.data[i]);
	sprintf(end, " %s", rest);
	error = mapping_prepare(name, flags, size, "crypt", table.data);
	crypt_safe_free(table.data);
	return error;
}

/*
 * @rest follows the key in the table. The key goes by way of this thread's keyring, so
 * that not even root can read it back.
 */
static int prepare_crypt(const struct luks *luks, const char *name, uint32_t flags, uint64_t size,
			 const char *spec, const char *rest)
{
	const char *description = text("cryptsetup:%s-d0", luks->header.uuid);
	long key = syscall(SYS_add_key, "logon", description, luks->key.data, luks->key.size,
			   KEY_SPEC_THREAD_KEYRING);
	int error;

	if (key < 0) {
		error = prepare_with_key(luks, name, flags, size, spec, rest);
	} else {
		error = mapping_prepare(name, flags, size, "crypt",
					text("%s :%zu:logon:%s %s", spec, luks->key.size,
					     description, rest));
		syscall(SYS_keyctl, KEYCTL_UNLINK, key, KEY_SPEC_THREAD_KEYRING);
	}
	if (error == ENOENT)
		module_lacks(luks->seg->cipher.algorithm->name);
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
			     text("capi:%s(aes)-random", cipher_bare_name(seg->cipher.algorithm)),
			     text("%" PRIu64 " %u:%u 0 %d %s", seg->iv_offset, major(tags),
				  minor(tags), count, options));
}

/* Make the provisional devices @name and @name_dif. */
void activate(const struct luks *luks, const char *name, uint32_t flags, uint64_t size)
{
	const char *tags_name = text("%s" TAGS_SUFFIX, name);
	const char *uuid = luks->header.uuid;
	dev_t tags = mapping_create(tags_name, mapping_uuid(uuid, "SUBDEV", tags_name));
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

	kernel_log_mark(mapping_create(name, mapping_uuid(uuid, "LUKS2", name)), uuid, LOG_OPENED);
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
void activate_resized(const struct luks *luks, const struct active *active, uint64_t size)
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
