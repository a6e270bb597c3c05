// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <openssl/sha.h>
#include <stdio.h>
#include <unistd.h>

#include "util/confirm.h"
#include "util/io.h"
#include "volume/undo.h"

#define MAX_LINE	48

struct piece {
	uint64_t offset, size;
	const uint8_t *bytes;
};

struct undo {
	uint8_t *bytes;
	size_t size;			/* without the hash, once that has been checked */
	struct piece superblock, journal;
	size_t rest;			/* where the other pieces start */
};

static char *first_line(const struct luks *luks)
{
	return text("gemcrypt-undo %s\n", luks->header.uuid);
}

/* free() releases the result. */
static uint8_t *read_leniently(const struct device *dev, uint64_t offset, size_t size)
{
	uint8_t *bytes = allocated(malloc(size));

	if (!read_at(dev->fd, bytes, size, offset))
		return bytes;
	for (size_t at = 0, n; at < size; at += n) {
		n = min_u64(size - at, SECTOR_SIZE - (offset + at) % SECTOR_SIZE);
		if (read_at(dev->fd, bytes + at, n, offset + at))
			memset(bytes + at, 0, n);
	}
	return bytes;
}

static bool is_on_device(const struct piece *piece, const struct device *dev, size_t skip)
{
	uint8_t *bytes = read_leniently(dev, piece->offset + skip, piece->size - skip);
	bool same = !memcmp(bytes, piece->bytes + skip, piece->size - skip);

	free(bytes);
	return same;
}

/* Any write to the volume changes more than the first list, where a note may have torn. */
static bool has_same_journal(const struct undo *undo, const struct device *dev)
{
	return is_on_device(&undo->journal, dev, LIST_SIZE);
}

/* Take the piece at *@at, if a whole one is there. */
static bool next_piece(const struct undo *undo, size_t *at, struct piece *piece)
{
	char line[MAX_LINE + 1] = "", *end;

	memcpy(line, undo->bytes + *at, min_u64(MAX_LINE, undo->size - *at));
	end = strchr(line, '\n');
	if (!end || sscanf(line, "%" SCNu64 " %" SCNu64, &piece->offset, &piece->size) != 2)
		return false;
	*at += end + 1 - line;
	if (piece->size > undo->size - *at)
		return false;
	piece->bytes = undo->bytes + *at;
	*at += piece->size;
	return true;
}

enum condition { WHOLE, UNFINISHED_SAVE, FOREIGN };

static enum condition load(struct undo *undo, const struct luks *luks, const char *path)
{
	const char *first = first_line(luks);
	uint8_t hash[SHA256_DIGEST_LENGTH];
	size_t length = strlen(first);
	struct device file;
	char start[64];

	device_open(&file, path, false);
	length = min_u64(length, file.size);
	if (file.number || read_at(file.fd, start, length, 0) || memcmp(start, first, length))
		return FOREIGN;
	if (file.size < length + sizeof(hash))
		return UNFINISHED_SAVE;

	*undo = (struct undo){ malloc(file.size), file.size - sizeof(hash), .rest = length };
	errno = undo->bytes ? read_at(file.fd, undo->bytes, file.size, 0) : ENOMEM;
	if (errno)
		die_errno("cannot read %s", path);
	close(file.fd);
	SHA256(undo->bytes, undo->size, hash);
	return !memcmp(hash, undo->bytes + undo->size, sizeof(hash)) &&
	       next_piece(undo, &undo->rest, &undo->superblock) &&
	       next_piece(undo, &undo->rest, &undo->journal) &&
	       undo->journal.size > LIST_SIZE ? WHOLE : UNFINISHED_SAVE;
}

/* Whether the device bears the note of this file's repair. That goes into @note. */
static bool is_noted(const struct undo *undo, const struct device *dev, struct note *note)
{
	uint8_t *sector = read_leniently(dev, undo->journal.offset, SECTOR_SIZE);

	*note = journal_parse_note(sector);
	free(sector);
	return !memcmp(note->id, undo->bytes + undo->size, NOTE_ID_SIZE);
}

static void add_piece(FILE *out, const struct device *dev, uint64_t offset, size_t size)
{
	uint8_t *bytes = read_leniently(dev, offset, size);

	fprintf(out, "%" PRIu64 " %zu\n", offset, size);
	fwrite(bytes, size, 1, out);
	free(bytes);
}

