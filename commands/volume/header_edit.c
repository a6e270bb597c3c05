// SPDX-License-Identifier: GPL-2.0-only

#include <openssl/sha.h>
#include <sys/mman.h>
#include <unistd.h>

#include "disk/fields.h"
#include "volume/header_edit.h"

/* Each of the two copies of the metadata is this, and then JSON. */
struct binary_header {
	char magic_and_version[8];
	uint64_t copy_size;	/* big-endian */
	char other_fields[432];
	uint8_t checksum[64];	/* SHA-256 of the copy, with zeros here */
	char padding[3584];
	char json[];
};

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

static void rewrite_segment(struct binary_header *copy, const struct segment *seg)
{
	json_object *root = json_tokener_parse(copy->json), *segment;
	json_object *integrity = json_object_new_object();
	size_t size = be64toh(copy->copy_size);
	uint8_t checksum[SHA256_DIGEST_LENGTH];

	if (json_pointer_get(root, "/segments/0", &segment))
		die("cannot parse the new header");
	field_set_long(segment, "offset", seg->offset);
	field_set_string(segment, "encryption", cipher_header_spelling(&seg->cipher));
	field_set_string(integrity, "type", "aead");
	field_set_string(integrity, "journal_encryption", "none");
	field_set_string(integrity, "journal_integrity", "none");
	field_set(segment, "integrity", integrity);
	strncpy(copy->json, json_object_to_json_string_ext(root, JSON_C_TO_STRING_NOSLASHESCAPE),
		size - sizeof(*copy) - 1);
	json_object_put(root);

	memset(copy->checksum, 0, sizeof(copy->checksum));
	SHA256((void *)copy, size, checksum);
	memcpy(copy->checksum, checksum, sizeof(checksum));
}

/* How many bytes the two copies of the metadata take, before the keyslots */
size_t header_metadata_size(const void *header)
{
	return 2 * be64toh(((const struct binary_header *)header)->copy_size);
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
	struct binary_header *first;
	struct crypt_device *cd;

	if (fd < 0 || ftruncate(fd, size + luks->seg->sector_size) ||
	    crypt_init(&cd, text("/proc/self/fd/%d", fd)))
		die_errno("cannot make a header");
	set_pbkdf(cd, opt);
	if (crypt_set_data_offset(cd, size / SECTOR_SIZE) ||
	    crypt_format(cd, CRYPT_LUKS2, "aes", "xts-plain64", NULL, luks->key.data,
			 luks->key.size, &params) ||
	    record_write(&luks->vol.record, cd))
		die("cannot make a header of %" PRIu64 " bytes", size);
	luks->header.uuid = text("%s", crypt_get_uuid(cd));
	crypt_free(cd);

	first = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (first == MAP_FAILED)
		die_errno("cannot make a header");
	rewrite_segment(first, luks->seg);
	rewrite_segment((void *)first + be64toh(first->copy_size), luks->seg);
	munmap(first, size);
	return fd;
}

void header_add_keyslot(int fd, const struct options *opt, const struct luks *luks,
			const struct secret *passphrase)
{
	struct header header;

	if (header_load(&header, text("/proc/self/fd/%d", fd)) != HEADER_LUKS2)
		die("cannot parse the new header");
	set_pbkdf(header.cd, opt);
	if (crypt_keyslot_add_by_volume_key(header.cd, CRYPT_ANY_SLOT, luks->key.data,
					    luks->key.size, passphrase->data, passphrase->size) < 0)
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
