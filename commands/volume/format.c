// SPDX-License-Identifier: GPL-2.0-only
/* gemcrypt-volume format. Whatever can fail without a write to the device comes first. */

#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <unistd.h>

#include "volume.h"

#define HEADER_SIZE	(16 << 20)	/* cryptsetup's default */

static char zeros[4 << 20] __attribute__((aligned(MAX_SECTOR_SIZE)));

static void refuse_to_overwrite_inputs(const struct options *opt)
{
	const char *const keys[] = { opt->key_file.path, opt->volume_key_file };

	if (same_file(opt->header, opt->device))
		die("--header names the device itself");
	for (size_t i = 0; i < sizeof(keys) / sizeof(*keys); i++) {
		const char *path = keys[i] && !strcmp(keys[i], "-") ? "/dev/stdin" : keys[i];

		if (same_file(path, opt->device) || same_file(path, opt->header))
			die("formatting would overwrite the key in %s", path);
	}
}

static void claim_for_writing(struct device *dev, const char *path)
{
	device_claim(dev, path);
	if (dev->readonly)
		errx(STATUS_WRONG_DEVICE, "%s is read-only", path);
}

/* Return a descriptor of the --header that exists already, or -1. */
static int open_old_header(const char *path, uint64_t size)
{
	struct device dev;
	struct stat st;

	if (stat(path, &st))
		return -1;
	if (S_ISREG(st.st_mode)) {
		dev.fd = open(path, O_RDWR | O_CLOEXEC);
		if (dev.fd < 0)
			die_errno("%s", path);
	} else {
		claim_for_writing(&dev, path);
		device_release(&dev);
		if (dev.size < size)
			errx(STATUS_WRONG_DEVICE, "%s is too small for the header", path);
	}
	return dev.fd;
}

/* A header that a power cut takes away takes the volume with it, so sync its directory. */
static int open_new_header(const char *path)
{
	int fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	int directory = fd < 0 ? -1 : open(dirname(text("%s", path)), O_RDONLY | O_CLOEXEC);

	if (directory < 0 || fsync(directory))
		die_errno("cannot create %s", path);
	close(directory);
	return fd;
}

static struct secret new_volume_key(const struct options *opt)
{
	size_t size = opt->cipher->max_key_size;
	struct secret key;

	if (opt->volume_key_file)
		return secret_from_file(opt->volume_key_file, 0, size);
	key = secret_new(size);
	if (getrandom(key.data, size, 0) != (ssize_t)size)
		die_errno("cannot draw a key");
	return key;
}

/* Unlike cryptsetup, ask even if standard input is no terminal. */
static void confirm(const struct options *opt, const struct device *dev, int old_header)
{
	char answer[8] = "", c;
	size_t length = 0;

	signatures_list(dev->path, dev->fd);
	fprintf(stderr, "This erases all %" PRIu64 " MiB of %s", dev->size >> 20, dev->path);
	if (old_header >= 0)
		fprintf(stderr, ", and what %s holds now", opt->header);
	fputs(".\nType YES in capitals to go on: ", stderr);

	/* Byte by byte, as the passphrase may follow */
	while (read(STDIN_FILENO, &c, 1) == 1 && c != '\n')
		if (length < sizeof(answer) - 1)
			answer[length++] = c;
	if (!isatty(STDIN_FILENO))
		fputc('\n', stderr);
	if (strcmp(answer, "YES"))
		die("nothing was changed; in a script, give --batch-mode");
}

static struct secret new_passphrase(const struct options *opt)
{
	struct secret first = passphrase_read(&opt->key_file, "Enter", opt->device), second;

	if (!first.size)
		die("the passphrase is empty; nothing was changed");
	if (passphrase_is_typed(&opt->key_file)) {
		second = passphrase_read(&opt->key_file, "Verify", opt->device);
		if (first.size != second.size || memcmp(first.data, second.data, first.size))
			errx(STATUS_DENIED, "the passphrases differ; nothing was changed");
		crypt_safe_free(second.data);
	}
	return first;
}

