// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "disk/layout.h"
#include "disk/luks.h"
#include "disk/rekey.h"
#include "disk/stack.h"
#include "dm/active.h"
#include "volume/inspect.h"
#include "volume/report.h"

/* Find this volume among those that are open, which may include copies of it. */
static bool find_open(struct active *active, const struct luks *luks)
{
	struct devices open = storage_find_mappings(mapping_uuid(luks->header.uuid, "LUKS2", ""));

	for (size_t i = 0; i < open.count; i++)
		if (active_by_number(active, open.numbers[i]) && !active->crypt.suspended &&
		    active_lies_on(active, luks->dev.path))
			return true;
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

/* With no fix, nothing is wrong. */
struct finding {
	const char *what, *fix;
};

/* @size is set to what is mapped, or what the next open would map. */
static struct finding examine_size(const struct luks *luks, const struct integrity *in,
				   uint64_t *size)
{
	uint64_t recorded = luks->vol.record.size;
	bool by_superblock = !recorded || cipher_suits_cryptsetup(&luks->seg->cipher);
	const char *open_as = NULL;
	struct active active;
	enum verdict end;

	if (by_superblock && find_open(&active, luks))
		open_as = active.crypt.name;
	*size = open_as ? active.crypt.size : by_superblock ? in->stated_size : recorded;
	if (!*size || *size > in->capacity)
		return (struct finding){
			"it is larger than its device, or its size is damaged",
			"if the device was made smaller, undo that; if not, run gemcrypt-volume repair"
		};
	end = *size > recorded && recorded ? SECTOR_FAILS : check_end(in, open_as, *size);
	if (end == SECTOR_UNREADABLE)
		return (struct finding){
			"its last sector cannot be read",
			"open it, and run gemcrypt-volume scrub"
		};
	if (end == SECTOR_FAILS && *size == recorded)
		return (struct finding){
			"its last sector is damaged, or its header is that of a larger copy",
			"open it, and run gemcrypt-volume scrub"
		};
	if (end == SECTOR_FAILS)
		return (struct finding){
			"it seems to have grown by sectors that were never written",
			"open it without mounting, and run gemcrypt-volume scrub --erase, then resize"
		};
	if (*size < in->capacity && by_superblock)
		return (struct finding){
			"its device was enlarged, so it is about to grow by unwritten sectors",
			"open it if it is closed, and run gemcrypt-volume resize before it is closed again"
		};
	return (struct finding){
		.what = text("it has %" PRIu64 " bytes, and its device has room for %" PRIu64,
			     *size, in->capacity)
	};
}

/* Return what open would refuse the journal for, as far as that shows with no key, or NULL. */
static const char *examine_journal(const struct luks *luks, const struct integrity *in)
{
	struct active active;
	struct replay replay;

	/* An open volume's journal changes while it is read. */
	if (storage_find_mappings(mapping_uuid(luks->header.uuid, "LUKS2", "")).count &&
	    (geteuid() || find_open(&active, luks)))
		return NULL;
	replay_plan(&replay, in, NULL);
	return replay.problem;
}

static struct finding examine(const struct luks *luks, json_object *report)
{
	struct integrity in = {
		.fd = luks->dev.fd,
		.offset = luks->seg->offset,
		.device_size = luks->dev.size,
	};
	const char *problem = integrity_load(&in) ?: integrity_check_padding(&in);
	uint64_t size = luks->vol.record.size;
	struct finding finding;
	struct replay replay;

	if (problem && luks->dev.size <= in.offset)
		errx(STATUS_WRONG_DEVICE, "%s is only a header", luks->dev.path);
	if (!problem && size && !layout_equal(&in.layout, &luks->vol.record.layout))
		problem = "has a dm-integrity superblock that differs from its size record";
	if (!problem && !rekey_is_under_way(&luks->header))
		problem = examine_journal(luks, &in);
	if (problem)
		return (struct finding){ text("it %s", problem), "run gemcrypt-volume repair" };
	if (luks->header.unfinished)
		return (struct finding){
			"it is only partly formatted", "run gemcrypt-volume format --resume"
		};
	if (rekey_is_under_way(&luks->header)) {
		replay_plan(&replay, &in, NULL);
		report_number(report, "reencrypted", rekey_progress(&replay));
		finding.what = text("its reencryption has got to byte %" PRIu64 " of %" PRIu64,
				    rekey_progress(&replay), size);
		finding.fix = "unless it is still running, run gemcrypt-volume reencrypt again";
	} else {
		finding = examine_size(luks, &in, &size);
	}
	report_number(report, "size", size);
	report_number(report, "capacity", in.capacity);
	return finding;
}

enum status action_inspect(const struct options *opt)
{
	json_object *report = json_object_new_object();
	struct finding finding;
	struct luks luks = {};

	headers_only_read();
	device_open(&luks.dev, opt->device, false);
	luks_load_even_half_done(&luks, opt->header ?: opt->device);
	report_string(report, "device", opt->device);
	report_string(report, "uuid", luks.header.uuid);
	report_string(report, "label", crypt_get_label(luks.header.cd));
	report_nulls(report, "size capacity reencrypted");
	finding = examine(&luks, report);
	report_string(report, "finding", finding.what);
	report_string(report, "fix", finding.fix);

	if (opt->json)
		report_print(report);
	else if (finding.fix)
		printf("%s\n%s\n", finding.what, finding.fix);
	else
		puts(finding.what);
	return finding.fix ? STATUS_DAMAGED : STATUS_OK;
}
