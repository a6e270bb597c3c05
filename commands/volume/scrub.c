// SPDX-License-Identifier: GPL-2.0-only
/* gemcrypt-volume scrub. It needs no key: it reads through the kernel, past the page cache. */

#include <blkid.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "volume.h"

/* md keeps its superblock within this much of either end. */
#define MD_REACH	(256 << 10)
/* LVM's RAID has a small volume beside each leg, which starts with dm-raid's superblock. */
#define DM_RAID		"DmRd\1\0\0"

struct range {
	uint64_t start, end;
};

struct scrub {
	const char *name;
	int fd, tags_fd;
	size_t sector_size;
	uint64_t size;

	enum verdict verdict;	/* of the range that is being added to */
	struct range current;
	uint64_t bytes[SECTOR_UNREADABLE + 1], good_end;
	bool has_dm_raid;

	struct range *bad;	/* those that fail their tags, if they are to be erased */
	size_t count;
	bool erasing;
};

static ALIGNED uint8_t buffer[STRIDE];

/* A disk that checks its own data reports a failure as dm-crypt does, so ask below that too. */
static enum verdict judge(const struct scrub *s, uint64_t pos)
{
	enum verdict verdict = mapping_check(s->fd, s->sector_size, pos);

	if (verdict == SECTOR_FAILS &&
	    mapping_check(s->tags_fd, s->sector_size, pos) != SECTOR_PASSES)
		return SECTOR_UNREADABLE;
	return verdict;
}

static void add_bad(struct scrub *s, uint64_t start, uint64_t end)
{
	if (!s->count || s->bad[s->count - 1].end != start) {
		s->bad = array_grow(s->bad, s->count, sizeof(*s->bad));
		s->bad[s->count++].start = start;
	}
	s->bad[s->count - 1].end = end;
}

static void end_range(struct scrub *s)
{
	struct range range = s->current;

	s->current.start = range.end;
	s->bytes[s->verdict] += range.end - range.start;
	if (range.start == range.end)
		return;
	if (s->verdict == SECTOR_PASSES) {
		s->good_end = range.end;
		return;
	}
	progress_break();
	printf("bytes %" PRIu64 " to %" PRIu64 ": %s\n", range.start, range.end - 1,
	       s->verdict == SECTOR_FAILS ? "bad tag" : "disk error");
	fflush(stdout);
	if (s->verdict == SECTOR_FAILS && s->erasing)
		add_bad(s, range.start, range.end);
}

static void note(struct scrub *s, enum verdict found, size_t size)
{
	if (found != s->verdict)
		end_range(s);
	s->verdict = found;
	s->current.end += size;
}

/* Where a read fails, try it in sixteen parts, and so on down to single sectors. */
static void scan(struct scrub *s, uint64_t pos, size_t size)
{
	size_t part = round_up(size / 16, s->sector_size);

	if (!read_at(s->fd, buffer, size, pos)) {
		note(s, SECTOR_PASSES, size);
		for (size_t at = 0; at < size; at += s->sector_size)
			s->has_dm_raid |= !memcmp(buffer + at, DM_RAID, sizeof(DM_RAID));
	} else if (size == s->sector_size) {
		note(s, judge(s, pos), size);
	} else {
		for (size_t done = 0; done < size; done += part)
			scan(s, pos + done, min_u64(part, size - done));
	}
}

/*
 * Whether libblkid finds that @type in the first @size bytes, or with BLKID_FLTR_NOTIN
 * any other. It gives up at a sector that fails, so it is shown a copy of both ends.
 */
