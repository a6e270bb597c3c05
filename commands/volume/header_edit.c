// SPDX-License-Identifier: GPL-2.0-only

#include <sys/mman.h>
#include <unistd.h>

#include "disk/draft.h"
#include "disk/fields.h"
#include "volume/header_edit.h"

/*
 * dm-crypt allocates memory for each write's tags, and keeps none in reserve. A task that is
 * swapping may take the kernel's last pages, but a workqueue may not. So with the workqueue, swap
 * on an authenticated volume hangs the machine when memory runs out.
 */
#define SAFE_FOR_SWAP	CRYPT_ACTIVATE_NO_WRITE_WORKQUEUE

static void set_pbkdf(struct crypt_device *cd, const struct options *opt)
{
	const struct crypt_pbkdf_type *defaults = opt->pbkdf ?
		crypt_get_pbkdf_type_params(opt->pbkdf) : crypt_get_pbkdf_default(CRYPT_LUKS2);
	struct crypt_pbkdf_type pbkdf;

	if (!defaults)
		die("--pbkdf is argon2id, argon2i or pbkdf2");
	pbkdf = *defaults;
	pbkdf.time_ms = opt->iter_time ?: pbkdf.time_ms;
	pbkdf.max_memory_kb = opt->pbkdf_memory ?: pbkdf.max_memory_kb;
	pbkdf.parallel_threads = opt->pbkdf_parallel ?: pbkdf.parallel_threads;
	if (opt->pbkdf_force_iterations) {
		pbkdf.iterations = opt->pbkdf_force_iterations;
		pbkdf.time_ms = 0;
		pbkdf.flags |= CRYPT_PBKDF_NO_BENCHMARK;
	}
	if (crypt_set_pbkdf_type(cd, &pbkdf))
		die("these costs do not suit %s", pbkdf.type);
}

static void rewrite_segment(int fd, const struct segment *seg)
{
	json_object *integrity = json_object_new_object(), *segment;
	struct header header;

	draft_load(&header, fd);
	segment = header_segment(&header, 0);
	field_set_long(segment, "offset", seg->offset);
	field_set_string(segment, "encryption", cipher_header_spelling(&seg->cipher));
	field_set_string(integrity, "type", "aead");
	field_set_string(integrity, "journal_encryption", "none");
	field_set_string(integrity, "journal_integrity", "none");
	field_set(segment, "integrity", integrity);
	draft_set_json(fd, header.json);
	header_free(&header);
}

/* Return a file in memory that starts with @size bytes of header, marked UNFINISHED. */
int header_create(const struct options *opt, struct luks *luks, uint64_t size)
{
	struct crypt_params_luks2 params = {
		.sector_size = luks->seg->sector_size,
		.label = opt->label,
		.subsystem = UNFINISHED,
	};
	int fd = memfd_create("header", MFD_CLOEXEC);
	struct crypt_device *cd;

	if (fd < 0 || ftruncate(fd, size + luks->seg->sector_size) ||
	    crypt_init(&cd, text("/proc/self/fd/%d", fd)))
		die_errno("cannot make a header");
	set_pbkdf(cd, opt);
	if (crypt_set_data_offset(cd, size / SECTOR_SIZE) ||
	    crypt_format(cd, CRYPT_LUKS2, "aes", "xts-plain64", opt->uuid, luks->key.data,
			 luks->key.size, &params) ||
	    crypt_persistent_flags_set(cd, CRYPT_FLAGS_ACTIVATION, SAFE_FOR_SWAP) ||
	    record_write(&luks->vol.record, cd))
		die("cannot make a header of %" PRIu64 " bytes", size);
	luks->header.uuid = text("%s", crypt_get_uuid(cd));
	crypt_free(cd);

	rewrite_segment(fd, luks->seg);
	return fd;
}

void header_add_keyslot(int fd, const struct options *opt, const struct luks *luks,
			const struct secret *passphrase)
{
	int slot = opt->key.keyslot == ANY_KEYSLOT ? 0 : opt->key.keyslot;
	struct header header;

	draft_load(&header, fd);
	set_pbkdf(header.cd, opt);
	if (crypt_keyslot_add_by_volume_key(header.cd, slot, luks->key.data, luks->key.size,
					    passphrase->data, passphrase->size) < 0)
		die("cannot make a keyslot");
	header_free(&header);
}

/* Hours may have passed, in which keyslots were added. Return false if it is not the same. */
static bool load_anew(struct header *header, const struct luks *luks)
{
	return header_load(header, luks->header.path) == HEADER_LUKS2 &&
	       !strcmp(header->uuid, luks->header.uuid);
}

/* Write the size record, with the layout that is in use. Return 0 or an errno. */
int header_record(struct luks *luks, uint64_t size, uint64_t filled)
{
	struct size_record record = { size, filled, luks->vol.integrity->layout };
	struct header header;
	int error = load_anew(&header, luks) ? record_write(&record, header.cd) : EIO;

	header_free(&header);
	if (!error)
		luks->vol.record = record;
	return error;
}

void header_record_or_die(struct luks *luks, uint64_t size, uint64_t filled)
{
	errno = header_record(luks, size, filled);
	if (errno)
		die_errno("cannot record the volume's size in %s", luks->header.path);
}

/* Store the options of open that the volume is to have by default, and no others. */
void header_store_flags(const struct luks *luks, uint32_t flags)
{
	struct header header;
	uint32_t before, stored;

	if (!load_anew(&header, luks) ||
	    crypt_persistent_flags_get(header.cd, CRYPT_FLAGS_ACTIVATION, &before) ||
	    crypt_persistent_flags_set(header.cd, CRYPT_FLAGS_ACTIVATION, flags) ||
	    crypt_persistent_flags_get(header.cd, CRYPT_FLAGS_ACTIVATION, &stored))
		die("cannot store the options in %s", luks->header.path);
	if (stored != flags) {
		crypt_persistent_flags_set(header.cd, CRYPT_FLAGS_ACTIVATION, before);
		die("--perf-high_priority cannot be stored, as that needs libcryptsetup 2.8");
	}
	header_free(&header);
}

void header_mark_finished(const struct luks *luks)
{
	struct header header;

	/* The user may have changed the labels meanwhile. */
	if (!load_anew(&header, luks) ||
	    (!strcmp(crypt_get_subsystem(header.cd), UNFINISHED) &&
	     crypt_set_label(header.cd, text("%s", crypt_get_label(header.cd)), NULL)))
		die("cannot mark %s as finished", luks->header.path);
	header_free(&header);
}
