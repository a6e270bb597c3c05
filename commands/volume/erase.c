// SPDX-License-Identifier: GPL-2.0-only

#include <blkid.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "dm/reload.h"
#include "util/confirm.h"
#include "util/io.h"
#include "util/progress.h"
#include "volume/erase.h"

/* md keeps its superblock within this much of either end. */
#define MD_REACH	(256 << 10)

/*
 * Whether libblkid finds that @type in the first @size bytes, or with BLKID_FLTR_NOTIN
 * any other. It gives up at a sector that fails, so it is shown a copy of both ends.
 */
static bool holds(const struct scan *s, uint64_t size, int filter, char *type)
{
	int copy = memfd_create("ends", MFD_CLOEXEC);
	blkid_probe probe = blkid_new_probe();
	int result;

	if (copy < 0 || ftruncate(copy, size))
		die_errno("cannot examine %s", s->name);
	for (uint64_t pos = 0; pos < size; pos += s->sector_size) {
		if (pos == MD_REACH && size > 2 * MD_REACH)
			pos = size - MD_REACH;
		if (!read_at(s->fd, s->buffer, s->sector_size, pos) &&
		    write_at(copy, s->buffer, s->sector_size, pos))
			die("cannot examine %s", s->name);
	}
	if (!probe || blkid_probe_set_device(probe, copy, 0, 0) ||
	    blkid_probe_filter_superblocks_type(probe, filter, (char *[]){ type, NULL }))
		die("cannot examine %s", s->name);
	result = blkid_do_probe(probe);
	if (result < 0)
		die("cannot examine %s", s->name);
	blkid_free_probe(probe);
	close(copy);
	return !result;
}

/* An array would take the zeros for its data, though its other members have the real thing. */
static void refuse_array_members(const struct scan *s)
{
	/* A volume that has grown by itself used to end at its last good sector. */
	if (holds(s, s->size, BLKID_FLTR_ONLYIN, "linux_raid_member") ||
	    holds(s, s->good_end, BLKID_FLTR_ONLYIN, "linux_raid_member"))
		errx(STATUS_WRONG_DEVICE,
		     "%s is a member of an md array, which would take the zeros for its data: have the array check itself instead",
		     s->name);
	/* In a file system, the same bytes are only a part of some disk image. */
	if (s->has_dm_raid && !holds(s, s->size, BLKID_FLTR_NOTIN, "LVM2_member"))
		errx(STATUS_WRONG_DEVICE,
		     "%s holds a leg of LVM's RAID, which would take the zeros for its data: run lvchange --syncaction repair instead",
		     s->name);
}

/* Return the sectors that fail their tags a second time. */
static struct damage judge_again(const struct scan *s)
{
	const struct damage *found = &s->history.damage;
	struct damage bad = {};
	uint64_t done = 0;

	progress_start(found->bytes[SECTOR_FAILS]);
	for (struct range *range = found->ranges; range < damage_end(found); range++) {
		if (range->verdict != SECTOR_FAILS)
			continue;
		for (uint64_t pos = range->start; pos < range->end; pos += s->sector_size) {
			if (scan_judge(s, pos) == SECTOR_FAILS)
				damage_add(&bad, pos, pos + s->sector_size, SECTOR_FAILS);
			progress_update(done += s->sector_size);
		}
	}
	progress_break();
	return bad;
}

/* A write that waits in the journal for a sector that will not take it keeps a volume shut. */
static void try_writing(const struct scan *s, const struct active *active, const struct damage *bad)
{
	struct integrity in;
	const char *problem;
	struct device dev;
	uint64_t done = 0;

	device_open(&dev, device_path(active->device), true);
	problem = active_load_layout(active, &dev, &in);
	if (problem)
		errx(STATUS_DAMAGED, "%s %s; nothing was erased", dev.path, problem);
	progress_start_if_slow(bad->bytes[SECTOR_FAILS]);
	for (struct range *range = bad->ranges; range < damage_end(bad); range++) {
		uint64_t block = range->start / s->sector_size, end = range->end / s->sector_size;

		for (uint64_t count; block < end; block += count) {
			count = min_u64(end - block, integrity_run_left(&in, block));
			device_rewrite(&dev, count * s->sector_size, integrity_data_at(&in, block));
			device_rewrite(&dev, count * in.layout.record_size,
				       integrity_record_at(&in, block));
			progress_update(done += count * s->sector_size);
		}
	}
	progress_break();
	device_sync(&dev);
}

static void write_zeros(const struct scan *s, const struct damage *bad)
{
	uint64_t done = 0;

	memset(s->buffer, 0, STRIDE);
	progress_start_if_slow(bad->bytes[SECTOR_FAILS]);
	for (struct range *range = bad->ranges; range < damage_end(bad); range++) {
		for (uint64_t pos = range->start, size; pos < range->end; pos += size) {
			size = min_u64(range->end - pos, STRIDE);
			errno = write_at(s->fd, s->buffer, size, pos);
			if (errno)
				die_errno("cannot write to %s", s->name);
			progress_update(done += size);
		}
	}
	progress_break();
	if (fsync(s->fd))
		die_errno("cannot write to %s", s->name);
}

enum status erase(const struct scan *s, const struct active *active, const struct options *opt)
{
	const uint64_t *found = s->history.damage.bytes;
	enum status status;
	struct damage bad;

	if (!s->good_end)
		errx(STATUS_WRONG_DEVICE,
		     "no sector of %s passes, so it may be open with the wrong key or header; nothing was erased",
		     s->name);
	refuse_array_members(s);
	require_report();
	if (!opt->batch_mode) {
		fprintf(stderr, "This overwrites the %" PRIu64 " bytes with a bad tag.\n",
			found[SECTOR_FAILS]);
		fprintf(stderr,
			"They will then read as valid zeros, and nothing will show that they were lost.\n");
		confirm();
	}

	/* The disk may have returned a tag wrongly once, and the kernel would remember that. */
	status = reload_tags(active, NULL);
	if (status)
		return status;
	bad = judge_again(s);
	try_writing(s, active, &bad);
	write_zeros(s, &bad);

	/* So far the zeros may be only in the journal. This shows that they reach their places. */
	status = reload_tags(active, NULL);
	active_require_life(active);
	warnx("erased %" PRIu64 " bytes", bad.bytes[SECTOR_FAILS]);
	if (bad.bytes[SECTOR_FAILS] < found[SECTOR_FAILS]) {
		warnx("the rest gave another answer the second time: the disk may be failing");
		return STATUS_DAMAGED;
	}
	return found[SECTOR_UNREADABLE] ? STATUS_DAMAGED : status;
}
