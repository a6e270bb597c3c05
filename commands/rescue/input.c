// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <unistd.h>

#include "disk/layout.h"
#include "disk/size.h"
#include "disk/stack.h"
#include "rescue/input.h"

#define FULL_TAG_SIZE	16

/* Open a volume or a header. A FIFO would keep a plain open() waiting. */
int open_to_read(const char *path)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK);
	struct stat st;

	if (fd < 0 || fstat(fd, &st) || fcntl(fd, F_SETFL, S_ISBLK(st.st_mode) ? O_DIRECT : 0))
		die_errno("cannot open %s", path);
	if (!S_ISREG(st.st_mode) && !S_ISBLK(st.st_mode))
		die("%s is neither a file nor a block device", path);
	return fd;
}

void input_open(struct input *in, const char *path)
{
	struct volume *vol = &in->vol;
	off_t size;

	vol->path = path;
	vol->fd = open_to_read(path);
	in->write_mark = storage_write_mark(vol->fd);
	size = lseek(vol->fd, 0, SEEK_END);
	if (size < 0)
		die_errno("cannot read %s", path);
	vol->device_size = size;
	posix_fadvise(vol->fd, 0, 0, POSIX_FADV_SEQUENTIAL);
}

/* If so, this says what to do. */
bool input_has_changed(const struct input *in)
{
	if (storage_write_mark(in->vol.fd) == in->write_mark)
		return false;
	warnx("%s was written to while it was read, so the result cannot be trusted", in->vol.path);
	warnx("close the volume or take a snapshot of it, and start again");
	return true;
}

/* Call this once the key is known to be right. Under a wrong one, every entry fails. */
void input_check_journal(struct input *in, const struct options *opt)
{
	const struct volume *vol = &in->vol;

	if (!vol->replay || !vol->replay->problem)
		return;
	in->journal_lost = replay_loses_data(vol->replay);
	/* reencrypt empties the journal as repair does. */
	if (vol->segments[0].cipher.old_key && vol->replay->journal.note.under_way &&
	    !in->journal_lost)
		return;
	warnx("%s %s", vol->path, vol->replay->problem);
	if (!in->journal_lost) {
		warnx("no write was lost by that");
		return;
	}
	replay_list_losses(vol->replay, stderr);
	if (!opt->skip_unreadable && !opt->verify) {
		input_has_changed(in);
		die("--skip-unreadable reads it with what is left of the journal");
	}
}

static uint64_t find_size(struct input *in)
{
	const struct volume *vol = &in->vol;
	struct size size = size_find(vol, true);
	uint64_t stated = size_stated(vol);

	in->size_unknown = size.certainty != SIZE_KNOWN;
	if (stated && size.bytes > stated)
		warnx("%s has data past the %" PRIu64 " bytes that its %s gives; reading %" PRIu64,
		      vol->path, stated, vol->record.size ? "header" : "dm-integrity superblock",
		      size.bytes);
	else if (size.bytes < stated)
		warnx("%s is a copy from before the resize in its header; reading %" PRIu64,
		      vol->path, size.bytes);
	else if (stated && stated < vol->integrity->capacity && !vol->record.size)
		warnx("%s is larger than its dm-integrity superblock says; reading only that much",
		      vol->path);
	return size.bytes;
}

/* This needs the key. @record_size is what the header expects, or 0. */
void input_load_integrity(struct input *in, size_t record_size)
{
	struct volume *vol = &in->vol;
	struct segment *seg = &vol->segments[0];
	uint64_t fixed_size = seg->size;
	const char *problem;

	seg->size = TO_THE_END;
	problem = layout_find(vol, record_size);
	if (problem)
		die("%s %s, and no sector passes its tag in any layout", vol->path, problem);
	if (vol->bad_superblock)
		warnx("%s %s; going by the layout that its tags confirm", vol->path,
		      vol->bad_superblock);
	if (seg->cipher.hmac && seg->cipher.tag_size < FULL_TAG_SIZE)
		warnx("%s has only %zu bytes of HMAC a sector, so a forgery may pass", vol->path,
		      seg->cipher.tag_size);
	volume_load_journal(vol);
	seg->size = find_size(in);
	if (fixed_size != TO_THE_END && fixed_size != seg->size)
		die("the header and the dm-integrity superblock of %s give different sizes",
		    vol->path);
}

/* Cut the segments down to the whole sectors that are there. */
void input_measure(struct input *in)
{
	struct volume *vol = &in->vol;

	for (size_t i = 0; i < vol->count; i++) {
		struct segment *seg = &vol->segments[i];
		uint64_t room = vol->device_size - min_u64(seg->offset, vol->device_size);

		if (vol->integrity)
			room = vol->integrity->blocks_that_fit * seg->sector_size;
		if (seg->size == TO_THE_END) {
			in->odd_bytes = room % seg->sector_size;
			in->truncated = room < seg->sector_size;
		} else {
			in->truncated = room < seg->size;
		}
		seg->size = min_u64(seg->size, room - room % seg->sector_size);
		in->data_size += seg->size;
		if (in->truncated)
			break;
	}
}
