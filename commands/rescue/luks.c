// SPDX-License-Identifier: GPL-2.0-only
/*
 * LUKS volumes. libcryptsetup validates the header and opens the keyslots. Its
 * getters describe a single segment, though, and a volume in mid-reencryption
 * has several under two keys, so the layout comes from the header's JSON.
 */

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <json-c/json.h>

#include "rescue.h"

#define TRIES_AT_A_TERMINAL	3
#define MAX_HEADER_SIZE		(136 << 20)	/* two copies of the metadata, and keyslots */
#define SUBSYSTEM_OFFSET	208

struct luks {
	struct crypt_device *cd;
	const char *path;
	bool unfinished;
	struct json_object *json;
	/* For each segment that needs a key, the digest that lists its keyslots */
	struct json_object *digests[MAX_SEGMENTS];
};

static struct json_object *member(struct json_object *object, const char *name)
{
	struct json_object *value = NULL;

	json_object_object_get_ex(object, name, &value);
	return value;
}

static const char *string(struct json_object *object, const char *name)
{
	return json_object_get_string(member(object, name)) ?: "";
}

static uint64_t number(struct json_object *object, const char *name)
{
	return strtoull(string(object, name), NULL, 10);
}

/* Item @i of a list of strings, or NULL past its end or if there is no list */
static const char *item(struct json_object *list, size_t i)
{
	if (!json_object_is_type(list, json_type_array))
		return NULL;
	return json_object_get_string(json_object_array_get_idx(list, i));
}

static bool has_flag(struct json_object *segment, const char *prefix)
{
	struct json_object *flags = member(segment, "flags");

	for (size_t i = 0; item(flags, i); i++)
		if (starts_with(item(flags, i), prefix))
			return true;
	return false;
}

static bool is_reencrypting(const struct luks *luks)
{
	return crypt_reencrypt_status(luks->cd, NULL) != CRYPT_REENCRYPT_NONE;
}

/*
 * libcryptsetup aligns its buffers to the file system's block size, and so fails
 * where that is no power of two, as in a virtual machine's 9p share. There, return
 * the name of a copy of the header in memory.
 */
static const char *readable_path(const char *path, int fd)
{
	static char copy_path[32];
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
	snprintf(copy_path, sizeof(copy_path), "/proc/self/fd/%d", copy);
	return copy_path;
}

/* crypt_get_subsystem() would need libcryptsetup 2.5. */
static bool is_labelled_unfinished(int fd)
{
	static const char mark[] = UNFINISHED;
	char subsystem[sizeof(mark)];

	return !read_at(fd, subsystem, sizeof(mark), SUBSYSTEM_OFFSET) &&
	       !memcmp(subsystem, mark, sizeof(mark));
}

static void load_header(struct luks *luks)
{
	int fd = open_to_read(luks->path);
	char magic[6] = {};

	if (!crypt_init(&luks->cd, readable_path(luks->path, fd)) &&
	    !crypt_load(luks->cd, CRYPT_LUKS, NULL)) {
		luks->unfinished = is_labelled_unfinished(fd);
		close(fd);
		return;
	}
	errno = read_at(fd, magic, sizeof(magic), 0);
	if (errno && errno != ENXIO)
		die_errno("cannot read the header of %s", luks->path);
	if (!memcmp(magic, "LUKS\xba\xbe", sizeof(magic)))
		die("the LUKS header of %s is truncated or damaged; give a backup with --header",
		    luks->path);
	die("%s has no LUKS header; see --header and --type plain", luks->path);
}

