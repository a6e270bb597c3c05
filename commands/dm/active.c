// SPDX-License-Identifier: GPL-2.0-only

#include <stdio.h>
#include <sys/sysmacros.h>

#include "disk/journal.h"
#include "disk/stack.h"
#include "dm/active.h"

/* A volume from the dmsetup recipe has no UUID, and is its maker's to take apart. */
bool mapping_is_luks(const struct mapping *map, const char *target)
{
	return !strcmp(map->target, target) && starts_with(map->uuid, "CRYPT-");
}

/* The number after @name in dm-integrity's table, or @absent */
static uint64_t tags_option(const struct active *active, const char *name, uint64_t absent)
{
	const char *found = strstr(active->tags.table, name);

	return found ? strtoull(found + strlen(name), NULL, 10) : absent;
}

static bool parse_tags(struct active *active)
{
	unsigned int maj, min;
	char mode;

	if (!mapping_is_luks(&active->tags, "integrity") ||
	    sscanf(active->tags.table, "%u:%u %" SCNu64 " %zu %c", &maj, &min, &active->offset,
		   &active->record_size, &mode) != 5)
		return false;
	active->device = makedev(maj, min);
	active->offset *= SECTOR_SIZE;
	active->journal = mode == 'J';
	active->sector_size = tags_option(active, " block_size:", SECTOR_SIZE);
	return true;
}

/* With the journal off, the table may not give its size. A superblock can then understate it. */
static bool has_journal_size(const struct active *active, const struct integrity *in)
{
	uint64_t size = tags_option(active, " journal_sectors:", 0) * SECTOR_SIZE;

	return size ? size == in->runs_offset - in->journal_offset :
		      !journal_is_stamped(in, in->layout.sections, 0);
}

/* Load the superblock from the open volume's @dev. Return what is wrong with it, or NULL. */
const char *active_load_layout(const struct active *active, const struct device *dev,
			       struct integrity *in)
{
	const char *problem;

	*in = (struct integrity){
		.fd = dev->fd,
		.offset = active->offset,
		.device_size = dev->size,
	};
	problem = integrity_load(in) ?: integrity_check_padding(in);
	if (problem)
		return problem;
	if (in->layout.block_size != active->sector_size ||
	    in->layout.record_size != active->record_size ||
	    in->layout.interleave != tags_option(active, " interleave_sectors:", 0) ||
	    in->layout.legacy_padding != !strstr(active->tags.table, " fix_padding") ||
	    !has_journal_size(active, in))
		return "has a dm-integrity superblock with the wrong layout";
	return NULL;
}

/*
 * Return false unless @crypt is a LUKS2 volume with one of our ciphers, and with tags. Any other
 * LUKS volume still gets its spec, and the device under it.
 */
static bool active_parse(struct active *active, const struct mapping *crypt)
{
	struct cipher *cipher = &active->cipher;
	unsigned int maj, min;
	char spec[128];
	int rest;

	*active = (struct active){ .crypt = *crypt };
	if (!mapping_is_luks(crypt, "crypt") ||
	    sscanf(crypt->table, "%127s %*s %n%*s %u:%u", spec, &rest, &maj, &min) != 3)
		return false;
	active->spec = text("%s", spec);
	active->rest = crypt->table + rest;
	active->device = makedev(maj, min);
	return !cipher_parse(cipher, spec, NULL) && cipher->algorithm &&
	       (cipher->hmac || (cipher->algorithm->tag_size && cipher->iv_mode == IV_RANDOM)) &&
	       mapping_find(&active->tags, NULL, active->device) && parse_tags(active);
}

void active_parse_or_die(struct active *active, const struct mapping *crypt)
{
	bool ours = active_parse(active, crypt);

	if (!ours && !*crypt->target)
		errx(STATUS_WRONG_DEVICE, "the opening of %s was cut short: close it", crypt->name);
	if (!ours)
		errx(STATUS_WRONG_DEVICE, "%s is not a LUKS2 volume with one of gemcrypt's AEADs",
		     crypt->name);
}

/* Exit unless @name is open. */
void active_find(struct active *active, const char *name)
{
	struct mapping crypt;

	if (!mapping_find(&crypt, name, 0))
		errx(STATUS_WRONG_DEVICE, "%s is not open", name);
	active_parse_or_die(active, &crypt);
}

/* Whether the volume's device is the one at @path, or a loop device over that file */
bool active_lies_on(const struct active *active, const char *path)
{
	struct stat under = { .st_mode = S_IFBLK, .st_rdev = active->device }, given;

	return !stat(path, &given) && storage_rests_on(&under, &given) &&
	       storage_rests_on(&given, &under);
}

/* Look up an open volume by its device's @number. The result is as active_parse()'s. */
bool active_by_number(struct active *active, dev_t number)
{
	struct mapping crypt;

	*active = (struct active){};
	return mapping_find(&crypt, NULL, number) && active_parse(active, &crypt);
}

/* Exit if the kernel has given up on the volume. */
void active_require_life(const struct active *active)
{
	if (!mapping_is_dead(active->crypt.name, active->sector_size, active->crypt.size))
		return;
	warnx("every read of %s fails: the kernel could not use %s", active->crypt.name,
	      device_path(active->device));
	warnx("that disk may be failing, or a full thin volume");
	die("close it, mend that and open it again, or copy the data out with gemcrypt-rescue");
}
