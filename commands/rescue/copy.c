// SPDX-License-Identifier: GPL-2.0-only
/* Read, decrypt and write, through one buffer. Positions are the plaintext's. */

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "rescue.h"

#define CHUNK_SIZE	(1 << 20)

struct copy {
	const struct volume *vol;
	const struct options *opt;
	int out;
	uint64_t pos, end;		/* what is left to write */
	uint64_t gap_start, gap_end;	/* zeros written and not yet reported */
	uint64_t lost;
};

static _Alignas(MAX_SECTOR_SIZE) uint8_t buffer[CHUNK_SIZE];

/* Returns 0 or an errno. */
static int read_at(int fd, size_t len, uint64_t offset)
{
	for (size_t done = 0; done < len;) {
		ssize_t n = pread(fd, buffer + done, len - done, offset + done);

		if (n <= 0)
			return n ? errno : ENXIO;
		done += n;
	}
	return 0;
}

/* The page cache fails a page or more at once, so go around it where that is allowed. */
static int read_uncached(int fd, size_t len, uint64_t offset)
{
	int error = fcntl(fd, F_SETFL, O_DIRECT) ? EINVAL : read_at(fd, len, offset);

	fcntl(fd, F_SETFL, 0);
	return error == EINVAL ? read_at(fd, len, offset) : error;
}

static void write_out(struct copy *c, const uint8_t *data, size_t len)
{
	while (len) {
		ssize_t n = write(c->out, data, len);

		if (n < 0) {
			int error = errno;

			progress_break();
			die("cannot write to %s: %s; the output is incomplete from byte %" PRIu64,
			    c->opt->output, strerror(error), c->pos);
		}
		data += n;
		len -= n;
		c->pos += n;
	}
	progress_update(c->pos - c->opt->start);
}

static void report_gap(struct copy *c)
{
	if (c->gap_start == c->gap_end)
		return;
	progress_break();
	warnx("bytes %" PRIu64 " to %" PRIu64 " are unreadable, and were written as zeros",
	      c->gap_start, c->gap_end - 1);
	c->lost += c->gap_end - c->gap_start;
	c->gap_start = c->gap_end;
}

static void write_gap(struct copy *c, size_t len)
{
	if (c->gap_start == c->gap_end)
		c->gap_start = c->pos;
	memset(buffer, 0, len);
	write_out(c, buffer, len);
	c->gap_end = c->pos;
}

static void skip_or_die(struct copy *c, int error, size_t len)
{
	/* Anything else, such as an unplugged disk, is no fault of this sector. */
	bool bad_sector = error == EIO || error == ENODATA || error == EILSEQ;

	if (!bad_sector || !c->opt->skip_unreadable) {
		report_gap(c);
		progress_break();
		die("cannot read %s: %s; the output is incomplete from byte %" PRIu64 "%s",
		    c->vol->path, strerror(error), c->pos,
		    bad_sector ? " (see --skip-unreadable)" : "");
	}
	write_gap(c, len);
}

/* Copy from a segment whose plaintext begins at @base, up to the position @end. */
static void copy_segment(struct copy *c, const struct segment *seg, uint64_t base, uint64_t end)
{
	size_t sector = seg->sector_size;
	uint64_t careful_until = 0;

	while (c->pos < end) {
		bool careful = c->pos < careful_until;
		size_t head = (c->pos - base) % sector;
		size_t wanted = min_u64((careful ? sector : CHUNK_SIZE) - head, end - c->pos);
		size_t len = (head + wanted + sector - 1) / sector * sector;
		uint64_t from = c->pos - base - head;
		int error;

		if (seg->kind == SEGMENT_TORN) {
			write_gap(c, wanted);
			continue;
		}
		error = (careful ? read_uncached : read_at)(c->vol->fd, len, seg->offset + from);
		if (!error) {
			report_gap(c);
			segment_decrypt(seg, buffer, len, from);
			write_out(c, buffer + head, wanted);
		} else if (careful) {
			skip_or_die(c, error, wanted);
		} else {
			careful_until = c->pos + wanted;	/* again, a sector at a time */
		}
	}
}

