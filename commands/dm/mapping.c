// SPDX-License-Identifier: GPL-2.0-only

#include <assert.h>
#include <fcntl.h>
#include <libdevmapper.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "dm/mapping.h"
#include "util/io.h"
#include "util/signals.h"
#include "util/start.h"

#define UDEV_HIDDEN	(DM_UDEV_DISABLE_SUBSYSTEM_RULES_FLAG | DM_UDEV_DISABLE_DISK_RULES_FLAG | \
			 DM_UDEV_DISABLE_OTHER_RULES_FLAG)
#define MAX_PROVISIONAL	2
#define FIRST_IPC_NAMESPACE	0xefffffff	/* its inode, in every kernel */
#define SAMPLES		16

static const char *provisional[MAX_PROVISIONAL];	/* each lies on the one before */
static size_t count;

/* Our callers' messages say more than "ioctl failed". */
static void log_if_debugging(int level, const char *file, int line, int error, const char *format,
			     ...)
{
	va_list args;

	if (!program_is_debugging())
		return;
	va_start(args, format);
	fputs("# ", stderr);
	vfprintf(stderr, format, args);
	fputc('\n', stderr);
	va_end(args);
}

/* udev says that it is done through a semaphore, which another IPC namespace never sees change. */
static bool udev_can_answer(void)
{
	struct stat namespace;

	return stat("/proc/self/ns/ipc", &namespace) || namespace.st_ino == FIRST_IPC_NAMESPACE;
}

static struct dm_task *task_new(int type, const char *name)
{
	struct dm_task *task;

	require_root();
	/* libcryptsetup resets this whenever it has used the library. */
	dm_log_with_errno_init(log_if_debugging);
	if (!udev_can_answer())
		dm_udev_set_sync_support(0);
	/* Otherwise it refuses to look at a device with an unusual name or UUID. */
	dm_set_name_mangling_mode(DM_STRING_MANGLING_NONE);
	task = dm_task_create(type);
	if (!task || (name && !dm_task_set_name(task, name)) || !dm_task_secure_data(task))
		die("cannot use device-mapper: is the module dm-mod missing?");
	return task;
}

/* Run and free @task. Return 0 or an errno. */
static int task_finish(struct dm_task *task)
{
	int error = dm_task_run(task) ? 0 : dm_task_get_errno(task) ?: EINVAL;

	dm_task_destroy(task);
	return error;
}

/* The same, and then wait until /dev/mapper shows the change. */
static int task_finish_with_udev(struct dm_task *task, uint16_t udev_flags)
{
	uint32_t cookie = 0;
	int error;

	if (!dm_task_set_cookie(task, &cookie, udev_flags))
		die("cannot make a semaphore to wait for udev");
	error = task_finish(task);
	dm_udev_wait(cookie);
	return error;
}

/* The UUID that cryptsetup gives a device. With "" as @name, it is what all of them start with. */
const char *mapping_uuid(const char *luks_uuid, const char *type, const char *name)
{
	char digits[40] = "", *end = digits;

	for (const char *c = luks_uuid; *c && end < digits + sizeof(digits) - 1; c++)
		if (*c != '-')
			*end++ = *c;
	return text("CRYPT-%s-%s-%s", type, digits, name);
}

/* Make a provisional device, which has no table yet. */
dev_t mapping_create(const char *name, const char *uuid)
{
	struct dm_task *task = task_new(DM_DEVICE_CREATE, name);
	struct dm_info info;

	assert(count < MAX_PROVISIONAL);
	if (!count)
		signals_hold();
	if (!dm_task_set_uuid(task, uuid) || !dm_task_run(task) || !dm_task_get_info(task, &info))
		errx(dm_task_get_errno(task) == EBUSY ? STATUS_BUSY : STATUS_FAILED,
		     "cannot create /dev/mapper/%s: %s", name, strerror(dm_task_get_errno(task)));
	dm_task_destroy(task);
	provisional[count++] = name;
	return makedev(info.major, info.minor);
}

/* Give a device the table that mapping_resume() will put to use. Return 0, or why not. */
int mapping_prepare(const char *name, uint32_t flags, uint64_t size, const char *target,
		    const char *table)
{
	struct dm_task *task = task_new(DM_DEVICE_RELOAD, name);

	if (flags & CRYPT_ACTIVATE_READONLY)
		dm_task_set_ro(task);
	if (!dm_task_add_target(task, 0, size / SECTOR_SIZE, target, table))
		die("out of memory");
	return task_finish(task);
}

/* Take that table back. */
void mapping_abandon(const char *name)
{
	task_finish(task_new(DM_DEVICE_CLEAR, name));
}

int mapping_suspend(const char *name)
{
	struct dm_task *task = task_new(DM_DEVICE_SUSPEND, name);

	dm_task_skip_lockfs(task);
	return task_finish(task);
}

/* If the device is running, this one call suspends it, swaps its tables and resumes it. */
int mapping_resume(const char *name, uint32_t flags)
{
	struct dm_task *task = task_new(DM_DEVICE_RESUME, name);

	dm_task_skip_lockfs(task);
	return task_finish_with_udev(task, flags & CRYPT_ACTIVATE_PRIVATE ? UDEV_HIDDEN : 0);
}

