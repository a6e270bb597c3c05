// SPDX-License-Identifier: GPL-2.0-only

#include <openssl/sha.h>
#include <sys/mman.h>
#include <unistd.h>

#include "disk/draft.h"
#include "util/io.h"

/* Each of the two copies of the metadata is this, and then JSON. */
struct binary_header {
	char magic_and_version[8];
	uint64_t copy_size;	/* big-endian */
	uint64_t sequence;	/* big-endian. The library takes the copy with the higher one. */
	char other_fields[424];
	uint8_t checksum[64];	/* SHA-256 of the copy, with zeros here */
	char padding[3584];
	char json[];
};

static size_t copy_size(int fd)
{
	struct binary_header first;

	errno = read_at(fd, &first, sizeof(first), 0);
	if (errno)
		die_errno("cannot read the header");
	return be64toh(first.copy_size);
}

static void *read_or_die(int fd, size_t size, uint64_t at)
{
	void *bytes = aligned_new(size);

	errno = read_at(fd, bytes, size, at);
	if (errno)
		die_errno("cannot read the header");
	return bytes;
}

/* Start a draft with the metadata of @header, which is on @dev. Its keyslots' areas are blank. */
int draft_from(const struct header *header, const struct device *dev)
{
	int fd = memfd_create("header", MFD_CLOEXEC);
	uint64_t metadata, keyslots;
	void *bytes;

	if (fd < 0 || crypt_get_metadata_size(header->cd, &metadata, &keyslots))
		die("cannot copy the header");
	bytes = read_or_die(dev->fd, 2 * metadata, 0);
	if (ftruncate(fd, 2 * metadata + keyslots) || write_at(fd, bytes, 2 * metadata, 0))
		die("cannot copy the header");
	free(bytes);
	return fd;
}

void draft_load(struct header *header, int fd)
{
	if (header_load(header, text("/proc/self/fd/%d", fd)) != HEADER_LUKS2)
		die("libcryptsetup does not take the new header, so it was not written");
}

/* Give both copies this @json. */
void draft_set_json(int fd, json_object *json)
{
	const char *string = json_object_to_json_string_ext(json, JSON_C_TO_STRING_NOSLASHESCAPE);
	size_t size = copy_size(fd);

	if (sizeof(struct binary_header) + strlen(string) >= size)
		die("the header has no room for more metadata; nothing was changed");
	for (uint64_t at = 0; at < 2 * size; at += size) {
		struct binary_header *copy = read_or_die(fd, size, at);
		uint8_t checksum[SHA256_DIGEST_LENGTH];

		strncpy(copy->json, string, size - sizeof(*copy));
		copy->sequence = htobe64(be64toh(copy->sequence) + 1);
		memset(copy->checksum, 0, sizeof(copy->checksum));
		SHA256((void *)copy, size, checksum);
		memcpy(copy->checksum, checksum, sizeof(checksum));
		if (write_at(fd, copy, size, at))
			die("cannot make a header");
		free(copy);
	}
}

/* Write a part of the draft to @dev and sync it. The key may depend on it, so read it back. */
void draft_write(int fd, const struct device *dev, uint64_t at, uint64_t size)
{
	void *bytes = read_or_die(fd, size, at), *back;

	device_write(dev, bytes, size, at);
	device_sync(dev);
	back = read_or_die(dev->fd, size, at);
	if (memcmp(bytes, back, size))
		die("%s does not keep what is written to it", dev->path);
	free(bytes);
	free(back);
}

/* Where the keyslots' areas start */
uint64_t draft_metadata_size(int fd)
{
	return 2 * copy_size(fd);
}

/* Write the metadata. One copy is whole at any time, and it is the old one or the new. */
void draft_publish(int fd, const struct device *dev)
{
	size_t size = copy_size(fd);

	draft_write(fd, dev, 0, size);
	draft_write(fd, dev, size, size);
}
