// SPDX-License-Identifier: GPL-2.0-only

#include <stdio.h>
#include <unistd.h>

#include "disk/fields.h"
#include "util/io.h"
#include "util/spawn.h"
#include "util/utf8.h"
#include "volume/files.h"
#include "volume/report.h"

#define DEBUGFS		"/sbin/debugfs"
#define MOST_BLOCKS	400	/* debugfs takes a request of only 8 KiB */
#define EXT_SUPERBLOCK	1024

struct search {
	char *device;
	size_t count;
	struct {
		struct range *range;
		uint64_t block;
		unsigned int inode;
	} blocks[MOST_BLOCKS];
};

/* Return the block size of the ext2, ext3 or ext4 on @fd, or 0. */
static uint64_t ext_block_size(int fd)
{
	uint8_t super[SECTOR_SIZE];

	if (read_at(fd, super, sizeof(super), EXT_SUPERBLOCK) || le_at(super + 0x38, 2) != 0xef53)
		return 0;
	return 1024 << min_u64(le_at(super + 0x18, 4), 6);
}

/* It reads no bitmaps with -c, and so copes with more damage. */
static char *ask_debugfs(const struct search *s, char *request)
{
	return spawn_output((char *[]){ DEBUGFS, "-c", "-R", request, s->device, NULL });
}

/* Return the request for the inodes' names. */
static char *find_inodes(struct search *s)
{
	char *request = "icheck", *answer, *line;
	unsigned int inode;
	uint64_t block;

	for (size_t i = 0; i < s->count; i++)
		request = text("%s %" PRIu64, request, s->blocks[i].block);
	answer = ask_debugfs(s, request);
	request = "ncheck";
	while ((line = strsep(&answer, "\n"))) {
		if (sscanf(line, "%" SCNu64 "\t%u", &block, &inode) != 2)
			continue;
		request = text("%s %u", request, inode);
		for (size_t i = 0; i < s->count; i++)
			if (s->blocks[i].block == block)
				s->blocks[i].inode = inode;
	}
	return request;
}

static void add_path(struct search *s, unsigned int inode, const char *path)
{
	const char *clean = utf8_clean(path + starts_with(path, "//"), false);

	for (size_t i = 0; i < s->count; i++) {
		json_object *files = s->blocks[i].range->files;

		if (s->blocks[i].inode == inode && !field_lists(files, clean))
			report_append(files, json_object_new_string(clean));
	}
}

/* Each entry is a line "INODE<tab>PATH", but a name may hold newlines. So start from the end. */
static void find_paths(struct search *s, char *request)
{
	char *answer = ask_debugfs(s, request) ?: "", *line = answer + strlen(answer);
	unsigned int inode;
	int path;

	if (line > answer)
		*--line = '\0';
	while ((line = memrchr(answer, '\n', line - answer))) {
		path = 0;
		if (sscanf(line + 1, "%u\t%n", &inode, &path) == 1 && path &&
		    line[1 + path] == '/') {
			add_path(s, inode, line + 1 + path);
			*line = '\0';
		}
	}
}

/* Give the ranges their files, if the open volume @name, which is @fd, holds ext4. */
void files_find(struct damage *damage, const char *name, int fd)
{
	struct search s = { .device = text("/dev/mapper/%s", name) };
	uint64_t size = damage->count ? ext_block_size(fd) : 0;
	bool all = true;

	if (!size || access(DEBUGFS, X_OK))
		return;
	for (struct range *range = damage->ranges; range < damage_end(damage); range++) {
		uint64_t block = range->start / size;

		if (s.count < MOST_BLOCKS)
			range->files = allocated(json_object_new_array());
		for (; block * size < range->end && s.count < MOST_BLOCKS; s.count++) {
			s.blocks[s.count].range = range;
			s.blocks[s.count].block = block++;
		}
		all &= block * size >= range->end;
	}
	find_paths(&s, find_inodes(&s));
	if (!all)
		warnx("only the files of the first %d bad blocks are named", MOST_BLOCKS);
}

/* These go to standard error, so that the list of ranges stays as scripts know it. */
void files_print(const struct damage *damage)
{
	const char *path;

	for (struct range *range = damage->ranges; range < damage_end(damage); range++)
		for (size_t i = 0; (path = field_item(range->files, i)); i++)
			warnx("bytes %" PRIu64 " to %" PRIu64 " hold part of %s", range->start,
			      range->end - 1, utf8_clean(path, true));
}
