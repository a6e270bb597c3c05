// SPDX-License-Identifier: GPL-2.0-only
/* gemcrypt-volume close and status, which need no header: the tables say it all */

#include <blkid.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>

#include "volume.h"

struct active {
	struct mapping crypt, tags;
	const struct gemcrypt_algorithm *cipher;
};

/* A volume from the dmsetup recipe has no UUID, and is its maker's to take apart. */
static bool is_luks(const struct mapping *map, const char *target)
{
	return !strcmp(map->target, target) && !strncmp(map->uuid, "CRYPT-", strlen("CRYPT-"));
}

/* Return false if there is no device @name, and exit if it is no volume of ours. */
static bool active_find(struct active *vol, const char *name)
{
	unsigned int tags_major, tags_minor;
	const char *iv_mode;
	char spec[64];

	if (!mapping_find(&vol->crypt, name, 0))
		return false;
	vol->cipher = NULL;
	if (is_luks(&vol->crypt, "crypt") &&
	    sscanf(vol->crypt.table, "%63s %*s %*s %u:%u", spec, &tags_major, &tags_minor) == 3)
		vol->cipher = cipher_parse(spec, &iv_mode);
	crypt_safe_free(vol->crypt.table);
	if (!vol->cipher || strcmp(iv_mode, "random") ||
	    !mapping_find(&vol->tags, NULL, makedev(tags_major, tags_minor)) ||
	    !is_luks(&vol->tags, "integrity"))
		errx(STATUS_WRONG_DEVICE, "%s is not a LUKS2 volume with one of gemcrypt's AEADs",
		     name);
	return true;
}

static void remove_or_die(const char *name)
{
	int error = mapping_remove(name);

	if (error == EBUSY)
		errx(STATUS_BUSY, "%s is in use, and stays open", name);
	if (error)
		die("cannot remove %s: %s", name, strerror(error));
}

enum status action_close(const struct options *opt)
{
	struct active vol;

	/* If an earlier close got only half way, finish it. */
	if (active_find(&vol, opt->name))
		remove_or_die(opt->name);
	else if (!mapping_find(&vol.tags, text("%s" TAGS_SUFFIX, opt->name), 0) ||
		 !is_luks(&vol.tags, "integrity"))
		errx(STATUS_WRONG_DEVICE, "%s is not open", opt->name);
	remove_or_die(vol.tags.name);
	return STATUS_OK;
}

enum status action_status(const struct options *opt)
{
	unsigned int device_major, device_minor;
	const char *block_size;
	struct active vol;
	uint64_t offset;
	char mode;

	if (!active_find(&vol, opt->name)) {
		printf("/dev/mapper/%s is inactive.\n", opt->name);
		return STATUS_WRONG_DEVICE;
	}
	if (sscanf(vol.tags.table, "%u:%u %" SCNu64 " %*u %c", &device_major, &device_minor,
		   &offset, &mode) != 4)
		die("cannot parse the table of %s", vol.tags.name);
	block_size = strstr(vol.tags.table, "block_size:");

	printf("/dev/mapper/%s is active%s.\n", opt->name,
	       vol.crypt.in_use ? " and is in use" : "");
	printf("  type:        LUKS2\n");
	printf("  cipher:      %s\n", cipher_for_header(vol.cipher));
	printf("  integrity:   aead, a %zu-byte nonce and a %zu-byte tag for each sector\n",
	       vol.cipher->iv_size, vol.cipher->tag_size);
	printf("  journal:     %s\n", mode == 'J' ? "yes" : "no");
	printf("  device:      %s\n", blkid_devno_to_devname(makedev(device_major, device_minor)) ?:
	       text("%u:%u", device_major, device_minor));
	printf("  sector size: %d\n", block_size ? atoi(strchr(block_size, ':') + 1) : SECTOR_SIZE);
	printf("  offset:      %" PRIu64 " sectors\n", offset);
	printf("  size:        %" PRIu64 " sectors\n", vol.crypt.size);
	printf("  mode:        %s%s\n", vol.crypt.readonly ? "readonly" : "read/write",
	       vol.crypt.suspended ? " (suspended)" : "");
	return STATUS_OK;
}