static void read_metadata(struct luks *luks)
{
	struct json_object *required;
	const char *json;

	if (strcmp(crypt_get_type(luks->cd), CRYPT_LUKS2))
		die("%s is a LUKS1 volume with the cipher %s-%s; only LUKS2 can be read",
		    luks->path, crypt_get_cipher(luks->cd), crypt_get_cipher_mode(luks->cd));
	if (!crypt_dump_json(luks->cd, &json, 0))
		luks->json = json_tokener_parse(json);
	if (!luks->json)
		die("cannot read the metadata of %s", luks->path);

	required = member(member(member(luks->json, "config"), "requirements"), "mandatory");
	for (size_t i = 0; item(required, i); i++) {
		const char *name = item(required, i);

		if (strcmp(name, "online-reencrypt") && strcmp(name, "online-reencrypt-v2") &&
		    strcmp(name, "online-reencrypt-v3"))
			die("%s needs the LUKS2 feature '%s', which only cryptsetup has",
			    luks->path, name);
	}
}

static struct json_object *find_digest(const struct luks *luks, const char *segment_id)
{
	struct json_object_iter digest;

	json_object_object_foreachC(member(luks->json, "digests"), digest) {
		struct json_object *ids = member(digest.val, "segments");

		for (size_t i = 0; item(ids, i); i++)
			if (!strcmp(item(ids, i), segment_id))
				return digest.val;
	}
	die("%s has no key for segment %s", luks->path, segment_id);
}

static void parse_segment(const struct luks *luks, struct segment *seg, struct json_object *json)
{
	const char *type = string(json, "type"), *cipher = string(json, "encryption");
	struct json_object *integrity = member(json, "integrity");
	const char *problem = NULL;

	seg->offset = number(json, "offset");
	seg->size = strcmp(string(json, "size"), "dynamic") ? number(json, "size") : TO_THE_END;
	seg->sector_size = number(json, "sector_size") ?: SECTOR_SIZE;
	/* cryptsetup ignores this field at other times, and the data is as it wrote it. */
	if (is_reencrypting(luks))
		seg->iv_offset = number(json, "iv_tweak");

	if (seg->sector_size > MAX_SECTOR_SIZE || MAX_SECTOR_SIZE % seg->sector_size)
		die("%s has an impossible sector size, %zu", luks->path, seg->sector_size);

	if (has_flag(json, "in-reencryption"))
		seg->kind = SEGMENT_TORN;
	else if (!strcmp(type, "linear"))
		seg->kind = SEGMENT_CLEAR;
	else if (strcmp(type, "crypt"))
		die("%s has a segment of the unknown type '%s'", luks->path, type);
	else
		problem = cipher_parse(&seg->cipher, cipher,
				       integrity ? string(integrity, "type") : NULL);
	if (problem)
		die("cannot read %s, which uses the cipher %s%s%s: %s", luks->path, cipher,
		    integrity ? " with " : "", string(integrity, "type"), problem);
}

/* Segments are numbered from 0 in the plaintext's order, and the backups come last. */
static void parse_segments(struct luks *luks, struct volume *vol)
{
	struct json_object *segments = member(luks->json, "segments");
	bool ours = false;

	for (int i = 0; i < MAX_SEGMENTS; i++) {
		struct segment *seg = &vol->segments[vol->count];
		struct json_object *json;
		char id[16];

		snprintf(id, sizeof(id), "%d", i);
		json = member(segments, id);
		ours |= cipher_is_ours(string(json, "encryption"));
		if (!json || has_flag(json, "backup-"))
			continue;
		parse_segment(luks, seg, json);
		if (seg->kind == SEGMENT_CRYPT)
			luks->digests[vol->count] = find_digest(luks, id);
		vol->count++;
	}
	if (json_object_object_length(segments) > MAX_SEGMENTS)
		die("%s has too many segments", luks->path);
	if (!ours)
		die("%s uses the cipher %s, which is not one of gemcrypt's; use cryptsetup",
		    luks->path, string(member(segments, "0"), "encryption"));
}

