// SPDX-License-Identifier: GPL-2.0-only

#include "rescue/contents.h"
#include "rescue/plain.h"

#define DEFAULT_KEY_SIZE	32

static bool key_is_in_a_file(const struct options *opt)
{
	return opt->key.file.path && strcmp(opt->key.file.path, "-");
}

static bool is_hash(const char *name)
{
	return name && strcmp(name, "plain");
}

/* Make a key of @size bytes from @passphrase, which is freed. With no hash, cut or pad it. */
static struct secret derive_key(const char *hash, struct secret passphrase, size_t size)
{
	struct crypt_params_plain params = { .hash = hash };
	struct secret key = secret_new(size);
	struct crypt_device *cd;

	/* For this type, crypt_format() writes nothing and uses no device or cipher. */
	if (!is_hash(hash))
		memcpy(key.data, passphrase.data, min_u64(size, passphrase.size));
	else if (crypt_init(&cd, NULL) ||
		 crypt_format(cd, CRYPT_PLAIN, "aes", "ecb", NULL, NULL, size, &params) ||
		 crypt_volume_key_get(cd, CRYPT_ANY_SLOT, key.data, &key.size,
				      passphrase.data, passphrase.size) < 0)
		die("cannot hash the passphrase with %s", hash);
	else
		crypt_free(cd);
	crypt_safe_free(passphrase.data);
	return key;
}

/* systemd takes as much of a key file as the key has bytes, and can hash a shorter one. */
static struct secret read_as_systemd(const struct key_file *file, size_t size)
{
	struct stat st;

	if (!stat(file->path, &st) && S_ISREG(st.st_mode) && (uint64_t)st.st_size > file->offset)
		size = min_u64(size, st.st_size - file->offset);
	return secret_from_file(file->path, file->offset, size);
}

static struct secret read_key(const struct options *opt, size_t size)
{
	const char *question = text("Enter passphrase for %s", opt->volume);
	struct key_file file = opt->key.file;

	if (opt->key.volume_key_file)
		return secret_from_file(opt->key.volume_key_file, 0, size);
	if (key_is_in_a_file(opt) && opt->systemd && is_hash(opt->hash))
		return derive_key(opt->hash, read_as_systemd(&file, size), size);
	if (key_is_in_a_file(opt))
		return secret_from_file(file.path, file.offset, size);

	/* cryptsetup's default has changed over time, and a wrong guess would go unnoticed. */
	if (!opt->hash)
		bad_usage("a passphrase needs --hash: the default was ripemd160, then sha256");
	/* Unhashed, a key file is the key, and --keyfile-size is ignored. */
	if (file.path && !is_hash(opt->hash))
		file.size = size;
	return derive_key(opt->hash, passphrase_read(&file, question), size);
}

/* Given a key file and a hash, cryptsetup ignores the hash, and systemd does not. */
static void rule_out_systemd(struct input *in, const char *hash, const struct secret *key)
{
	struct volume *vol = &in->vol;
	struct secret hashed = derive_key(hash, secret_copy(key->data, key->size), key->size);

	cipher_set_key(&vol->segments[0].cipher, &hashed);
	crypt_safe_free(hashed.data);
	if (contents_are_known(in))
		errx(STATUS_WRONG_KEY, "%s opens if the key file is hashed: add --systemd",
		     vol->path);
	warnx("ignoring --hash, as cryptsetup does when the key is in a file; see --systemd");
	cipher_set_key(&vol->segments[0].cipher, key);
}

void plain_open(struct input *in, const struct options *opt)
{
	struct volume *vol = &in->vol;
	struct segment *seg = &vol->segments[vol->count++];
	const char *problem = cipher_parse(&seg->cipher, opt->cipher, NULL);
	struct secret key;

	if (problem || !seg->cipher.algorithm)
		die("cannot read %s: %s", opt->cipher, problem ?: "it is not one of gemcrypt's");
	seg->offset = opt->offset * SECTOR_SIZE;
	seg->size = TO_THE_END;
	seg->iv_offset = opt->skip;
	seg->sector_size = opt->sector_size;
	seg->iv_large_sectors = opt->iv_large_sectors;
	key = read_key(opt, (opt->key.key_size ?: DEFAULT_KEY_SIZE) + seg->cipher.hmac_key_size);
	cipher_set_key(&vol->segments[0].cipher, &key);
	if (cipher_has_records(&seg->cipher))
		input_load_integrity(in, 0);
	seg->sector_size = seg->sector_size ?: SECTOR_SIZE;
	input_measure(in);

	if (key_is_in_a_file(opt) && is_hash(opt->hash) && !opt->systemd)
		rule_out_systemd(in, opt->hash, &key);
	crypt_safe_free(key.data);
	if (!seg->cipher.tag_size)
		warnx("plain mode cannot tell a wrong key or option: check the output");
}
