// SPDX-License-Identifier: GPL-2.0-only
/*
 * The LUKS2 header
 *
 * crypt_format() would look for an AEAD through AF_ALG, which Linux 7.3 restricts,
 * and lay out tags of the wrong size. So it makes a header for AES-XTS, in memory,
 * and the segment is then made to say what the patched cryptsetup would have.
 */

#include <errno.h>
#include <json.h>
#include <openssl/sha.h>
#include <sys/mman.h>
#include <unistd.h>

#include "volume.h"

/* Each of the two copies of the metadata is this, and then JSON. */
struct binary_header {
	char magic_and_version[8];
	uint64_t copy_size;	/* big-endian */
	char other_fields[432];
	uint8_t checksum[64];	/* SHA-256 of the copy, with zeros here */
	char padding[3584];
	char json[];
};

struct crypt_device *header_load(const char *path)
{
	struct crypt_device *cd;

	if (crypt_init(&cd, path) || crypt_load(cd, CRYPT_LUKS2, NULL))
		errx(STATUS_WRONG_DEVICE, "%s has no valid LUKS2 header", path);
	return cd;
}

/* cryptsetup cuts a name at a hyphen, so the module has each such name without it too. */
const char *header_algorithm(const struct gemcrypt_algorithm *algorithm)
{
	const char *name = algorithm->name, *dash = strchr(name, '-');

	return dash ? text("%.*s%s", (int)(dash - name), name, dash + 1) : name;
}

/* Given the first spelling, stock cryptsetup assumes the right sizes, and opens the volume. */
char *header_cipher(const struct cipher *cipher)
{
	return text(cipher_suits_cryptsetup(cipher) ? "%s(aes)-random" : "aes-%s-random",
		    header_algorithm(cipher->algorithm));
}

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

static void set_string(json_object *object, const char *field, const char *value)
{
	if (json_object_object_add(object, field, json_object_new_string(value)))
		die("out of memory");
}

static void rewrite_segment(struct binary_header *copy, const struct segment *seg)
{
	json_object *root = json_tokener_parse(copy->json), *segment;
	json_object *integrity = json_object_new_object();
	size_t size = be64toh(copy->copy_size);
	uint8_t checksum[SHA256_DIGEST_LENGTH];

	if (json_pointer_get(root, "/segments/0", &segment) || !integrity)
		die("cannot parse the new header");
	set_string(segment, "offset", text("%" PRIu64, seg->offset));
	set_string(segment, "encryption", header_cipher(&seg->cipher));
	set_string(integrity, "type", "aead");
	set_string(integrity, "journal_encryption", "none");
	set_string(integrity, "journal_integrity", "none");
	json_object_object_add(segment, "integrity", integrity);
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
	luks->uuid = text("%s", crypt_get_uuid(cd));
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
	struct crypt_device *cd = header_load(text("/proc/self/fd/%d", fd));

	set_pbkdf(cd, opt);
	if (crypt_keyslot_add_by_volume_key(cd, CRYPT_ANY_SLOT, luks->key.data, luks->key.size,
					    passphrase->data, passphrase->size) < 0)
		die("cannot make a keyslot");
	crypt_free(cd);
}

/* Hours may have passed, in which keyslots were added. Return NULL if it is not the same. */
static struct crypt_device *load_anew(const struct luks *luks)
{
	struct crypt_device *cd;

	if (crypt_init(&cd, luks->header))
		return NULL;
	if (!crypt_load(cd, CRYPT_LUKS2, NULL) && !strcmp(crypt_get_uuid(cd), luks->uuid))
		return cd;
	crypt_free(cd);
	return NULL;
}

/* Write the size record, with the layout that is in use. Return 0 or an errno. */
int header_record(struct luks *luks, uint64_t size, uint64_t filled)
{
	struct size_record record = { size, filled, luks->vol.integrity->layout };
	struct crypt_device *cd = load_anew(luks);
	int error = cd ? record_write(&record, cd) : EIO;

	crypt_free(cd);
	if (!error)
		luks->vol.record = record;
	return error;
}

void header_record_or_die(struct luks *luks, uint64_t size, uint64_t filled)
{
	errno = header_record(luks, size, filled);
	if (errno)
		die_errno("cannot record the volume's size in %s", luks->header);
}

void header_mark_finished(const struct luks *luks)
{
	struct crypt_device *cd = load_anew(luks);

	/* The user may have changed the labels meanwhile. */
	if (!cd || (!strcmp(crypt_get_subsystem(cd), UNFINISHED) &&
		    crypt_set_label(cd, text("%s", crypt_get_label(cd)), NULL)))
		die("cannot mark %s as finished", luks->header);
	crypt_free(cd);
}