/* Return whether the volume lies on dm-integrity. */
static bool parse_integrity(const struct luks *luks, struct volume *vol)
{
	struct json_object *json = member(member(member(luks->json, "segments"), "0"), "integrity");
	struct cipher *cipher = &vol->segments[0].cipher;

	for (size_t i = 0; i < vol->count; i++) {
		if (!json && !cipher_has_records(&vol->segments[i].cipher))
			continue;
		if (!json || vol->count != 1 || !cipher_has_records(cipher))
			die("the cipher of %s does not go with its integrity settings", luks->path);
	}
	if (!json)
		return false;
	if (strcmp(string(json, "journal_encryption"), "none") ||
	    strcmp(string(json, "journal_integrity"), "none"))
		die("%s has journal encryption or a journal MAC, which this tool cannot read",
		    luks->path);
	if (cipher->hmac && number(json, "key_size"))
		cipher->hmac_key_size = number(json, "key_size");
	return true;
}

/* Returns false if @passphrase opens none of the digest's keyslots. */
static bool open_keyslots(const struct luks *luks, struct json_object *digest,
			  const struct secret *passphrase, struct secret *key)
{
	struct json_object *slots = member(digest, "keyslots");
	bool tried = false;

	for (size_t i = 0; item(slots, i); i++) {
		struct json_object *slot = member(member(luks->json, "keyslots"), item(slots, i));
		const char *cipher = string(member(slot, "area"), "encryption");
		int id = atoi(item(slots, i)), ret;

		if (cipher_is_ours(cipher)) {
			warnx("keyslot %d is encrypted with %s, and needs the module", id, cipher);
			continue;
		}
		if (keyslot_is_unprotected(luks->cd, id)) {
			warnx("keyslot %d is not encrypted, so anyone may have made it: %s", id,
			      "ignoring it");
			continue;
		}
		key->size = MAX_KEY_SIZE;
		ret = crypt_volume_key_get(luks->cd, id, key->data, &key->size,
					   passphrase->data, passphrase->size);
		if (ret >= 0)
			return true;
		if (ret == -EPERM)
			tried = true;
		else
			warnx("cannot try keyslot %d: %s", id, strerror(-ret));
	}
	if (!tried)
		die("no keyslot of %s can be used; see --header and --volume-key-file", luks->path);
	return false;
}

static bool try_passphrase(struct luks *luks, struct volume *vol, const struct secret *passphrase)
{
	struct secret key = secret_new(MAX_KEY_SIZE);
	bool opened = true;

	for (size_t i = 0; i < vol->count; i++) {
		struct json_object *digest = luks->digests[i];

		if (!digest)
			continue;
		if (!open_keyslots(luks, digest, passphrase, &key)) {
			opened = false;
			break;
		}
		for (size_t j = i; j < vol->count; j++) {
			if (luks->digests[j] != digest)
				continue;
			cipher_set_key(&vol->segments[j].cipher, &key);
			luks->digests[j] = NULL;
		}
	}
	crypt_safe_free(key.data);
	return opened;
}

#ifdef HAVE_KEYSLOT_CONTEXTS
static int open_tokens(const struct luks *luks, struct secret pin, struct secret *key)
{
	struct crypt_keyslot_context *context;
	int slot = crypt_keyslot_context_init_by_token(luks->cd, CRYPT_ANY_TOKEN, NULL, pin.data,
						       pin.size, NULL, &context);

	if (slot < 0)
		return slot;
	key->size = MAX_KEY_SIZE;
	slot = crypt_volume_key_get_by_keyslot_context(luks->cd, CRYPT_ANY_SLOT, key->data,
						       &key->size, context);
	crypt_keyslot_context_free(context);
	return slot;
}
#else
static int open_tokens(const struct luks *luks, struct secret pin, struct secret *key)
{
	return -ENOTSUP;
}
#endif