/* Returns false if the volume ends early. @size gets the whole sectors that are there. */
static bool segment_is_whole(const struct volume *vol, const struct segment *seg, uint64_t *size)
{
	uint64_t room = vol->size - min_u64(seg->offset, vol->size);

	*size = min_u64(seg->size, room - room % seg->sector_size);
	return seg->size == TO_THE_END ? room && *size == room : *size == seg->size;
}

static uint32_t le32_at(const uint8_t *p)
{
	return p[0] | p[1] << 8 | p[2] << 16 | (uint32_t)p[3] << 24;
}

/*
 * A header seldom records the volume's size, so an image that was cut between
 * two sectors looks whole. If it holds ext2, ext3 or ext4, the superblock knows
 * better. Returns the size that it gives, or 0.
 */
static uint64_t file_system_size(const struct volume *vol)
{
	const struct segment *seg = &vol->segments[0];
	const uint8_t *super = buffer + 1024;
	uint64_t blocks;

	if (seg->kind == SEGMENT_TORN || read_at(vol->fd, MAX_SECTOR_SIZE, seg->offset))
		return 0;
	segment_decrypt(seg, buffer, MAX_SECTOR_SIZE, 0);
	if (memcmp(super + 0x38, "\x53\xef", 2) ||	/* s_magic */
	    le32_at(super + 0x18) > 6)			/* s_log_block_size */
		return 0;
	blocks = le32_at(super + 0x04);			/* s_blocks_count_lo */
	if (le32_at(super + 0x60) & 0x80)		/* INCOMPAT_64BIT */
		blocks |= (uint64_t)le32_at(super + 0x150) << 32;
	return blocks << (10 + le32_at(super + 0x18));
}

static void check_torn(const struct options *opt, uint64_t base, uint64_t size)
{
	if (opt->skip_unreadable || opt->start >= base + size ||
	    (opt->start < base && opt->length <= base - opt->start))
		return;
	warnx("a reencryption crashed while rewriting bytes %" PRIu64 " to %" PRIu64,
	      base, base + size - 1);
	warnx("'cryptsetup repair' restores them, on a machine that has the module");
	die("to read everything else now, use --skip-unreadable");
}

/* Work out where the copy ends. Returns false if truncation cuts it short. */
static bool plan(struct copy *c)
{
	const struct options *opt = c->opt;
	uint64_t total = 0, size;
	bool whole = true;

	for (size_t i = 0; i < c->vol->count && whole; i++) {
		whole = segment_is_whole(c->vol, &c->vol->segments[i], &size);
		if (c->vol->segments[i].kind == SEGMENT_TORN)
			check_torn(opt, total, size);
		total += size;
	}
	whole = whole && file_system_size(c->vol) <= total;

	if (opt->start >= total)
		die("%s %s only %" PRIu64 " bytes of data", opt->volume,
		    whole ? "holds" : "is truncated: it holds", total);
	c->pos = opt->start;
	c->end = opt->start + min_u64(opt->length, total - opt->start);
	if (c->end - c->pos == opt->length)
		return true;
	if (whole && opt->length != TO_THE_END)
		die("the range ends outside %s, which holds %" PRIu64 " bytes of data",
		    opt->volume, total);
	return whole;
}

enum status copy_volume(const struct volume *vol, const struct options *opt)
{
	struct copy c = { .vol = vol, .opt = opt };
	bool whole = plan(&c);
	uint64_t base = 0, size;

	c.out = output_open(opt, c.end - c.pos);
	progress_start(c.end - c.pos);
	for (const struct segment *seg = vol->segments; c.pos < c.end; seg++) {
		segment_is_whole(vol, seg, &size);
		copy_segment(&c, seg, base, min_u64(base + size, c.end));
		base += size;
	}
	report_gap(&c);
	progress_break();

	/* A full or failing disk may only show now. Pipes cannot be synced. */
	if ((fsync(c.out) && errno != EINVAL) || close(c.out))
		die_errno("%s is incomplete", opt->output);

	if (c.lost)
		warnx("%" PRIu64 " bytes in all could not be read", c.lost);
	if (!whole)
		warnx("%s is truncated: the output has its data up to byte %" PRIu64,
		      vol->path, c.end);
	return c.lost || !whole ? STATUS_INCOMPLETE : STATUS_OK;
}
