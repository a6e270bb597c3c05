// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "contents.h"
#include "directory.h"
#include "metadata.h"
#include "report.h"
#include "util/io.h"

#define FOLDER			".fscrypt"
#define PROTECTOR_ID_LENGTH	16
#define MAX_FILE_SIZE		65536	/* four times what the tool accepts */

/* @bytes is NULL if there is no such file. */
struct file {
	const uint8_t *bytes;
	size_t size;
};

static const char *read_on_device(struct file *file, const struct device *dev, const char *kind,
				  const char *name)
{
	const char *const steps[] = { FOLDER, kind, name };
	const struct cipher none = {};
	struct inode inode;
	const char *problem = inode_read(&inode, dev, EXT2_ROOT_INO);

	for (size_t i = 0; i < COUNT(steps) && !problem; i++) {
		ext2_ino_t number;

		problem = directory_find(&number, &inode, &none, steps[i]);
		inode_release(&inode);
		if (!number)
			return problem;
		problem = inode_read(&inode, dev, number);
	}
	if (!problem)
		problem = contents_read_whole(&file->bytes, &inode, &none);
	file->size = inode.size;
	inode_release(&inode);
	return problem;
}

static const char *read_in_folder(struct file *file, const char *folder, const char *kind,
				  const char *name)
{
	static uint8_t bytes[MAX_FILE_SIZE];
	char *path = text("%s/%s/%s", folder, kind, name);
	int fd = open(path, O_RDONLY | O_NONBLOCK), error;
	struct stat st;

	if (fd < 0 || fstat(fd, &st)) {
		error = errno == ENOENT ? 0 : errno;
	} else {
		*file = (struct file){ bytes, st.st_size };
		error = st.st_size > MAX_FILE_SIZE ? EFBIG : read_at(fd, bytes, st.st_size, 0);
	}
	if (fd >= 0)
		close(fd);
	free(path);
	return problem_of(error);
}

static void *load(struct metadata *meta, enum place place, const char *kind, const char *name,
		  const ProtobufCMessageDescriptor *type)
{
	const char *problem = NULL;
	struct file file = {};
	void *message = NULL;

	if (place == ON_DEVICE)
		problem = read_on_device(&file, meta->dev, kind, name);
	else if (meta->folder)
		problem = read_in_folder(&file, meta->folder, kind, name);
	if (!problem && file.bytes) {
		message = file.size ? protobuf_c_message_unpack(type, NULL, file.size, file.bytes) :
				      NULL;
		problem = message ? NULL : "it is damaged";
	}
	if (problem) {
		warnx("cannot read %s/%s/%s: %s", place == ON_DEVICE ? FOLDER : meta->folder, kind,
		      name, problem);
		meta->damaged = true;
	}
	return message;
}

void metadata_open(struct metadata *meta, const struct device *dev, const char *folder)
{
	char *protectors;

	*meta = (struct metadata){ .dev = dev, .folder = folder };
	if (!folder)
		return;
	protectors = text("%s/protectors", folder);
	if (access(protectors, X_OK))
		die_errno("--metadata takes a .fscrypt folder: %s", protectors);
	free(protectors);
}

PolicyFile *metadata_policy(struct metadata *meta, enum place place, const struct policy *policy)
{
	return load(meta, place, "policies", policy_name(policy).hex, &policy_file__descriptor);
}

ProtectorFile *metadata_protector(struct metadata *meta, enum place place, const char *id)
{
	/* It comes from the device, and must not lead to any other file on this machine. */
	if (strspn(id, "0123456789abcdef") != PROTECTOR_ID_LENGTH || id[PROTECTOR_ID_LENGTH]) {
		meta->damaged = true;
		return NULL;
	}
	return load(meta, place, "protectors", id, &protector_file__descriptor);
}
