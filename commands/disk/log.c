// SPDX-License-Identifier: GPL-2.0-only

#include "disk/log.h"
#include "disk/writer.h"
#include "util/io.h"

/* Call this once the journal is empty. */
void log_start(struct log *log, const struct luks *luks)
{
	const struct integrity *in = luks->vol.integrity;

	*log = (struct log){ .luks = luks };
	/* Half of the ring holds the last batch, and half the next. */
	log->most = min_u64(in->layout.sections / 2, BATCH_SIZE / 2 / in->section_size) ?: 1;
	log->bytes = aligned_new(log->most * in->section_size);
}

/* The most bytes of sectors that a batch may have */
uint64_t log_batch_size(const struct log *log)
{
	const struct integrity *in = log->luks->vol.integrity;

	return (uint64_t)log->most * in->section_entries * in->layout.block_size;
}

/* Put the sectors that are not kept into sections, and return how many sections those are. */
static uint32_t make_sections(const struct log *log, const struct batch *batch)
{
	const struct integrity *in = log->luks->vol.integrity;
	uint8_t *bytes = log->bytes;
	uint32_t total = in->layout.sections, sections = 0;
	size_t used = 0;

	for (size_t i = 0; i < batch->count; i++) {
		if (!batch->keep[i])
			journal_put_entry(in, bytes, used++, batch->block + i,
					  batch->data + i * in->layout.block_size,
					  batch->records + i * in->layout.record_size);
		if (used == in->section_entries || (used && i == batch->count - 1)) {
			uint64_t turn = log->turn + sections++;

			journal_stamp(in, bytes, used, turn % total, 1 + turn / total);
			bytes += in->section_size;
			used = 0;
		}
	}
	return sections;
}

/*
 * Write a batch to the journal, and then to its places. One sync does for each: it secures this
 * batch in the journal, and the last one in its places, whose sections the next may then take.
 * Only a ring of one section needs a second. Return 0 or an errno.
 */
int log_write(struct log *log, const struct batch *batch)
{
	const struct integrity *in = log->luks->vol.integrity;
	uint32_t total = in->layout.sections, first = log->turn % total;
	uint32_t sections = make_sections(log, batch);
	size_t size = sections * in->section_size;
	size_t to_the_end = min_u64(sections, total - first) * in->section_size;

	if (!sections)
		return 0;
	log->turn += sections;
	/* As the kernel does, finish a lap before the next one begins. */
	return write_at(in->fd, log->bytes, to_the_end,
			in->journal_offset + (uint64_t)first * in->section_size) ?:
	       (size > to_the_end ? write_sync(log->luks) : 0) ?:
	       write_at(in->fd, log->bytes + to_the_end, size - to_the_end, in->journal_offset) ?:
	       write_sync(log->luks) ?: batch_write_all(batch) ?:
	       (total == 1 ? write_sync(log->luks) : 0);
}
