// SPDX-License-Identifier: GPL-2.0-only

#include "directory.h"
#include "report.h"
#include "top.h"
#include "walk.h"

struct survey {
	struct keyring *keys;
	bool any_encrypted, any_opened, any_wrong;
};

static const char *try_directory(const struct node *node, void *data)
{
	struct survey *survey = data;
	struct cipher cipher;
	bool wrong;

	if (!node->inode.encrypted)
		return NULL;
	survey->any_encrypted = true;
	survey->any_opened |= !keyring_unlock(survey->keys, &cipher, &node->inode, &wrong);
	survey->any_wrong |= wrong;
	cipher_close(&cipher);
	return NULL;
}

static void check_keys_below(const struct device *dev, struct keyring *keys, const struct top *top)
{
	struct survey survey = { .keys = keys };
	struct walk walk = { .dev = dev, .quiet = true, .visit = try_directory, .data = &survey };

	walk_tree(&walk, top->number, top->path);
	if (!survey.any_encrypted)
		warnx("%s is not encrypted, nor is any directory in it", printable(top->path));
	else if (!survey.any_opened)
		errx(survey.any_wrong ? STATUS_WRONG_KEY : STATUS_FAILED,
		     "no encrypted directory in %s can be opened; see --list",
		     printable(top->path));
}

static void open_directory(struct inode *inode, struct cipher *cipher, const struct device *dev,
			   struct keyring *keys, const struct top *top)
{
	const char *problem = inode_read(inode, dev, top->number);
	bool wrong = false;

	if (!problem && !S_ISDIR(inode->raw.i_mode))
		problem = "it is not a directory";
	problem = problem ?: keyring_unlock(keys, cipher, inode, &wrong);
	if (problem)
		errx(wrong ? STATUS_WRONG_KEY : STATUS_FAILED, "cannot open %s: %s",
		     printable(top->path), problem);
}

struct top top_find(const struct device *dev, struct keyring *keys, const char *path)
{
	struct top top = { EXT2_ROOT_INO, strcpy(allocated(malloc(strlen(path) + 2)), "/") };
	char *names = strdupa(path), *end = top.path, *name;
	struct cipher cipher;
	struct inode inode;

	open_directory(&inode, &cipher, dev, keys, &top);
	while ((name = strsep(&names, "/"))) {
		const char *problem;

		if (!*name || !strcmp(name, "."))
			continue;
		end += sprintf(end, "/%s", name);
		problem = directory_find(&top.number, &inode, &cipher, name);
		if (problem)
			die("cannot look for %s: %s", printable(top.path), problem);
		if (!top.number)
			die("%s has no %s; PATH counts from its top, as --list shows", dev->path,
			    printable(top.path));
		cipher_close(&cipher);
		inode_release(&inode);
		open_directory(&inode, &cipher, dev, keys, &top);
	}
	cipher_close(&cipher);
	inode_release(&inode);
	if (!inode.encrypted)
		check_keys_below(dev, keys, &top);
	return top;
}
