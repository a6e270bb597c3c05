/* SPDX-License-Identifier: GPL-2.0-only */
/* Going through a tree, each directory before what it holds. Damage is reported and passed. */
#ifndef GEMCRYPT_FILES_WALK_H
#define GEMCRYPT_FILES_WALK_H

#include "keyring.h"

struct node {
	const char *path;		/* from the top of the file system */
	const char *member;		/* "." for the top of the walk, and "./NAME" below it */
	struct inode inode;
	struct cipher cipher;
};

struct walk {
	const struct device *dev;
	/* Without keys, only directories are visited, and an encrypted one is not entered. */
	struct keyring *keys;
	bool quiet;			/* a later walk will report the same damage */
	/* Return why the node was skipped, or NULL. */
	const char *(*visit)(const struct node *node, void *data);
	void *data;
};

void walk_tree(const struct walk *walk, ext2_ino_t top, const char *path);

#endif /* GEMCRYPT_FILES_WALK_H */
