// SPDX-License-Identifier: GPL-2.0-only

#include <search.h>

#include "directory.h"
#include "report.h"
#include "walk.h"

/* A directory that is being gone through. These are on the heap, since a tree has any depth. */
struct level {
	struct level *parent;
	struct directory dir;
	size_t next;
	size_t path_length, member_length;
	struct policy policy;		/* of version 0 if it is not encrypted */
};

struct walker {
	const struct walk *walk;
	struct level *level;
	char *path, *member;
	void *entered;			/* a tree of the directories' numbers */
};

static int compare_numbers(const void *a, const void *b)
{
	return a == b ? 0 : (uintptr_t)a < (uintptr_t)b ? -1 : 1;
}

static void keep_number(void *number)
{
}

static bool is_first_visit(struct walker *walker, ext2_ino_t number)
{
	void *key = (void *)(uintptr_t)number;

	return !tfind(key, &walker->entered, compare_numbers) &&
	       allocated(tsearch(key, &walker->entered, compare_numbers));
}

static bool is_encrypted(const struct level *level)
{
	return level && level->policy.version;
}

/* The kernel refuses such a file too. Its data may be ciphertext, or somebody else's. */
static bool is_out_of_place(const struct inode *inode, const struct level *parent)
{
	mode_t mode = inode->raw.i_mode;

	return is_encrypted(parent) && (S_ISREG(mode) || S_ISDIR(mode) || S_ISLNK(mode)) &&
	       memcmp(&inode->context.policy, &parent->policy, sizeof(parent->policy));
}

static void enter(struct walker *walker, const struct node *node)
{
	struct level *level = allocated(malloc(sizeof(*level)));

	*level = (struct level){
		.parent = walker->level,
		.path_length = strcmp(node->path, "/") ? strlen(node->path) : 0,
		.member_length = strlen(node->member),
		.policy = node->inode.context.policy,
	};
	walker->level = level;
	directory_read(&level->dir, &node->inode, &node->cipher);
	if (level->dir.problem && !walker->walk->quiet)
		report_loss(node->path, "some of its entries are lost: %s", level->dir.problem);
}

static const char *visit(struct walker *walker, struct node *node)
{
	const struct walk *walk = walker->walk;
	bool is_directory = S_ISDIR(node->inode.raw.i_mode), wrong_key;
	const char *problem = NULL;

	if (!walk->keys && !is_directory)
		return NULL;
	if (is_out_of_place(&node->inode, walker->level))
		return "its policy is not its directory's";
	if (is_directory && !is_first_visit(walker, node->inode.number))
		return "it leads to a directory that has been read already";
	if (walk->keys)
		problem = keyring_unlock(walk->keys, &node->cipher, &node->inode, &wrong_key);
	problem = problem ?: walk->visit(node, walk->data);
	if (problem)
		return problem;
	if (node->cipher.mode == MODE_HCTR2 && !is_encrypted(walker->level))
		report_loss(node->path, "names and link targets are in HCTR2, and stay encoded");
	if (is_directory && (walk->keys || !node->inode.encrypted))
		enter(walker, node);
	return NULL;
}

static void step(struct walker *walker, ext2_ino_t number)
{
	struct node node = { .path = walker->path, .member = walker->member };
	const char *problem;

	problem = inode_read(&node.inode, walker->walk->dev, number) ?: visit(walker, &node);
	if (problem && !walker->walk->quiet)
		report_loss(node.path, "skipped: %s", problem);
	cipher_close(&node.cipher);
	inode_release(&node.inode);
}

static void set_last_name(char **path, size_t length, const char *name)
{
	*path = allocated(realloc(*path, length + strlen(name) + 2));
	sprintf(*path + length, "/%s", name);
}

void walk_tree(const struct walk *walk, ext2_ino_t top, const char *path)
{
	struct walker walker = {
		.walk = walk, .path = allocated(strdup(path)), .member = allocated(strdup(".")),
	};

	step(&walker, top);
	while (walker.level) {
		struct level *level = walker.level;
		const struct child *entry;

		if (level->next == level->dir.count) {
			walker.level = level->parent;
			directory_release(&level->dir);
			free(level);
			continue;
		}
		entry = &level->dir.entries[level->next++];
		if (!walk->keys && !entry->may_be_directory)
			continue;
		set_last_name(&walker.path, level->path_length, entry->name);
		set_last_name(&walker.member, level->member_length, entry->name);
		step(&walker, entry->number);
	}
	tdestroy(walker.entered, keep_number);
	free(walker.path);
	free(walker.member);
}
