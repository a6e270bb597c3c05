// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <stdio.h>

#include "dm/reload.h"
#include "volume/erase.h"
#include "volume/scrub.h"

enum status action_scrub(const struct options *opt)
{
	struct scan s = { .name = opt->name, .erasing = opt->erase, .buffer = aligned_new(STRIDE) };
	struct active active;
	enum status status;

	active_find_running(&active, opt->name);
	if (opt->erase && active.crypt.readonly)
		errx(STATUS_WRONG_DEVICE, "%s is open read-only", opt->name);
	if (opt->erase && mapping_stays_in_use(opt->name))
		errx(STATUS_BUSY, "%s is in use", opt->name);
	s.fd = mapping_open(opt->name, opt->erase ? O_RDWR | O_EXCL : O_RDONLY);
	s.tags_fd = mapping_open(active.tags.name, O_RDONLY);
	s.sector_size = active.sector_size;
	s.size = active.crypt.size;

	/* Otherwise a tag that the kernel has cached would pass, whatever the disk holds now. */
	status = reload_tags(&active, NULL);
	if (status && status != STATUS_DAMAGED)
		return status;

	scan_all(&s);
	if (s.bytes[SECTOR_PASSES] < s.size)
		warnx("%" PRIu64 " bytes have a bad tag, and the disk cannot read %" PRIu64,
		      s.bytes[SECTOR_FAILS], s.bytes[SECTOR_UNREADABLE]);
	if (status)
		errx(status,
		     "until that repair, the tags that the kernel has cached cannot be checked");
	if (s.bytes[SECTOR_PASSES] == s.size) {
		printf("all %" PRIu64 " bytes pass\n", s.size);
		return STATUS_OK;
	}
	return opt->erase && s.count ? erase(&s, &active, opt) : STATUS_DAMAGED;
}