static void save(const struct luks *luks, const struct device *file, uint8_t *id)
{
	const struct integrity *in = luks->vol.integrity;
	const struct replay *replay = luks->vol.replay;
	uint8_t hash[SHA256_DIGEST_LENGTH];
	size_t size;
	char *bytes;
	FILE *out = open_memstream(&bytes, &size);

	if (!out)
		die("out of memory");
	fputs(first_line(luks), out);
	add_piece(out, &luks->dev, in->offset, SUPERBLOCK_SIZE);
	add_piece(out, &luks->dev, in->journal_offset, in->runs_offset - in->journal_offset);
	for (size_t i = 0; i < replay->count; i++) {
		uint64_t block = replay->fates[i].block;

		if (!replay->fates[i].from_journal)
			continue;
		add_piece(out, &luks->dev, integrity_data_at(in, block), in->layout.block_size);
		add_piece(out, &luks->dev, integrity_record_at(in, block), in->layout.record_size);
	}
	if (ferror(out) | fclose(out))
		die("out of memory");

	SHA256((uint8_t *)bytes, size, hash);
	device_write(file, bytes, size, 0);
	device_write(file, hash, sizeof(hash), size);
	device_sync(file);
	memcpy(id, hash, NOTE_ID_SIZE);
	free(bytes);
}

/*
 * Save all that a repair may overwrite, and give the file's @id. If an earlier run of the same
 * repair has saved it, that file is kept: the device no longer has all that is in it.
 */
void undo_save(const struct luks *luks, const char *path, uint8_t *id)
{
	struct device file;
	struct note note;
	struct undo undo;

	switch (access(path, F_OK) ? FOREIGN : load(&undo, luks, path)) {
	case WHOLE:
		if (!(is_noted(&undo, &luks->dev, &note) && note.under_way) &&
		    !(is_on_device(&undo.superblock, &luks->dev, 0) &&
		      has_same_journal(&undo, &luks->dev)))
			break;
		memcpy(id, undo.bytes + undo.size, NOTE_ID_SIZE);
		/* That run may have been killed before it synced. */
		device_open(&file, path, false);
		device_sync(&file);
		return;
	case UNFINISHED_SAVE:
		unlink(path);
		break;
	case FOREIGN:
		break;
	}
	file_create(&file, path);
	save(luks, &file, id);
}

static void put_back(const struct device *dev, const struct piece *piece, size_t skip)
{
	device_write(dev, piece->bytes + skip, piece->size - skip, piece->offset + skip);
}

/* Zeros go first, for the reason that write_empty_journal() gives. The note stays. */
static void put_back_journal(const struct device *dev, const struct piece *journal)
{
	uint8_t *zeros = allocated(calloc(1, journal->size));

	device_write(dev, zeros, journal->size - SECTOR_SIZE, journal->offset + SECTOR_SIZE);
	free(zeros);
	device_sync(dev);
	put_back(dev, journal, SECTOR_SIZE);
	device_sync(dev);
}

/* The volume does not open from the first write on, and until the last. */
enum status action_undo(const struct options *opt)
{
	ALIGNED uint8_t sector[SECTOR_SIZE] = {};
	struct note note = {};
	struct luks luks = {};
	struct piece piece;
	struct undo undo;

	device_claim(&luks.dev, opt->device, true);
	luks_load(&luks, opt->header ?: opt->device);
	switch (load(&undo, &luks, opt->undo)) {
	case FOREIGN:
		errx(STATUS_WRONG_DEVICE, "%s is not an undo file of %s", opt->undo, opt->device);
	case UNFINISHED_SAVE:
		die("%s is incomplete or damaged; nothing was changed", opt->undo);
	case WHOLE:
		break;
	}
	if (!is_noted(&undo, &luks.dev, &note) && !has_same_journal(&undo, &luks.dev))
		errx(STATUS_FAILED,
		     "%s has changed since that repair, and undoing it would destroy newer data; nothing was changed",
		     opt->device);
	if (!opt->batch_mode) {
		fprintf(stderr, "This puts back the damage that %s had before that repair.\n",
			opt->device);
		confirm();
	}

	note = (struct note){ .under_way = true, .loss = true };
	memcpy(note.id, undo.bytes + undo.size, NOTE_ID_SIZE);
	journal_put_note(sector, &note);
	device_write(&luks.dev, sector, sizeof(sector), undo.journal.offset);
	device_sync(&luks.dev);

	/* The writes go back into the journal before they are taken out of their places. */
	put_back_journal(&luks.dev, &undo.journal);
	while (next_piece(&undo, &undo.rest, &piece))
		put_back(&luks.dev, &piece, 0);
	put_back(&luks.dev, &undo.superblock, 0);
	device_sync(&luks.dev);
	device_write(&luks.dev, undo.journal.bytes, SECTOR_SIZE, undo.journal.offset);
	device_sync(&luks.dev);
	return STATUS_OK;
}
