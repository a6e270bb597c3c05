/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading a directory's entries, past any of its blocks that are damaged */
#ifndef GEMCRYPT_FILES_DIRECTORY_H
#define GEMCRYPT_FILES_DIRECTORY_H

#include "cipher.h"

struct child {
	char *name;
	ext2_ino_t number;
	bool may_be_directory;
};

/*
 * Each name is one step down from the directory and no other entry has it, so that
 * no path made of them can lead out of the tree, or through a symbolic link.
 */
struct directory {
	struct child *entries;		/* by inode, which is about their order on the disk */
	size_t count;
	const char *problem;		/* why some are missing */
};

void directory_read(struct directory *dir, const struct inode *inode, const struct cipher *cipher);
void directory_release(struct directory *dir);

/*
 * Set *@number to the inode of @name, or to 0 if there is certainly none. Return a
 * problem if damage leaves that open.
 */
const char *directory_find(ext2_ino_t *number, const struct inode *inode,
			   const struct cipher *cipher, const char *name);

#endif /* GEMCRYPT_FILES_DIRECTORY_H */
