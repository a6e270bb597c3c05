// SPDX-License-Identifier: GPL-2.0-only

#include "inode.h"

/* libext2fs has no prefix for the namespace that this is in. */
#define CONTEXT_XATTR	"c"

/* ext4 stores a version, and then entries of a tag, permissions and perhaps an id. */
#define ACL_WORD	4
#define ACL_NAMED_USER	0x02
#define ACL_NAMED_GROUP	0x08

struct xattr_walk {
	const struct inode *inode;
	xattr_fn *fn;
	void *data;
	const char *problem;
};

static const char *read_context(struct inode *inode)
{
	void *stored;
	size_t size;
	bool valid;

	inode->encrypted = inode->raw.i_flags & EXT4_ENCRYPT_FL;
	if (ext2fs_xattr_get(inode->xattrs, CONTEXT_XATTR, &stored, &size))
		return inode->encrypted ? inode->xattr_problem ?: "its policy is missing" : NULL;
	valid = context_parse(&inode->context, stored, size);
	ext2fs_free_mem(&stored);
	if (!inode->encrypted)
		return "it has a policy, but is not marked as encrypted";
	return valid ? NULL : "its policy is damaged, or of an unknown version";
}

const char *inode_read(struct inode *inode, const struct device *dev, ext2_ino_t number)
{
	ext2_filsys fs = dev->fs;
	errcode_t error;
	size_t used;

	*inode = (struct inode){ .dev = dev, .number = number };
	if (number != EXT2_ROOT_INO && number < EXT2_FIRST_INODE(fs->super))
		return "its inode is a reserved one";
	error = ext2fs_read_inode_full(fs, number, &inode->raw, sizeof(inode->large));
	if (error) {
		/* libext2fs has left the bad inode in its cache, under a good one's number. */
		ext2fs_flush_icache(fs);
		return problem_of(error);
	}
	used = min_u64(EXT2_GOOD_OLD_INODE_SIZE + inode->large.i_extra_isize, sizeof(inode->large));
	memset((char *)&inode->large + used, 0, sizeof(inode->large) - used);

	if (!inode->raw.i_links_count)
		return "its inode has been deleted";
	inode->size = EXT2_I_SIZE(&inode->raw);
	if (inode->size > (uint64_t)fs->blocksize << 32)
		return "its size is impossible";

	error = ext2fs_xattrs_open(fs, number, &inode->xattrs);
	if (error)
		return problem_of(error);
	/* After a failure the handle keeps what came before it, and the context comes first. */
	inode->xattr_problem = problem_of(ext2fs_xattrs_read(inode->xattrs));
	if (inode->xattr_problem)
		ext2fs_flush_icache(fs);
	return read_context(inode);
}

void inode_release(struct inode *inode)
{
	if (inode->xattrs)
		ext2fs_xattrs_close(&inode->xattrs);
}

/* libext2fs would run past the end of one whose last entry is cut short. */
static bool acl_is_whole(const char *acl, size_t size)
{
	size_t end = ACL_WORD;

	while (end < size)
		end += acl[end] == ACL_NAMED_USER || acl[end] == ACL_NAMED_GROUP ? 2 * ACL_WORD :
										   ACL_WORD;
	return end == size;
}

static int visit_xattr(char *name, char *stored, size_t size, void *data)
{
	struct xattr_walk *walk = data;
	void *value;

	/* These two are the file system's own. */
	if (!strcmp(name, CONTEXT_XATTR) || !strcmp(name, "system.data"))
		return 0;
	if ((starts_with(name, "system.posix_acl_") && !acl_is_whole(stored, size)) ||
	    ext2fs_xattr_get(walk->inode->xattrs, name, &value, &size)) {
		walk->problem = "an access control list is damaged";
		return 0;
	}
	walk->fn(name, value, size, walk->data);
	ext2fs_free_mem(&value);
	return 0;
}

const char *inode_each_xattr(const struct inode *inode, xattr_fn *fn, void *data)
{
	struct xattr_walk walk = { inode, fn, data, inode->xattr_problem };

	return problem_of(ext2fs_xattrs_iterate(inode->xattrs, visit_xattr, &walk)) ?: walk.problem;
}
