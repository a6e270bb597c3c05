// SPDX-License-Identifier: GPL-2.0-only

#include <blkid.h>
#include <fcntl.h>
#include <libgen.h>
#include <linux/fs.h>
#include <linux/loop.h>
#include <linux/magic.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/statfs.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "disk/device.h"
#include "disk/stack.h"
#include "util/io.h"

#define REWRITE_SIZE	(1 << 20)
#define CIFS_MAGIC	0xff534d42
#define SMB2_MAGIC	0xfe534d42

static void refuse_if_looped(const struct device *dev)
{
	struct stat st;

	if (fstat(dev->fd, &st))
		die_errno("%s", dev->path);
	if (storage_is_looped(&st))
		errx(STATUS_BUSY, "%s is in use by a loop device", dev->path);
}

static void measure(struct device *dev)
{
	struct stat st;
	int readonly;

	if (fstat(dev->fd, &st))
		die_errno("%s", dev->path);
	dev->size = st.st_size;
	dev->block_size = SECTOR_SIZE;
	if (!S_ISBLK(st.st_mode))
		return;
	if (ioctl(dev->fd, BLKGETSIZE64, &dev->size) || ioctl(dev->fd, BLKROGET, &readonly) ||
	    ioctl(dev->fd, BLKSSZGET, &dev->block_size) || fcntl(dev->fd, F_SETFL, O_DIRECT))
		die_errno("%s", dev->path);
	dev->number = st.st_rdev;
	dev->readonly |= readonly;
}

/* Open @path, whoever else is using it. If it is write-protected, @to_write is ignored. */
void device_open(struct device *dev, const char *path, bool to_write)
{
	struct stat st;

	if (stat(path, &st))
		err(STATUS_WRONG_DEVICE, "%s", path);
	if (!S_ISBLK(st.st_mode) && !S_ISREG(st.st_mode))
		errx(STATUS_WRONG_DEVICE, "%s is neither a block device nor a file", path);
	if (S_ISBLK(st.st_mode))
		require_root();

	*dev = (struct device){ .path = path, .claim = -1 };
	dev->fd = open(path, (to_write ? O_RDWR : O_RDONLY) | O_CLOEXEC);
	dev->readonly = dev->fd < 0 && errno == EROFS;
	if (dev->readonly)
		dev->fd = open(path, O_RDONLY | O_CLOEXEC);
	if (dev->fd < 0)
		err(errno == EACCES ? STATUS_DENIED : STATUS_WRONG_DEVICE, "%s", path);
	measure(dev);
}

/* On these, our lock would conflict with the flock() that libcryptsetup takes on a header. */
static bool is_on_network(const struct device *dev)
{
	struct statfs fs;

	return !fstatfs(dev->fd, &fs) && (fs.f_type == NFS_SUPER_MAGIC ||
					  (uint32_t)fs.f_type == CIFS_MAGIC ||
					  (uint32_t)fs.f_type == SMB2_MAGIC);
}

/*
 * Open @path, and keep others from mounting or mapping it. Exit if they have already. The
 * lock keeps a second copy of us out, even after device_hand_over(). On a file, it lasts as
 * long as our loop device does, and shows in a container that cannot see that device.
 */
void device_claim(struct device *dev, const char *path, bool to_write)
{
	struct flock lock = {};

	device_open(dev, path, true);
	if (dev->number) {
		dev->claim = open(text("/proc/self/fd/%d", dev->fd), O_RDONLY | O_EXCL | O_CLOEXEC);
		if (dev->claim < 0 && errno == EBUSY)
			errx(STATUS_BUSY, "%s is in use", path);
		if (dev->claim < 0)
			die_errno("%s", path);
	}
	refuse_if_looped(dev);
	lock.l_type = dev->readonly ? F_RDLCK : F_WRLCK;
	if (!is_on_network(dev) && fcntl(dev->fd, F_OFD_SETLK, &lock) && errno == EAGAIN)
		errx(STATUS_BUSY, "%s is in use", path);
	if (to_write && dev->readonly)
		errx(STATUS_WRONG_DEVICE, "%s is read-only", path);
}

/* Give up the claim, and keep the device open. */
void device_release(struct device *dev)
{
	close(dev->claim);
	dev->claim = -1;
	fcntl(dev->fd, F_OFD_SETLK, &(struct flock){ .l_type = F_UNLCK });
}

/* Put a loop device over a file. It goes away with its last user. */
static void loop_attach(struct device *dev)
{
	struct loop_config config = { .fd = dev->fd, .info.lo_flags = LO_FLAGS_AUTOCLEAR };
	int control = open("/dev/loop-control", O_RDWR | O_CLOEXEC);

	/* The lock keeps a second copy of us from getting between the look and the attaching. */
	if (control < 0 || flock(control, LOCK_EX))
		die_errno("cannot set up a loop device for %s", dev->path);
	refuse_if_looped(dev);
	for (;;) {
		int index = ioctl(control, LOOP_CTL_GET_FREE);

		dev->fd = index < 0 ? -1 : open(text("/dev/loop%d", index), O_RDWR | O_CLOEXEC);
		if (dev->fd >= 0 && !ioctl(dev->fd, LOOP_CONFIGURE, &config))
			break;
		/* Another program may have taken the free one first. */
		if (errno != EBUSY)
			die_errno("cannot set up a loop device for %s", dev->path);
		close(dev->fd);
	}
	close(control);
	measure(dev);
}

/* Let device-mapper claim the device, by @dev->number. */
void device_hand_over(struct device *dev)
{
	if (dev->number)
		close(dev->claim);
	else
		loop_attach(dev);
}

/* Make a new, private file. A power cut must not take it away, so sync its directory. */
void file_create(struct device *dev, const char *path)
{
	int fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	int directory = fd < 0 ? -1 : open(dirname(text("%s", path)), O_RDONLY | O_CLOEXEC);

	if (directory < 0 || fsync(directory))
		die_errno("cannot create %s", path);
	close(directory);
	*dev = (struct device){ .path = path, .fd = fd };
}

/* @error is 0, or the errno of a write. */
void device_check_write(const struct device *dev, int error)
{
	if (error)
		die("cannot write to %s: %s", dev->path, strerror(error));
}

void device_write(const struct device *dev, const void *data, size_t size, uint64_t at)
{
	device_check_write(dev, write_at(dev->fd, data, size, at));
}

/*
 * Write back what is there, to find out that it can be written. When the kernel cannot write
 * a sector, it fails all I/O on the volume from then on.
 */
void device_rewrite(const struct device *dev, uint64_t size, uint64_t at)
{
	uint8_t *bytes = aligned_new(min_u64(size, REWRITE_SIZE));

	for (size_t piece; size; size -= piece, at += piece) {
		piece = min_u64(size, REWRITE_SIZE);
		errno = read_at(dev->fd, bytes, piece, at);
		if (errno)
			die_errno("cannot read %s", dev->path);
		device_write(dev, bytes, piece, at);
	}
	free(bytes);
}

void device_sync(const struct device *dev)
{
	device_check_write(dev, fsync(dev->fd) ? errno : 0);
}

char *device_path(dev_t number)
{
	char *path = blkid_devno_to_devname(number);

	return path ?: text("/dev/block/%u:%u", major(number), minor(number));
}
