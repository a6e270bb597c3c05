// SPDX-License-Identifier: GPL-2.0-only

#include <stdlib.h>
#include <wchar.h>

#include "pax.h"
#include "report.h"

#define WRITE_SIZE		(64 << 10)
#define USTAR_NAME_SIZE		100
#define LAST_CODE_POINT		0x10ffff
#define SURROGATE_LEAD_BYTE	0xed

static void check(struct archive *pax, bool succeeded)
{
	if (!succeeded)
		die("libarchive failed: %s", archive_error_string(pax) ?: "no reason given");
}

static la_ssize_t write_out(struct archive *pax, void *out, const void *bytes, size_t size)
{
	output_write(out, bytes, size);
	return size;
}

struct archive *pax_open(struct output *out)
{
	struct archive *pax = allocated(archive_write_new());

	/* GNU tar knows only this form of extended attributes. */
	check(pax, !archive_write_set_format_pax(pax) &&
	      !archive_write_set_options(pax, "xattrheader=SCHILY") &&
	      !archive_write_set_bytes_per_block(pax, WRITE_SIZE) &&
	      !archive_write_set_bytes_in_last_block(pax, 1) &&
	      !archive_write_open(pax, out, NULL, write_out, NULL));
	return pax;
}

void pax_close(struct archive *pax)
{
	check(pax, !archive_write_close(pax));
	archive_write_free(pax);
}

/* Whether libarchive will store @name as UTF-8. It marks any other as binary, with a warning. */
static bool is_text(const char *name)
{
	wchar_t letter;

	for (size_t left = strlen(name), size; left; name += size, left -= size) {
		size = mbrtowc(&letter, name, left, &(mbstate_t){});
		if (size > left || letter > (MB_CUR_MAX > 1 ? LAST_CODE_POINT : 0x7f))
			return false;
	}
	return true;
}

static bool may_hold_surrogates(const char *name)
{
	return name && strchr(name, SURROGATE_LEAD_BYTE) && !is_text(name);
}

/* libarchive 3.6 would change two kinds of name, and so might give two members the same one. */
static void keep_names_exact(struct archive_entry *entry)
{
	const char *path = archive_entry_pathname(entry);

	/* It cuts a sparse file's name short if that is binary. Store the holes as zeros. */
	if (strlen(path) > USTAR_NAME_SIZE && !is_text(path))
		archive_entry_sparse_clear(entry);
	/* It joins a pair of UTF-16 surrogates, unless some string in the header is binary. */
	if (may_hold_surrogates(path) || may_hold_surrogates(archive_entry_symlink(entry)) ||
	    may_hold_surrogates(archive_entry_hardlink(entry)))
		archive_entry_set_gname(entry, "\xff");
}

void pax_write_header(struct archive *pax, struct archive_entry *entry)
{
	keep_names_exact(entry);
	check(pax, archive_write_header(pax, entry) >= ARCHIVE_WARN);
}

void pax_write(struct archive *pax, const void *bytes, size_t size)
{
	check(pax, !size || archive_write_data(pax, bytes, size) == (la_ssize_t)size);
}

void pax_write_zeros(struct archive *pax, uint64_t size)
{
	static uint8_t zeros[4 << 20];

	for (uint64_t done = 0; done < size; done += sizeof(zeros))
		pax_write(pax, zeros, min_u64(size - done, sizeof(zeros)));
}
