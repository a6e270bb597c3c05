// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "disk/fields.h"
#include "disk/header.h"
#include "util/io.h"

#define MAX_HEADER_SIZE	(136 << 20)	/* two copies of the metadata, and keyslots */
#define MAGIC		"LUKS\xba\xbe"

/* With these old libraries there is no gemcrypt-volume, and nothing else minds the label. */
#if LIBCRYPTSETUP_MINOR < 5
#define crypt_get_subsystem(cd)	((void)(cd), NULL)
#endif

/*
 * libcryptsetup aligns its buffers to the file system's block size, and so fails
 * where that is no power of two, as in a virtual machine's 9p share. There, return
 * the name of a copy of the header in memory.
 */
static const char *readable_path(const char *path, int fd)
{
	struct statvfs fs;
	off_t done = 0;
	struct stat st;
	int copy;

	if (fstat(fd, &st) || !S_ISREG(st.st_mode) ||
	    fstatvfs(fd, &fs) || !(fs.f_bsize & (fs.f_bsize - 1)))
		return path;

	copy = memfd_create("header", 0);
	if (copy < 0)
		die_errno("cannot copy the header of %s", path);
	/* An error may lie beyond the header, so leave the verdict to the library. */
	while (done < MAX_HEADER_SIZE && sendfile(copy, fd, &done, MAX_HEADER_SIZE - done) > 0)
		;
	return text("/proc/self/fd/%d", copy);
}

static json_object *read_json(struct crypt_device *cd, int fd)
{
#if LIBCRYPTSETUP_MINOR < 4
	/* This library keeps its JSON to itself. The first copy's follows the binary header. */
	char *json = allocated(calloc(1, 4 << 20));
	json_object *root = pread(fd, json, (4 << 20) - 1, 4096) > 0 ? json_tokener_parse(json) :
								       NULL;

	free(json);
	return root;
#else
	const char *json;

	return crypt_dump_json(cd, &json, 0) ? NULL : json_tokener_parse(json);
#endif
}

static enum header_kind load(struct header *header, int fd)
{
	char magic[sizeof(MAGIC)] = "";

	if (crypt_init(&header->cd, readable_path(header->path, fd)) ||
	    crypt_load(header->cd, CRYPT_LUKS, NULL)) {
		errno = read_at(fd, magic, strlen(MAGIC), 0);
		if (errno && errno != ENXIO)
			return HEADER_UNREADABLE;
		return strcmp(magic, MAGIC) ? HEADER_NONE : HEADER_DAMAGED;
	}
	header->uuid = text("%s", crypt_get_uuid(header->cd));
	if (strcmp(crypt_get_type(header->cd), CRYPT_LUKS2))
		return HEADER_LUKS1;
	header->json = read_json(header->cd, fd);
	if (!header->json)
		return HEADER_DAMAGED;
	record_read(&header->record, header->cd);
	header->unfinished = !strcmp(crypt_get_subsystem(header->cd) ?: "", UNFINISHED) ||
			     record_shows_unfinished_format(&header->record);
	return HEADER_LUKS2;
}

/* Call header_free() whatever the result. */
enum header_kind header_load(struct header *header, const char *path)
{
	/* A FIFO would keep a plain open() waiting. */
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC), error;
	enum header_kind kind;
	struct stat st;

	*header = (struct header){ .path = path };
	if (fd < 0 || fstat(fd, &st))
		return HEADER_UNREADABLE;
	kind = S_ISREG(st.st_mode) || S_ISBLK(st.st_mode) ? load(header, fd) : HEADER_NONE;
	error = errno;
	close(fd);
	errno = error;
	return kind;
}

void header_free(struct header *header)
{
	json_object_put(header->json);
	crypt_free(header->cd);
}

/*
 * Merely loading a LUKS2 header rewrites whichever of its two copies is damaged. After this
 * call it does not, and no header can be written.
 */
void headers_only_read(void)
{
	if (crypt_metadata_locking(NULL, 0))
		die("cannot make libcryptsetup read-only");
}

/* The features that a program must have to use the volume, as a list of strings, or NULL */
json_object *header_requirements(const struct header *header)
{
	return field(field(field(header->json, "config"), "requirements"), "mandatory");
}

/* Whether cryptsetup is encrypting, decrypting or reencrypting the volume in place */
bool header_is_in_transition(const struct header *header)
{
	return crypt_reencrypt_status(header->cd, NULL) != CRYPT_REENCRYPT_NONE;
}

/* Segments are numbered from 0 in the plaintext's order, and the backups come last. */
json_object *header_segment(const struct header *header, int number)
{
	return field(field(header->json, "segments"), text("%d", number));
}