/* A PIN is asked for only on a terminal, and an empty one goes on to the passphrase. */
static bool unlock_by_token(const struct luks *luks, struct volume *vol, const struct options *opt)
{
	struct secret key = secret_new(MAX_KEY_SIZE), pin = {};
	int slot = vol->count == 1 ? open_tokens(luks, pin, &key) : -ENOTSUP;
	bool opened;

	if (slot == -ENOANO && passphrase_is_typed(&opt->key_file)) {
		pin = passphrase_read(&opt->key_file, "Enter the token's PIN, or nothing for a",
				      opt->volume);
		if (pin.size)
			slot = open_tokens(luks, pin, &key);
		crypt_safe_free(pin.data);
	}
	/* An unbound keyslot holds some other key. */
	opened = slot >= 0 && !keyslot_is_unprotected(luks->cd, slot) &&
		 !crypt_volume_key_verify(luks->cd, key.data, key.size);
	if (opened)
		cipher_set_key(&vol->segments[0].cipher, &key);
	crypt_safe_free(key.data);
	return opened;
}

static void unlock_by_passphrase(struct luks *luks, struct volume *vol, const struct options *opt)
{
	int tries = passphrase_is_typed(&opt->key_file) ? TRIES_AT_A_TERMINAL : 1;

	while (tries--) {
		struct secret passphrase = passphrase_read(&opt->key_file, "Enter", opt->volume);
		bool opened = try_passphrase(luks, vol, &passphrase);
		bool newline = passphrase.size && passphrase.data[passphrase.size - 1] == '\n';

		crypt_safe_free(passphrase.data);
		if (opened)
			return;
		warnx("wrong passphrase for %s%s", luks->path,
		      newline ? " (the key file's final newline counts as part of it)" : "");
	}
	exit(STATUS_WRONG_KEY);
}

/*
 * The digest is PBKDF2, which pads a key with zeros and hashes a long one, so it
 * also accepts keys of other sizes. The keyslots give the size, if any are left.
 */
static void unlock_by_key(const struct luks *luks, struct volume *vol, const struct options *opt)
{
	static const char padding[8];
	struct cipher *cipher = &vol->segments[0].cipher;
	size_t size = crypt_get_volume_key_size(luks->cd);
	struct secret key;

	if (is_reencrypting(luks) || vol->count != 1)
		die("%s is in mid-reencryption and has two keys: use a passphrase", luks->path);
	if (!size && opt->key_size)
		size = opt->key_size + cipher->hmac_key_size;

	/* Like cryptsetup, ignore whatever follows the key. */
	key = secret_from_file(opt->volume_key_file, 0, 0);
	if (key.size < size || crypt_volume_key_verify(luks->cd, key.data, size ?: key.size))
		errx(STATUS_WRONG_KEY, "%s is not the volume key of %s", opt->volume_key_file,
		     luks->path);
	if (!size && key.size > sizeof(padding) &&
	    !memcmp(key.data + key.size - sizeof(padding), padding, sizeof(padding)))
		bad_usage("%s ends in zeros, and %s has no keyslot with its size: use --key-size",
			  opt->volume_key_file, luks->path);
	key.size = size ?: key.size;
	cipher_set_key(cipher, &key);
	crypt_safe_free(key.data);
}

void luks_open(struct input *in, const struct options *opt)
{
	struct luks luks = { .path = opt->header ?: opt->volume };
	struct volume *vol = &in->vol;
	bool authenticated;

	load_header(&luks);
	read_metadata(&luks);
	parse_segments(&luks, vol);
	if (!opt->header && !vol->segments[0].offset)
		die("%s is a detached header: give it with --header, and the data as VOLUME",
		    luks.path);
	authenticated = parse_integrity(&luks, vol);

	if (opt->volume_key_file)
		unlock_by_key(&luks, vol, opt);
	else if (opt->key_file.path || !unlock_by_token(&luks, vol, opt))
		unlock_by_passphrase(&luks, vol, opt);

	if (authenticated) {
		const struct cipher *cipher = &vol->segments[0].cipher;

		record_read(&vol->record, luks.cd);
		if (luks.unfinished || record_shows_unfinished_format(&vol->record))
			warnx("the format of %s was cut short: the sectors it missed will fail",
			      luks.path);
		input_load_integrity(in, cipher_expected_record_size(cipher, luks.cd));
	}
	input_measure(in);
	json_object_put(luks.json);
	crypt_free(luks.cd);
}
