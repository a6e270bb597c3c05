// SPDX-License-Identifier: GPL-2.0-only
/* dm-crypt over dm-integrity, with the names, UUIDs and parameters that cryptsetup gives them */

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/keyctl.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "volume.h"

/* dm-integrity's journal and first run of tags take less than this on a small device. */
#define AMPLE_ROOM	(4 << 20)
#define ONE_BLOCK	(MAX_SECTOR_SIZE / SECTOR_SIZE)

/* The start of dm-integrity's superblock. Numbers are little-endian. */
struct superblock {
	char magic[8];
	uint8_t version;
	uint8_t log2_interleave_sectors;
	uint16_t tag_size;
	uint32_t journal_sections;
	uint64_t provided_data_sectors;
	uint32_t flags;
	uint8_t log2_sectors_per_block;
};

/* What dm-integrity calls a tag is the AEAD's tag, and then the nonce. */
static size_t record_size(const struct volume *vol)
{
	return vol->cipher->tag_size + vol->cipher->iv_size;
}

/*
 * Return the size of the plaintext. dm-integrity would format a device on which it
 * found only zeros, so this must come before tables_load().
 */
uint64_t tables_read_size(const struct volume *vol, const struct device *dev)
{
	off_t start = vol->offset * SECTOR_SIZE;
	struct superblock sb = {};

	/* The kernel writes it past the page cache. */
	posix_fadvise(dev->fd, 0, 0, POSIX_FADV_DONTNEED);
	if (pread(dev->fd, &sb, sizeof(sb), start) < 0)
		die_errno("cannot read %s", dev->path);
	if (memcmp(sb.magic, "integrt", sizeof(sb.magic)) ||
	    le16toh(sb.tag_size) != record_size(vol) ||
	    sb.log2_sectors_per_block != ffs(vol->sector_size / SECTOR_SIZE) - 1)
		errx(STATUS_WRONG_DEVICE,
		     "%s is damaged, or is not this header's device: no dm-integrity superblock of the right kind at byte %jd",
		     dev->path, (intmax_t)start);
	return le64toh(sb.provided_data_sectors);
}

static const char *dm_uuid(const char *type, const struct volume *vol, const char *name)
{
	char digits[40] = "", *end = digits;

	for (const char *c = vol->uuid; *c && end < digits + sizeof(digits) - 1; c++)
		if (*c != '-')
			*end++ = *c;
	return text("CRYPT-%s-%s-%s", type, digits, name);
}

static int map_tags(dev_t *tags, const struct volume *vol, const char *volume_name,
		    unsigned int flags, uint64_t size)
{
	const char *name = text("%s" TAGS_SUFFIX, volume_name);

	return mapping_create(tags, name, dm_uuid("SUBDEV", vol, name), flags | MAP_HIDDEN, size,
			      "integrity",
			      text("%u:%u %" PRIu64 " %zu %c 3 block_size:%u fix_padding fix_hmac",
				   major(vol->device), minor(vol->device), vol->offset,
				   record_size(vol), flags & MAP_NO_JOURNAL ? 'D' : 'J',
				   vol->sector_size));
}

static void __attribute__((noreturn)) tags_refused(int error)
{
	die("the kernel refused the dm-integrity table (%s); its log says why", strerror(error));
}

/* The key goes by way of this thread's keyring, so that not even root can read it back. */
static void map_crypt(dev_t tags, const struct volume *vol, const char *name, unsigned int flags)
{
	const char *description = text("cryptsetup:%s-d0", vol->uuid);
	long key = syscall(SYS_add_key, "logon", description, vol->key.data, vol->key.size,
			   KEY_SPEC_THREAD_KEYRING);
	dev_t number;
	int error;

	if (key < 0)
		die_errno("cannot give the key to the kernel");
	error = mapping_create(&number, name, dm_uuid("LUKS2", vol, name), flags, vol->size,
			       "crypt",
			       text("%s :%zu:logon:%s %" PRIu64 " %u:%u 0 2 %s",
				    cipher_for_table(vol->cipher), vol->key.size, description,
				    vol->iv_offset, major(tags), minor(tags),
				    text("integrity:%zu:aead sector_size:%u", record_size(vol),
					 vol->sector_size)));
	syscall(SYS_keyctl, KEYCTL_UNLINK, key, KEY_SPEC_THREAD_KEYRING);
	if (error == ENOENT)
		die("the kernel has no %s(aes): the gemcrypt module is missing or too old; %s",
		    vol->cipher->name, "run gemcrypt-check");
	if (error)
		die("the kernel refused the dm-crypt table (%s); its log says why",
		    strerror(error));
}

/* Make the provisional devices @name and @name_dif. */
void tables_load(const struct volume *vol, const char *name, unsigned int flags)
{
	dev_t tags;
	int error = map_tags(&tags, vol, name, flags, vol->size);

	if (error)
		tags_refused(error);
	map_crypt(tags, vol, name, flags);
}

/* Have dm-integrity replace a superblock of zeros, and write an empty journal. */
void tables_format_tags(const struct volume *vol, const char *name)
{
	dev_t tags;
	int error = map_tags(&tags, vol, name, 0, ONE_BLOCK);

	if (error)
		tags_refused(error);
	mappings_undo();
}

/* Find out that the kernel takes both tables, over a stand-in for @dev in memory. */
void tables_rehearse(const struct volume *vol, const struct device *dev, const char *name)
{
	uint64_t start = vol->offset * SECTOR_SIZE, room = dev->size - start;
	struct volume trial = *vol;
	struct device stand_in;
	dev_t tags;
	int error;

	if (dev->size < start + MAX_SECTOR_SIZE)
		errx(STATUS_WRONG_DEVICE, "%s is too small", dev->path);
	device_in_memory(&stand_in, room < AMPLE_ROOM ? room : AMPLE_ROOM);
	trial.device = stand_in.number;
	trial.offset = 0;
	trial.size = ONE_BLOCK;
	error = map_tags(&tags, &trial, name, 0, trial.size);
	if (error && room < AMPLE_ROOM)
		errx(STATUS_WRONG_DEVICE, "%s is too small", dev->path);
	if (error)
		tags_refused(error);
	map_crypt(tags, &trial, name, MAP_HIDDEN);
	mappings_undo();
	close(stand_in.fd);
}
