// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "disk/luks.h"
#include "disk/rekey.h"
#include "disk/stack.h"
#include "dm/active.h"
#include "volume/inspect.h"

/* Find this volume among those that are open, which may include copies of it. */
static bool find_open(struct active *active, const struct luks *luks)
{
	const char *prefix = mapping_uuid(luks->header.uuid, "LUKS2", "");
	struct stat under = { .st_mode = S_IFBLK }, own;
	unsigned int from = 0;
	struct mapping map;
	dev_t number;

	while ((number = storage_next_mapping(prefix, &from)) && !fstat(luks->dev.fd, &own)) {
		bool ours;

		if (!mapping_find(&map, NULL, number))
			continue;
		ours = !map.suspended && active_parse(active, &map);
		crypt_safe_free(map.table);
		under.st_rdev = ours ? active->device : 0;
		if (ours && storage_rests_on(&under, &own) && storage_rests_on(&own, &under))
			return true;
	}
	return false;
}

/* With no key, a closed volume shows it only by a record of zeros, as on a new disk. */
static enum verdict check_end(const struct integrity *in, const char *open_as, uint64_t size)
{
	ALIGNED uint8_t data[MAX_SECTOR_SIZE];
	size_t sector = in->layout.block_size;
	uint8_t record[MAX_RECORD_SIZE];
	struct replay replay;

	if (open_as)
		return mapping_check(mapping_open(open_as, O_RDONLY), sector, size - sector);
	if (integrity_read(in, size / sector - 1, 1, data, record))
		return SECTOR_UNREADABLE;
	if (!is_zero(record, in->layout.record_size))
		return SECTOR_PASSES;
	replay_plan(&replay, in, NULL);
	return replay_find(&replay, size / sector - 1) ? SECTOR_PASSES : SECTOR_FAILS;
}

static enum status report(const char *finding, const char *fix)
{
	printf("%s\n%s\n", finding, fix);
	return STATUS_DAMAGED;
}

static enum status report_progress(const struct integrity *in, uint64_t size)
{
	struct replay replay;

	replay_plan(&replay, in, NULL);
	return report(text("its reencryption has got to byte %" PRIu64 " of %" PRIu64,
			   rekey_progress(&replay), size),
		      "unless it is still running, run gemcrypt-volume reencrypt again");
}

enum status action_inspect(const struct options *opt)
{
	struct luks luks = {};
	const char *open_as = NULL;
	struct active active;
	uint64_t recorded, size;
	struct integrity in;
	const char *problem;
	enum verdict end;

	headers_only_read();
	device_open(&luks.dev, opt->device, false);
	luks_load_even_half_done(&luks, opt->header ?: opt->device);
	in = (struct integrity){
		.fd = luks.dev.fd,
		.offset = luks.seg->offset,
		.device_size = luks.dev.size,
	};
	problem = integrity_load(&in) ?: integrity_check_padding(&in);
	if (problem && luks.dev.size <= in.offset)
		errx(STATUS_WRONG_DEVICE, "%s is only a header", opt->device);
	if (problem)
		return report(text("it %s", problem), "run gemcrypt-volume repair");
	if (luks.header.unfinished)
		return report("it is only partly formatted", "run gemcrypt-volume format --resume");

	if (rekey_is_under_way(&luks.header))
		return report_progress(&in, luks.vol.record.size);

	/* @size is what is mapped, or what the next open would map. */
	recorded = luks.vol.record.size;
	size = recorded;
	if (!recorded || cipher_suits_cryptsetup(&luks.seg->cipher)) {
		if (find_open(&active, &luks))
			open_as = active.crypt.name;
		size = open_as ? active.crypt.size : in.stated_size;
	}
	if (!size || size > in.capacity)
		return report("it is larger than its device, or its size is damaged",
			      "if the device was made smaller, undo that; if not, run gemcrypt-volume repair");
	end = size > recorded && recorded ? SECTOR_FAILS : check_end(&in, open_as, size);
	if (end == SECTOR_UNREADABLE)
		return report("its last sector cannot be read",
			      "open it, and run gemcrypt-volume scrub");
	if (end == SECTOR_FAILS && size == recorded)
		return report("its last sector is damaged, or its header is that of a larger copy",
			      "open it, and run gemcrypt-volume scrub");
	if (end == SECTOR_FAILS)
		return report("it seems to have grown by sectors that were never written",
			      "open it without mounting, and run gemcrypt-volume scrub --erase, then resize");
	if (size < in.capacity && (!recorded || cipher_suits_cryptsetup(&luks.seg->cipher)))
		return report("its device was enlarged: it is about to grow by unwritten sectors",
			      "open it if it is closed, and run gemcrypt-volume resize before it is closed again");
	printf("it has %" PRIu64 " bytes, and its device has room for %" PRIu64 "\n", size,
	       in.capacity);
	return STATUS_OK;
}