static void write_and_sync(const char *path, int fd, const char *data, size_t size, off_t at)
{
	for (ssize_t n; size; data += n, at += n, size -= n) {
		n = pwrite(fd, data, size, at);
		if (n <= 0)
			die_errno("cannot write to %s", path);
	}
	if (fsync(fd))
		die_errno("cannot write to %s", path);
}

static void write_header(const char *path, int fd, int header, size_t size)
{
	char *data = mmap(NULL, size, PROT_READ, MAP_SHARED, header, 0);

	if (data == MAP_FAILED)
		die_errno("cannot read the new header");
	signatures_erase(path, fd);
	write_and_sync(path, fd, data, size, 0);
	munmap(data, size);
}

/*
 * A sector that was never written has no valid tag, and cannot be read. crypt_wipe()
 * would try to read one first, and so have the kernel log a forgery.
 */
static void write_every_sector(const struct options *opt, const struct volume *vol,
			       const char *name)
{
	uint64_t size = vol->size * SECTOR_SIZE, done = 0;
	ssize_t n;
	int fd;

	tables_load(vol, name, MAP_HIDDEN | MAP_NO_JOURNAL);
	fd = mappings_tie();
	progress_start(opt->batch_mode ? 0 : size);
	do {
		n = write(fd, zeros, size - done < sizeof(zeros) ? size - done : sizeof(zeros));
		if (n > 0)
			progress_update(done += n);
	} while (n > 0 && done < size && !mappings_interrupted());
	progress_break();
	if (n <= 0 || fsync(fd))
		die_errno("%s is unfinished, as a write failed", opt->device);
	if (mappings_interrupted())
		die("interrupted: %s is unfinished, and must be formatted again", opt->device);
	mappings_undo();
}

enum status action_format(const struct options *opt)
{
	const char *name = text("gemcrypt-format-%d", getpid());
	const char *header_path = opt->header ?: opt->device;
	uint64_t header_size = opt->offset * SECTOR_SIZE;
	struct volume vol = { .cipher = opt->cipher, .sector_size = opt->sector_size };
	int header, header_fd = -1;
	struct secret passphrase;
	struct crypt_device *cd;
	struct device dev;

	if (!header_size || header_size > HEADER_SIZE)
		header_size = HEADER_SIZE;
	vol.offset = opt->offset ?: opt->header ? 0 : HEADER_SIZE / SECTOR_SIZE;

	refuse_to_overwrite_inputs(opt);
	claim_for_writing(&dev, opt->device);
	if (vol.sector_size < dev.block_size)
		die("--sector-size must be at least %u on %s", dev.block_size, dev.path);
	if (opt->header)
		header_fd = open_old_header(opt->header, header_size);
	vol.device = dev.number;
	vol.key = new_volume_key(opt);
	header = header_create(opt, &vol, header_size);
	cd = header_load(text("/proc/self/fd/%d", header));
	vol.uuid = text("%s", crypt_get_uuid(cd));
	crypt_free(cd);
	tables_rehearse(&vol, &dev, name);

	if (!opt->batch_mode)
		confirm(opt, &dev, header_fd);
	passphrase = new_passphrase(opt);
	header_add_keyslot(header, opt, &vol, &passphrase);
	crypt_safe_free(passphrase.data);

	if (header_fd < 0)
		header_fd = opt->header ? open_new_header(opt->header) : dev.fd;
	write_header(header_path, header_fd, header, header_size);
	if (opt->header)
		signatures_erase(dev.path, dev.fd);
	write_and_sync(dev.path, dev.fd, zeros, MAX_SECTOR_SIZE, vol.offset * SECTOR_SIZE);

	device_release(&dev);
	tables_format_tags(&vol, name);
	vol.size = tables_read_size(&vol, &dev);
	write_every_sector(opt, &vol, name);
	crypt_safe_free(vol.key.data);
	if (fsync(dev.fd))
		die_errno("cannot write to %s", dev.path);

	/* Load it anew: hours may have passed, in which keyslots were added. */
	cd = header_load(header_path);
	if (crypt_set_label(cd, text("%s", crypt_get_label(cd)), NULL))
		die("cannot mark %s as finished", header_path);
	crypt_free(cd);
	return STATUS_OK;
}
