/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading an inode, with its extended attributes and the encryption context among them */
#ifndef GEMCRYPT_FILES_INODE_H
#define GEMCRYPT_FILES_INODE_H

#include "device.h"
#include "policy.h"

struct inode {
	const struct device *dev;
	ext2_ino_t number;
	union {
		struct ext2_inode raw;
		struct ext2_inode_large large;	/* with zeros for the fields that it lacks */
	};
	uint64_t size;
	bool encrypted;
	struct context context;
	struct ext2_xattr_handle *xattrs;
	const char *xattr_problem;		/* why some are not in there */
};

/* Return a problem, or NULL. Call inode_release() either way. */
const char *inode_read(struct inode *inode, const struct device *dev, ext2_ino_t number);
void inode_release(struct inode *inode);

typedef void xattr_fn(const char *name, const void *value, size_t size, void *data);

/* Go through the attributes as getxattr(2) gives them. Return a problem if any was left out. */
const char *inode_each_xattr(const struct inode *inode, xattr_fn *fn, void *data);

#endif /* GEMCRYPT_FILES_INODE_H */
