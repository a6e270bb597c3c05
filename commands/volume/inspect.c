// SPDX-License-Identifier: GPL-2.0-only
/*
 * gemcrypt-volume inspect: has a volume grown, or will it, by sectors that were never
 * written? That happens to one that takes its size from dm-integrity's superblock, which
 * the kernel fits to the device at each open. This needs no key, and writes nothing.
 */

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "volume.h"

struct search {
	const struct luks *luks;
	struct active active;
	bool found;
};

static void match(struct mapping *map, void *context)
{
	struct search *s = context;
	struct stat under = { .st_mode = S_IFBLK }, own;

	if (s->found || map->suspended ||
	    !starts_with(map->uuid, tables_uuid(s->luks->uuid, "LUKS2", "")) ||
	    !active_parse(&s->active, map) || fstat(s->luks->dev.fd, &own))
		return;
	under.st_rdev = s->active.device;
	s->found = storage_rests_on(&under, &own) && storage_rests_on(&own, &under);
}

/* With no key, a closed volume shows it only by a record of zeros, as on a new disk. */
static enum verdict check_end(const struct integrity *in, const struct search *s, uint64_t size)
{
	static ALIGNED uint8_t data[MAX_SECTOR_SIZE];
	size_t sector = in->layout.block_size;
	uint8_t record[MAX_RECORD_SIZE];
	struct replay replay;

	if (s->found)
		return mapping_check(mapping_open(s->active.crypt.name, O_RDONLY), sector,
				     size - sector);
	if (integrity_read(in, size / sector - 1, 1, data, record))
		return SECTOR_UNREADABLE;
	if (!is_zero(record, in->layout.record_size))
		return SECTOR_PASSES;
	replay_plan(&replay, in, NULL);
	return replay_find(&replay, size / sector - 1) ? SECTOR_PASSES : SECTOR_FAILS;
}

enum status action_inspect(const struct options *opt)
{
	struct luks luks = {};
	struct search s = { .luks = &luks };
	uint64_t recorded, size;
	struct integrity in;
	const char *problem;
	enum verdict end;

	crypt_metadata_locking(NULL, 0);	/* or loading the header may write to it */
	device_open(&luks.dev, opt->device, false);
	luks_load(&luks, opt->header ?: opt->device);
	in = (struct integrity){
		.fd = luks.dev.fd,
		.offset = luks.seg->offset,
		.device_size = luks.dev.size,
	};
	problem = integrity_load(&in) ?: integrity_check_padding(&in);
	if (problem && luks.dev.size <= in.offset)
		errx(STATUS_WRONG_DEVICE, "%s is only a header", opt->device);
	if (problem || luks.unfinished) {
		printf("it %s\nrun gemcrypt-volume %s\n", problem ?: "is only partly formatted",
		       problem ? "repair" : "format --resume");
		return STATUS_DAMAGED;
	}

	/* @size is what is mapped, or what the next open would map. */
	recorded = luks.vol.record.size;
	size = recorded;
	if (!recorded || cipher_suits_cryptsetup(&luks.seg->cipher)) {
		if (mapping_exists_for(tables_uuid(luks.uuid, "LUKS2", "")))
			mappings_for_each(match, &s);
		size = s.found ? s.active.crypt.size : in.stated_size;
	}
	if (!size || size > in.capacity) {
		printf("it is larger than its device, or its size is damaged\n"
		       "if the device was made smaller, undo that; if not, run gemcrypt-volume repair\n");
		return STATUS_DAMAGED;
	}
	end = size > recorded && recorded ? SECTOR_FAILS : check_end(&in, &s, size);
	if (end == SECTOR_UNREADABLE) {
		printf("its last sector cannot be read\nopen it, and run gemcrypt-volume scrub\n");
		return STATUS_DAMAGED;
	}
	if (end == SECTOR_FAILS && size == recorded) {
		printf("its last sector is damaged, or its header is that of a larger copy\n"
		       "open it, and run gemcrypt-volume scrub\n");
		return STATUS_DAMAGED;
	}
	if (end == SECTOR_FAILS) {
		printf("it seems to have grown by sectors that were never written\n"
		       "open it without mounting, and run gemcrypt-volume scrub --erase, then resize\n");
		return STATUS_DAMAGED;
	}
	if (size < in.capacity && (!recorded || cipher_suits_cryptsetup(&luks.seg->cipher))) {
		printf("its device was enlarged, so it is about to grow by unwritten sectors\n"
		       "open it if it is closed, and run gemcrypt-volume resize before it is closed again\n");
		return STATUS_DAMAGED;
	}
	printf("it has %" PRIu64 " bytes, and its device has room for %" PRIu64 "\n", size,
	       in.capacity);
	return STATUS_OK;
}
