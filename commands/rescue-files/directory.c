// SPDX-License-Identifier: GPL-2.0-only

#include "directory.h"
#include "names.h"
#include "report.h"
#include "runs.h"

/* In the first block of an indexed directory, after "." and ".." */
#define INDEX_ROOT_OFFSET	24

struct reading {
	struct directory *dir;
	const struct inode *inode;
	const struct cipher *cipher;
	size_t capacity;
	uint64_t bytes;
	int hash_version;
};

static void note(struct directory *dir, const char *problem)
{
	dir->problem = dir->problem ?: problem;
}

static bool is_dots(const char *name, size_t size)
{
	return (size == 1 || size == 2) && !memcmp(name, "..", size);
}

/* The kernel has hashes to show only where it lists the directory in their order. */
static void hash_as_listed(uint32_t hash[2], const struct reading *reading, const char *name,
			   size_t size)
{
	const struct inode *inode = reading->inode;
	struct ext2_super_block *super = inode->dev->fs->super;
	int version = reading->hash_version;

	if (!ext2fs_has_feature_dir_index(super) ||
	    !(inode->raw.i_flags & EXT2_INDEX_FL || inode->size == inode->dev->fs->blocksize))
		return;
	if (version <= EXT2_HASH_TEA && super->s_flags & EXT2_FLAGS_UNSIGNED_HASH)
		version += EXT2_HASH_LEGACY_UNSIGNED;
	ext2fs_dirhash(version, name, size, super->s_hash_seed, &hash[0], &hash[1]);
}

static int add_entry(ext2_ino_t parent, int kind, struct ext2_dir_entry *stored, int offset,
		     int block_size, char *block, void *data)
{
	int size = ext2fs_dirent_name_len(stored), type = ext2fs_dirent_file_type(stored);
	struct reading *reading = data;
	struct directory *dir = reading->dir;
	uint32_t hash[2] = {};
	char *name;

	if (kind == DIRENT_DOT_FILE && reading->cipher->mode == MODE_HCTR2 &&
	    reading->inode->raw.i_flags & EXT2_INDEX_FL)
		reading->hash_version =
			((struct ext2_dx_root_info *)(block + INDEX_ROOT_OFFSET))->hash_version;
	if (is_dots(stored->name, size))
		return 0;

	if (reading->cipher->mode == MODE_HCTR2)
		hash_as_listed(hash, reading, stored->name, size);
	name = name_decode(reading->cipher, stored->name, size, hash);
	if (!name || strchr(name, '/') || is_dots(name, strlen(name))) {
		note(dir, "a name is damaged");
		free(name);
		return 0;
	}
	if (dir->count == reading->capacity) {
		reading->capacity = 2 * reading->capacity ?: 16;
		dir->entries = allocated(reallocarray(dir->entries, reading->capacity,
						      sizeof(*dir->entries)));
	}
	dir->entries[dir->count++] = (struct child){
		name, stored->inode, type == EXT2_FT_DIR || type == EXT2_FT_UNKNOWN
	};
	return 0;
}

/* ext2fs_dir_iterate2() would give up at the first bad block, so it gets them one by one. */
static const char *read_run(const struct run *run, void *data)
{
	struct reading *reading = data;
	ext2_filsys fs = reading->inode->dev->fs;
	errcode_t error = fs->dblist ? 0 : ext2fs_init_dblist(fs, NULL);

	for (uint64_t done = 0; done < run->size && !error; done += fs->blocksize) {
		error = ext2fs_add_dir_block2(fs->dblist, reading->inode->number,
					      (run->device_offset + done) / fs->blocksize,
					      (run->start + done) / fs->blocksize);
		if (error)
			break;
		note(reading->dir,
		     problem_of(ext2fs_dblist_dir_iterate(fs->dblist, 0, NULL, add_entry, data)));
		error = ext2fs_dblist_drop_last(fs->dblist);
	}
	reading->bytes += run->size;
	return problem_of(error);
}

static int by_number(const void *a, const void *b)
{
	const struct child *x = a, *y = b;

	return x->number == y->number ? strcmp(x->name, y->name) : x->number < y->number ? -1 : 1;
}

static int by_name(const void *a, const void *b)
{
	const struct child *x = a, *y = b;

	return strcmp(x->name, y->name) ?: by_number(a, b);
}

static void drop_repeated_names(struct directory *dir)
{
	size_t kept = 1;

	qsort(dir->entries, dir->count, sizeof(*dir->entries), by_name);
	for (size_t i = 1; i < dir->count; i++) {
		if (strcmp(dir->entries[i].name, dir->entries[kept - 1].name)) {
			dir->entries[kept++] = dir->entries[i];
		} else {
			note(dir, "two entries have the same name");
			free(dir->entries[i].name);
		}
	}
	dir->count = kept;
}

void directory_read(struct directory *dir, const struct inode *inode, const struct cipher *cipher)
{
	ext2_filsys fs = inode->dev->fs;
	struct reading reading = {
		.dir = dir, .inode = inode, .cipher = cipher,
		.hash_version = fs->super->s_def_hash_version,
	};

	*dir = (struct directory){};
	if (!(inode->raw.i_flags & EXT4_INLINE_DATA_FL)) {
		note(dir, runs_each(inode, read_run, &reading));
		if (!reading.bytes || reading.bytes != inode->size)
			note(dir, "some of its blocks are missing");
	} else if (inode->encrypted) {
		note(dir, "it is marked as both inline and encrypted");
	} else {
		note(dir, problem_of(ext2fs_dir_iterate2(fs, inode->number, 0, NULL, add_entry,
							 &reading)));
	}
	if (!dir->count)
		return;
	drop_repeated_names(dir);
	qsort(dir->entries, dir->count, sizeof(*dir->entries), by_number);
}

void directory_release(struct directory *dir)
{
	for (size_t i = 0; i < dir->count; i++)
		free(dir->entries[i].name);
	free(dir->entries);
}

const char *directory_find(ext2_ino_t *number, const struct inode *inode,
			   const struct cipher *cipher, const char *name)
{
	struct directory dir;

	*number = 0;
	if (!S_ISDIR(inode->raw.i_mode))
		return NULL;
	directory_read(&dir, inode, cipher);
	for (size_t i = 0; i < dir.count; i++)
		if (!strcmp(dir.entries[i].name, name))
			*number = dir.entries[i].number;
	directory_release(&dir);
	return *number ? NULL : dir.problem;
}
