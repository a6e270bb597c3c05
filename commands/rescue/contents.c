// SPDX-License-Identifier: GPL-2.0-only

#include <sys/mman.h>
#include <unistd.h>

#include <blkid.h>

#include "disk/reader.h"
#include "rescue/contents.h"

#define EXT_SUPERBLOCK	1024

/*
 * A header seldom records the volume's size, so an image that was cut between
 * two sectors looks whole. If it holds ext2, ext3 or ext4, the superblock knows
 * better. Returns the size that it gives, or 0.
 */
uint64_t contents_size(const struct input *in)
{
	struct reader *reader = reader_new(&in->vol);
	uint64_t blocks = 0, log2_kib = 0;
	struct extent super = {};

	if (in->data_size > EXT_SUPERBLOCK)
		super = reader_read(reader, EXT_SUPERBLOCK, EXT_SUPERBLOCK + SECTOR_SIZE);
	if (super.data && le_at(super.data + 0x38, 2) == 0xef53) {	/* s_magic */
		log2_kib = le_at(super.data + 0x18, 4);			/* s_log_block_size */
		blocks = le_at(super.data + 0x04, 4);			/* s_blocks_count_lo */
		if (le_at(super.data + 0x60, 4) & 0x80)			/* INCOMPAT_64BIT */
			blocks |= le_at(super.data + 0x150, 4) << 32;
	}
	free(reader);
	return log2_kib <= 6 ? blocks << (10 + log2_kib) : 0;
}

/* Whether libblkid knows what the plaintext starts with. It is shown a copy in memory. */
bool contents_are_known(const struct input *in)
{
	uint64_t end = min_u64(in->data_size, CHUNK_SIZE);
	int fd = memfd_create("plaintext", 0);
	blkid_probe probe = blkid_new_probe();
	struct reader *reader = reader_new(&in->vol);
	struct extent extent;
	bool known;

	known = probe && !ftruncate(fd, in->data_size);
	for (uint64_t pos = 0; known && pos < end; pos += extent.size) {
		extent = reader_read(reader, pos, end);
		/* Leave a failing disk's retries to the copy. */
		if (!extent.data || pwrite(fd, extent.data, extent.size, pos) < 0)
			break;
	}
	known = known && !blkid_probe_set_device(probe, fd, 0, 0) &&
		!blkid_probe_enable_partitions(probe, true) && !blkid_do_fullprobe(probe);
	blkid_free_probe(probe);
	close(fd);
	free(reader);
	return known;
}

/* For a key that no header on the volume itself has vouched for */
void contents_check_key(const struct input *in)
{
	bool has_tags = in->vol.segments[0].cipher.tag_size;

	/* A disk that cannot be read at all is for the copy to report. */
	if (has_tags && volume_check_key(&in->vol, in->data_size, TO_THE_END) == SECTOR_FAILS)
		errx(STATUS_WRONG_KEY,
		     "no sector of %s passes its tag: the key, the cipher or the header is wrong",
		     in->vol.path);
	if (has_tags || !in->data_size || contents_are_known(in))
		return;
	warnx("WARNING: libblkid knows nothing at the start of the plaintext, so it may be noise");
	warnx("check the key, and the header or --sector-size, --offset and --hash");
}