/* The digest that checks a segment's key, and lists the keyslots that hold it, or NULL */
json_object *header_digest(const struct header *header, int segment)
{
	json_object_iter digest;

	json_object_object_foreachC(field(header->json, "digests"), digest)
		if (field_lists(field(digest.val, "segments"), text("%d", segment)))
			return digest.val;
	return NULL;
}

/* libcryptsetup before 2.8 opens a keyslot under cipher_null with any passphrase. */
bool header_keyslot_is_unprotected(const struct header *header, int slot)
{
	size_t key_size;

	return crypt_keyslot_status(header->cd, slot) > CRYPT_SLOT_INACTIVE &&
	       strcasestr(crypt_keyslot_get_encryption(header->cd, slot, &key_size) ?: "", "null");
}

static bool has_flag(json_object *segment, const char *prefix)
{
	json_object *flags = field(segment, "flags");

	for (size_t i = 0; field_item(flags, i); i++)
		if (starts_with(field_item(flags, i), prefix))
			return true;
	return false;
}

static const char *parse_segment(const struct header *header, struct segment *seg, int number)
{
	json_object *json = header_segment(header, number), *integrity = field(json, "integrity");
	const char *type = field_string(json, "type"), *cipher = field_string(json, "encryption");
	const char *problem;

	seg->number = number;
	seg->offset = field_number(json, "offset");
	seg->size = strcmp(field_string(json, "size"), "dynamic") ? field_number(json, "size") :
								    TO_THE_END;
	seg->sector_size = field_number(json, "sector_size") ?: SECTOR_SIZE;
	/* cryptsetup ignores this field at other times, and the data is as it wrote it. */
	if (header_is_in_transition(header))
		seg->iv_offset = field_number(json, "iv_tweak");

	if (seg->sector_size > MAX_SECTOR_SIZE || MAX_SECTOR_SIZE % seg->sector_size)
		return text("%s has an impossible sector size, %zu", header->path,
			    seg->sector_size);
	if (has_flag(json, "in-reencryption"))
		seg->kind = SEGMENT_TORN;
	else if (!strcmp(type, "linear"))
		seg->kind = SEGMENT_CLEAR;
	else if (strcmp(type, "crypt"))
		return text("%s has a segment of the unknown type '%s'", header->path, type);
	if (seg->kind != SEGMENT_CRYPT)
		return NULL;

	problem = cipher_parse(&seg->cipher, cipher,
			       integrity ? field_string(integrity, "type") : NULL);
	if (problem && integrity)
		cipher = text("%s with %s", cipher, field_string(integrity, "type"));
	if (problem)
		return text("cannot read %s, which uses the cipher %s: %s", header->path, cipher,
			    problem);
	if (!header_digest(header, number))
		return text("%s has no key for segment %d", header->path, number);
	return NULL;
}

static const char *parse_integrity(const struct header *header, struct volume *vol)
{
	json_object *json = field(header_segment(header, 0), "integrity");
	struct cipher *cipher = &vol->segments[0].cipher;

	for (size_t i = 0; i < vol->count; i++) {
		if (!json && !cipher_has_records(&vol->segments[i].cipher))
			continue;
		if (!json || vol->count != 1 || !cipher_has_records(cipher))
			return text("the cipher of %s does not go with its integrity settings",
				    header->path);
	}
	if (!json)
		return NULL;
	if (strcmp(field_string(json, "journal_encryption"), "none") ||
	    strcmp(field_string(json, "journal_integrity"), "none"))
		return text("%s has journal encryption or a journal MAC, which we cannot read",
			    header->path);
	if (cipher->hmac && field_number(json, "key_size"))
		cipher->hmac_key_size = field_number(json, "key_size");
	vol->record = header->record;
	return NULL;
}

/* Give @vol, which has no segments yet, those of a LUKS2 header. Return a message or NULL. */
const char *header_describe(const struct header *header, struct volume *vol)
{
	const char *problem = NULL;
	bool ours = false;

	for (int i = 0; i < MAX_SEGMENTS && !problem; i++) {
		json_object *json = header_segment(header, i);

		ours |= cipher_is_ours(field_string(json, "encryption"));
		if (json && !has_flag(json, "backup-"))
			problem = parse_segment(header, &vol->segments[vol->count++], i);
	}
	if (problem)
		return problem;
	if (json_object_object_length(field(header->json, "segments")) > MAX_SEGMENTS)
		return text("%s has too many segments", header->path);
	if (!ours)
		return text("%s uses the cipher %s, which is not one of gemcrypt's; use cryptsetup",
			    header->path, field_string(header_segment(header, 0), "encryption"));
	return parse_integrity(header, vol);
}
