// SPDX-License-Identifier: GPL-2.0-only

#include <search.h>
#include <sys/sysmacros.h>

#include "contents.h"
#include "copy.h"
#include "report.h"
#include "save.h"

struct saver {
	struct archive *pax;
	void *linked;		/* a tree of struct first_name */
};

/* The member that holds the data of an inode with several names */
struct first_name {
	ext2_ino_t number;
	char member[];
};

static int compare_numbers(const void *a, const void *b)
{
	ext2_ino_t x = *(const ext2_ino_t *)a, y = *(const ext2_ino_t *)b;

	return (x > y) - (x < y);
}

static void remember(struct saver *saver, const struct node *node)
{
	struct first_name *first = allocated(malloc(sizeof(*first) + strlen(node->member) + 1));

	first->number = node->inode.number;
	strcpy(first->member, node->member);
	allocated(tsearch(first, &saver->linked, compare_numbers));
}

/* @extra has two more bits of the seconds, and above them the nanoseconds. */
static void set_time(void (*set)(struct archive_entry *, time_t, long),
		     struct archive_entry *entry, int32_t seconds, uint32_t extra)
{
	set(entry, seconds + ((int64_t)(extra & EXT4_EPOCH_MASK) << 32), extra >> EXT4_EPOCH_BITS);
}

static struct archive_entry *describe(const struct node *node)
{
	const struct ext2_inode_large *raw = &node->inode.large;
	struct archive_entry *entry = allocated(archive_entry_new());

	archive_entry_set_pathname(entry, node->member);
	archive_entry_set_mode(entry, raw->i_mode);
	archive_entry_set_uid(entry, raw->i_uid | (uint32_t)raw->osd2.linux2.l_i_uid_high << 16);
	archive_entry_set_gid(entry, raw->i_gid | (uint32_t)raw->osd2.linux2.l_i_gid_high << 16);
	set_time(archive_entry_set_atime, entry, raw->i_atime, raw->i_atime_extra);
	set_time(archive_entry_set_ctime, entry, raw->i_ctime, raw->i_ctime_extra);
	set_time(archive_entry_set_mtime, entry, raw->i_mtime, raw->i_mtime_extra);
	return entry;
}

static void add_xattr(const char *name, const void *value, size_t size, void *entry)
{
	archive_entry_xattr_add_entry(entry, name, value, size);
}

/* Small numbers are in the first word. The second has the minor's high bits above the major. */
static dev_t device_number(const struct inode *inode)
{
	uint32_t word = inode->raw.i_block[0] & 0xffff ?: inode->raw.i_block[1];

	return makedev(word >> 8 & 0xfff, (word & 0xff) | word >> 20 << 8);
}

static const char *write_member(struct archive *pax, struct archive_entry *entry,
				const struct node *node)
{
	const char *problem;
	char *target;

	switch (node->inode.raw.i_mode & S_IFMT) {
	case S_IFREG:
		return copy_file(pax, entry, node);
	case S_IFLNK:
		problem = contents_read_link(&target, &node->inode, &node->cipher);
		if (problem)
			return problem;
		archive_entry_set_symlink(entry, target);
		free(target);
		break;
	case S_IFBLK:
	case S_IFCHR:
		archive_entry_set_rdev(entry, device_number(&node->inode));
		break;
	case S_IFDIR:
	case S_IFIFO:
		break;
	default:
		return "it is of no known type";
	}
	pax_write_header(pax, entry);
	return NULL;
}

static const char *save_node(const struct node *node, void *data)
{
	const struct inode *inode = &node->inode;
	const char *problem, *xattr_problem;
	struct archive_entry *entry;
	struct saver *saver = data;
	struct first_name **first;

	/* It holds nothing, and whatever listens on it makes it anew. */
	if (S_ISSOCK(inode->raw.i_mode)) {
		warnx("%s: left out, since tar has no sockets", printable(node->path));
		return NULL;
	}
	entry = describe(node);
	first = tfind(&inode->number, &saver->linked, compare_numbers);
	if (first) {
		archive_entry_set_hardlink(entry, (*first)->member);
		pax_write_header(saver->pax, entry);
		archive_entry_free(entry);
		return NULL;
	}

	xattr_problem = inode_each_xattr(inode, add_xattr, entry);
	problem = write_member(saver->pax, entry, node);
	archive_entry_free(entry);
	if (problem)
		return problem;
	if (xattr_problem)
		report_loss(node->path, "some of its extended attributes are lost: %s",
			    xattr_problem);
	if (!S_ISDIR(inode->raw.i_mode) && inode->raw.i_links_count > 1)
		remember(saver, node);
	return NULL;
}

void save_tree(const struct device *dev, struct keyring *keys, const struct top *top,
	       struct output *out)
{
	struct saver saver = { .pax = pax_open(out) };
	struct walk walk = { .dev = dev, .keys = keys, .visit = save_node, .data = &saver };

	walk_tree(&walk, top->number, top->path);
	pax_close(saver.pax);
	tdestroy(saver.linked, free);
}