static bool holds(const struct scrub *s, uint64_t size, int filter, char *type)
{
	int copy = memfd_create("ends", MFD_CLOEXEC);
	blkid_probe probe = blkid_new_probe();
	int result;

	if (copy < 0 || ftruncate(copy, size))
		die_errno("cannot examine %s", s->name);
	for (uint64_t pos = 0; pos < size; pos += s->sector_size) {
		if (pos == MD_REACH && size > 2 * MD_REACH)
			pos = size - MD_REACH;
		if (!read_at(s->fd, buffer, s->sector_size, pos) &&
		    write_at(copy, buffer, s->sector_size, pos))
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
static void refuse_array_members(const struct scrub *s)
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

/* Keep only the sectors that fail their tags a second time. Return how many bytes those are. */
static uint64_t judge_again(struct scrub *s)
{
	struct range *first = s->bad, *end = first + s->count;
	uint64_t done = 0, bytes = 0;

	s->bad = NULL;
	s->count = 0;
	progress_start(s->bytes[SECTOR_FAILS]);
	for (const struct range *range = first; range < end; range++) {
		for (uint64_t pos = range->start; pos < range->end; pos += s->sector_size) {
			if (judge(s, pos) == SECTOR_FAILS) {
				add_bad(s, pos, pos + s->sector_size);
				bytes += s->sector_size;
			}
			progress_update(done += s->sector_size);
		}
	}
	progress_break();
	free(first);
	return bytes;
}

/* A write that waits in the journal for a sector that will not take it keeps a volume shut. */
static void try_writing(const struct scrub *s, const struct active *active, uint64_t bytes)
{
	struct integrity in;
	const char *problem;
	struct device dev;
	uint64_t done = 0;

	device_open(&dev, device_path(active->device), true);
	problem = active_load_layout(active, &dev, &in);
	if (problem)
		errx(STATUS_DAMAGED, "%s %s; nothing was erased", dev.path, problem);
	progress_start_if_slow(bytes);
	for (const struct range *range = s->bad; range < s->bad + s->count; range++) {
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

static void write_zeros(const struct scrub *s, uint64_t bytes)
{
	uint64_t done = 0;

	memset(buffer, 0, sizeof(buffer));
	progress_start_if_slow(bytes);
	for (const struct range *range = s->bad; range < s->bad + s->count; range++) {
		for (uint64_t pos = range->start, size; pos < range->end; pos += size) {
			size = min_u64(range->end - pos, sizeof(buffer));
			errno = write_at(s->fd, buffer, size, pos);
			if (errno)
				die_errno("cannot write to %s", s->name);
			progress_update(done += size);
		}
	}
	progress_break();
	if (fsync(s->fd))
		die_errno("cannot write to %s", s->name);
}

static enum status erase(struct scrub *s, const struct active *active, const struct options *opt)
{
	enum status status;
	uint64_t bytes;

	if (!s->bytes[SECTOR_PASSES])
		errx(STATUS_WRONG_DEVICE,
		     "no sector of %s passes, so it may be open with the wrong key or header; nothing was erased",
		     s->name);
	refuse_array_members(s);
	require_report();
	if (!opt->batch_mode) {
		fprintf(stderr, "This overwrites the %" PRIu64 " bytes with a bad tag.\n",
			s->bytes[SECTOR_FAILS]);
		fprintf(stderr,
			"They will then read as valid zeros, and nothing will show that they were lost.\n");
		confirm();
	}

	/* The disk may have returned a tag wrongly once, and the kernel would remember that. */
	status = reload_tags(active, NULL);
	if (status)
		return status;
	bytes = judge_again(s);
	try_writing(s, active, bytes);
	write_zeros(s, bytes);

	/* So far the zeros may be only in the journal. This shows that they reach their places. */
	status = reload_tags(active, NULL);
	active_require_life(active);
	warnx("erased %" PRIu64 " bytes", bytes);
	if (bytes < s->bytes[SECTOR_FAILS]) {
		warnx("the rest gave another answer the second time: the disk may be failing");
		return STATUS_DAMAGED;
	}
	return s->bytes[SECTOR_UNREADABLE] ? STATUS_DAMAGED : status;
}

enum status action_scrub(const struct options *opt)
{
	struct scrub s = { .name = opt->name, .erasing = opt->erase };
	struct active active;
	enum status status;

	active_require(&active, opt->name);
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

	progress_start(s.size);
	for (uint64_t pos = 0; pos < s.size; pos += STRIDE) {
		scan(&s, pos, min_u64(s.size - pos, STRIDE));
		progress_update(s.current.end);
	}
	end_range(&s);
	progress_break();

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
