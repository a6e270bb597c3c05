// SPDX-License-Identifier: GPL-2.0-only

#include <unistd.h>

#include "disk/fields.h"
#include "disk/rekey.h"
#include "rescue/luks.h"
#include "unlock/unlock.h"

static void load_header(struct header *header, const char *path)
{
	close(open_to_read(path));
	switch (header_load(header, path)) {
	case HEADER_LUKS2:
		break;
	case HEADER_LUKS1:
		die("%s is a LUKS1 volume with the cipher %s-%s; only LUKS2 can be read", path,
		    crypt_get_cipher(header->cd), crypt_get_cipher_mode(header->cd));
	case HEADER_NONE:
		die("%s has no LUKS header; see --header and --type plain", path);
	case HEADER_DAMAGED:
		die("the LUKS header of %s is truncated or damaged; give a backup with --header",
		    path);
	case HEADER_UNREADABLE:
		die_errno("cannot read the header of %s", path);
	}
}

static void check_requirements(const struct header *header)
{
	const char *name;

	for (size_t i = 0; (name = field_item(header_requirements(header), i)); i++)
		if (strcmp(name, "online-reencrypt") && strcmp(name, "online-reencrypt-v2") &&
		    strcmp(name, "online-reencrypt-v3") && strcmp(name, REKEY_REQUIREMENT))
			die("%s needs the LUKS2 feature '%s', which only cryptsetup has",
			    header->path, name);
}

void luks_open(struct input *in, const struct options *opt)
{
	struct volume *vol = &in->vol;
	struct cipher *cipher = &vol->segments[0].cipher;
	struct header header;
	struct attempt attempt = {
		.header = &header, .vol = vol, .opt = &opt->key, .name = vol->path,
		.rescuing = true,
	};
	const char *problem;
	uint64_t done;

	load_header(&header, opt->header ?: opt->volume);
	check_requirements(&header);
	problem = header_describe(&header, vol);
	if (problem)
		die("%s", problem);
	if (!opt->header && !vol->segments[0].offset)
		die("%s is a detached header: give it with --header, and the data as VOLUME",
		    header.path);
	crypt_safe_free(unlock(&attempt).data);

	if (cipher_has_records(cipher)) {
		if (header.unfinished)
			warnx("the format of %s was cut short: the sectors it missed will fail",
			      header.path);
		rekey_load_old_key(&header, cipher);
		input_load_integrity(in, cipher_expected_record_size(cipher, header.cd));
		if (!cipher->old_key && rekey_read_sign(vol->integrity, &done))
			warnx("%s is from before a reencryption: the part that is done will fail",
			      header.path);
	}
	input_measure(in);
	header_free(&header);
}
