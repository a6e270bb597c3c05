// SPDX-License-Identifier: GPL-2.0-only
/*
 * libFuzzer's entry to the commands' reader of dm-integrity. Random bytes would
 * never make a journal, so the input describes a disk:
 *
 *	the superblock's fields (32) | the disk's size in sectors (2) | a sector that fails (2)
 *	a lap for each section (1) | changes to the journal: section, sector, word (3), value (8)
 */

#include <assert.h>
#include <errno.h>
#include <stdlib.h>

#include "disk/replay.h"
#include "util/io.h"

#define MAX_DISK_SIZE	(1 << 20)

static uint8_t disk[MAX_DISK_SIZE];
static uint64_t disk_size, bad_sector;
static const uint8_t *input, *input_end;

int read_at(int fd, void *buf, size_t len, uint64_t offset)
{
	bool bad = offset / SECTOR_SIZE <= bad_sector && bad_sector * SECTOR_SIZE < offset + len;

	assert(offset <= disk_size && len <= disk_size - offset);
	if (!bad)
		memcpy(buf, disk + offset, len);
	return bad ? EIO : 0;
}

int write_at(int fd, const void *buf, size_t len, uint64_t offset)
{
	assert(offset <= disk_size && len <= disk_size - offset);
	memcpy(disk + offset, buf, len);
	return 0;
}

/* The input decides which sectors pass their tags. */
enum opening segment_decrypt(const struct segment *seg, uint8_t *sector, const uint8_t *record,
			     uint64_t pos)
{
	return record[0] & 1 ? OPENED : NOT_OPENED;
}

static uint64_t take(size_t size)
{
	size = min_u64(size, input_end - input);
	input += size;
	return le_at(input - size, size);
}

static void put(uint64_t offset, uint64_t value)
{
	value = htole64(value);
	memcpy(disk + offset, &value, sizeof(value));
}

static void make_journal(const struct integrity *in)
{
	uint64_t sectors = in->section_size / SECTOR_SIZE;

	for (uint64_t section = 0; section < in->layout.sections; section++) {
		uint64_t start = in->journal_offset + section * in->section_size;
		uint64_t stamp = 0x1111111111111111U * (take(1) % 4 + 1) ^ section << 32;

		memset(disk + start, 0xff, SECTION_HEAD_SECTORS * SECTOR_SIZE);
		for (uint64_t i = 0; i < sectors; i++) {
			put(start + (i + 1) * SECTOR_SIZE - STAMP_SIZE, stamp ^ i);
			if (i >= SECTION_HEAD_SECTORS)
				put(start + i * SECTOR_SIZE, stamp ^ i); /* tell them apart */
		}
	}
	while (input < input_end) {
		uint64_t at = in->journal_offset + take(1) % in->layout.sections * in->section_size;

		at += take(1) % sectors * SECTOR_SIZE;
		at += take(1) % (SECTOR_SIZE / 8) * 8;
		put(at, take(8));
	}
}

/* Each block has one fate, and what is to come from the journal can be read and passes. */
static void check_plan(struct replay *replay, const struct integrity *in)
{
	uint8_t data[MAX_SECTOR_SIZE], record[MAX_RECORD_SIZE];

	assert(replay->problem || !(replay_loses_data(replay) || replay->unreadable));
	for (size_t i = 0; i < replay->count; i++) {
		const struct fate *fate = &replay->fates[i];

		assert(fate->block < in->blocks_that_fit && (!i || fate[-1].block < fate->block));
		assert(replay_find(replay, fate->block) == (fate->from_journal ? fate : NULL));
		assert(!fate->conflict || replay->unknown_loss);
		if (fate->from_journal)
			assert(!replay_read(replay, fate, data, record) && record[0] & 1);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	struct integrity in = {};
	struct segment seg = {};
	struct replay replay;
	size_t count;

	input = bytes;
	input_end = bytes + size;
	for (size_t at = 0; at < 32; at += 8)
		put(at, take(8));
	disk_size = take(2) * SECTOR_SIZE % MAX_DISK_SIZE;
	bad_sector = take(2);

	in.device_size = disk_size;
	if (integrity_load(&in))
		return 0;
	make_journal(&in);
	seg.sector_size = in.layout.block_size;
	replay_plan(&replay, &in, &seg);
	check_plan(&replay, &in);

	/* Dropping the torn entries leaves all the others. */
	count = replay.count;
	if (!replay.problem && replay.torn) {
		assert(!replay_drop_torn(&replay));
		replay_free(&replay);
		replay_plan(&replay, &in, &seg);
		assert(!replay.problem && !replay.torn && replay.count == count);
	}
	replay_free(&replay);
	return 0;
}