/* Open a device for direct I/O. */
int mapping_open(const char *name, int flags)
{
	int fd = open(text("%s/%s", dm_dir(), name), flags | O_DIRECT | O_CLOEXEC);
	struct mapping map;
	struct stat st;

	if (fd < 0 && errno == EBUSY)
		errx(STATUS_BUSY, "%s is in use", name);
	if (fd < 0 || fstat(fd, &st))
		die_errno("cannot open %s/%s", dm_dir(), name);
	/* Without udev, a node can outlive its device, and come to mean another. */
	if (!mapping_find(&map, name, 0) || map.number != st.st_rdev)
		die("%s/%s is out of date: run dmsetup mknodes", dm_dir(), name);
	return fd;
}

/* Have the kernel read one sector. */
enum verdict mapping_check(int fd, size_t sector_size, uint64_t pos)
{
	ALIGNED uint8_t sector[MAX_SECTOR_SIZE];
	int error = read_at(fd, sector, sector_size, pos);

	return !error ? SECTOR_PASSES : error == EILSEQ ? SECTOR_FAILS : SECTOR_UNREADABLE;
}

/* Once dm-integrity has failed to write, it fails all reads too, and nothing else shows it. */
bool mapping_is_dead(const char *name, size_t sector_size, uint64_t size)
{
	uint64_t sectors = size / sector_size;
	int fd = mapping_open(name, O_RDONLY);
	bool dead = true;

	for (int i = 0; dead && i <= SAMPLES; i++)
		dead = mapping_check(fd, sector_size, (sectors - 1) * i / SAMPLES * sector_size) ==
		       SECTOR_UNREADABLE;
	close(fd);
	return dead;
}

void mappings_keep(void)
{
	count = 0;
	signals_release();
}

void mappings_undo(void)
{
	while (count) {
		int error = mapping_remove(provisional[--count]);

		if (error) {
			warnx("cannot remove %s: %s", provisional[count], strerror(error));
			_exit(STATUS_FAILED);
		}
	}
	mappings_keep();
}

/* Whether anyone has it open, beside brief users such as udev's */
bool mapping_stays_in_use(const char *name)
{
	struct mapping map;

	for (int i = 0; i < 10 && mapping_find(&map, name, 0); i++) {
		if (!map.in_use)
			return false;
		usleep(200000);
	}
	return true;
}

/* Return 0 or an errno. This waits a few seconds for brief users, such as udev's. */
int mapping_remove(const char *name)
{
	struct dm_task *task = task_new(DM_DEVICE_REMOVE, name);

	dm_task_retry_remove(task);
	return task_finish_with_udev(task, 0);
}

/* Have the kernel remove it once nobody has it open. Return 0 or an errno. */
int mapping_remove_later(const char *name)
{
	struct dm_task *task = task_new(DM_DEVICE_REMOVE, name);

	dm_task_deferred_remove(task);
	return task_finish_with_udev(task, 0);
}

/* The LUKS header's UUID, from a device's that mapping_uuid() could have made, or else "" */
const char *mapping_luks_uuid(const struct mapping *map)
{
	char digits[33];

	if (sscanf(map->uuid, "CRYPT-LUKS%*1[12]-%32[0-9a-fA-F]", digits) != 1 ||
	    strlen(digits) != 32)
		return "";
	return text("%.8s-%.4s-%.4s-%.4s-%s", digits, digits + 8, digits + 12, digits + 16,
		    digits + 20);
}

/* Like dmsetup, put zeros for dm-crypt's key. Other targets' tables may hold secrets too. */
static char *copy_table(const char *target, const char *table)
{
	char *copy = secret_copy(table, strlen(table) + 1).data, *space = strchr(copy, ' ');

	if (space && !strcmp(target, "crypt"))
		memset(space + 1, '0', strcspn(space + 1, " "));
	return copy;
}

/* Look a device up by @name, or if that is NULL by @number. */
bool mapping_find(struct mapping *map, const char *name, dev_t number)
{
	struct dm_task *task = task_new(DM_DEVICE_TABLE, name);
	struct dm_info info = {};
	char *target, *table;
	uint64_t start, sectors;

	if (!name)
		dm_task_set_major_minor(task, major(number), minor(number), 0);
	if (dm_task_run(task))
		dm_task_get_info(task, &info);
	else if (dm_task_get_errno(task) != ENXIO)
		die("cannot query device-mapper: %s", strerror(dm_task_get_errno(task)));
	if (info.exists) {
		dm_get_next_target(task, NULL, &start, &sectors, &target, &table);
		map->number = makedev(info.major, info.minor);
		map->size = sectors * SECTOR_SIZE;
		map->name = text("%s", dm_task_get_name(task));
		map->uuid = text("%s", dm_task_get_uuid(task));
		map->target = text("%s", target ?: "");
		map->table = copy_table(map->target, table ?: "");
		map->readonly = info.read_only;
		map->suspended = info.suspended;
		map->in_use = info.open_count;
		map->closing = info.deferred_remove;
		map->has_next_table = info.inactive_table;
	}
	dm_task_destroy(task);
	return info.exists;
}
