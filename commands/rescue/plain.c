// SPDX-License-Identifier: GPL-2.0-only
/* Volumes with no header, made by "cryptsetup open --type plain" or by dmsetup */

#include <string.h>

#include "rescue.h"

static struct secret hash_passphrase(const struct options *opt, size_t size)
{
	struct crypt_params_plain params = { .hash = opt->hash };
	struct secret passphrase, key = secret_new(size);
	struct crypt_device *cd;

	/* cryptsetup's default has changed over time, and a wrong guess would go unnoticed. */
	if (!opt->hash)
		errx(STATUS_USAGE,
		     "a plain passphrase needs --hash: ripemd160 was the default, sha256 is now");
	passphrase = passphrase_read(opt);

	/* For this type, crypt_format() writes nothing and uses no device or cipher. */
	if (!strcmp(opt->hash, "plain"))
		memcpy(key.data, passphrase.data, min_u64(size, passphrase.size));
	else if (crypt_init(&cd, NULL) ||
		 crypt_format(cd, CRYPT_PLAIN, "aes", "ecb", NULL, NULL, size, &params) ||
		 crypt_volume_key_get(cd, CRYPT_ANY_SLOT, key.data, &key.size,
				      passphrase.data, passphrase.size) < 0)
		die("cannot hash the passphrase with %s", opt->hash);
	else
		crypt_free(cd);
	crypt_safe_free(passphrase.data);
	return key;
}

static struct secret read_key(const struct options *opt)
{
	size_t size = opt->key_size / 8;

	if (opt->volume_key_file)
		return secret_from_file(opt->volume_key_file, 0, size);
	if (!opt->key_file || !strcmp(opt->key_file, "-"))
		return hash_passphrase(opt, size);
	if (opt->hash)
		warnx("ignoring --hash, as cryptsetup does when the key is in a file");
	return secret_from_file(opt->key_file, opt->keyfile_offset, size);
}

void plain_open(struct volume *vol, const struct options *opt)
{
	struct segment *seg = &vol->segments[vol->count++];
	struct secret key;

	if (!segment_set_cipher(seg, opt->cipher) || seg->kind != SEGMENT_GEM)
		die("%s is not KohiNoor or DaryaiNoor with a plain, plain64 or plain64be IV",
		    opt->cipher);
	seg->offset = opt->offset * SECTOR_SIZE;
	seg->size = TO_THE_END;
	seg->iv_offset = opt->skip;
	seg->sector_size = opt->sector_size;
	seg->iv_large_sectors = opt->iv_large_sectors;

	key = read_key(opt);
	segment_set_key(seg, &key);
	crypt_safe_free(key.data);
	warnx("plain mode cannot tell a wrong key or option: check the output");
}
