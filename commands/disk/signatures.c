// SPDX-License-Identifier: GPL-2.0-only

#include <blkid.h>
#include <fcntl.h>
#include <unistd.h>

#include "disk/signatures.h"

/* libblkid cannot do direct I/O, so it gets a descriptor of its own, and a fresh cache. */
static blkid_probe probe_new(const char *path, int fd, int mode)
{
	int own = open(text("/proc/self/fd/%d", fd), mode | O_CLOEXEC);
	blkid_probe probe = blkid_new_probe();

	posix_fadvise(own, 0, 0, POSIX_FADV_DONTNEED);
	if (own < 0 || !probe || blkid_probe_set_device(probe, own, 0, 0))
		die("cannot examine %s", path);
	blkid_probe_set_superblocks_flags(probe, BLKID_SUBLKS_TYPE | BLKID_SUBLKS_LABEL |
					  BLKID_SUBLKS_MAGIC | BLKID_SUBLKS_BADCSUM);
	blkid_probe_enable_partitions(probe, 1);
	blkid_probe_set_partitions_flags(probe, BLKID_PARTS_MAGIC);
	return probe;
}

static void probe_free(blkid_probe probe)
{
	close(blkid_probe_get_fd(probe));
	blkid_free_probe(probe);
}

/* Tell the user of each file system, partition table and so on. */
void signatures_list(const char *path, int fd)
{
	blkid_probe probe = probe_new(path, fd, O_RDONLY);
	const char *type, *label;
	int result;

	while (!(result = blkid_do_probe(probe))) {
		if (!blkid_probe_lookup_value(probe, "PTTYPE", &type, NULL))
			warnx("%s holds a %s partition table", path, type);
		else if (blkid_probe_lookup_value(probe, "TYPE", &type, NULL))
			continue;
		else if (blkid_probe_lookup_value(probe, "LABEL", &label, NULL))
			warnx("%s holds %s", path, type);
		else
			warnx("%s holds %s, labelled '%s'", path, type, label);
	}
	if (result < 0)
		warnx("cannot read all of %s, so what it holds is not known", path);
	probe_free(probe);
}

/*
 * Some lie where a volume never writes, and would have the device taken for what it was.
 * A sector that cannot be read is no reason to give up, as the format's writes may heal it.
 */
void signatures_erase(const char *path, int fd)
{
	blkid_probe probe = probe_new(path, fd, O_RDWR);
	int result;

	while (!(result = blkid_do_probe(probe)))
		if (blkid_do_wipe(probe, 0))
			die_errno("cannot erase %s", path);
	if (result < 0)
		warnx("cannot read all of %s, so an old signature may be left on it", path);
	probe_free(probe);
}

static const char *value_of(blkid_probe probe, const char *name)
{
	const char *value;

	return blkid_probe_lookup_value(probe, name, &value, NULL) ? "" : text("%s", value);
}

/* Return false if no LUKS header can be read there. Unlike loading one, this never mends it. */
bool signatures_find_luks(const char *path, struct luks_signature *found)
{
	blkid_probe probe = blkid_new_probe_from_filename(path);
	int result;

	*found = (struct luks_signature){};
	if (!probe)
		return false;
	blkid_probe_set_superblocks_flags(probe, BLKID_SUBLKS_UUID | BLKID_SUBLKS_VERSION |
					  BLKID_SUBLKS_LABEL);
	blkid_probe_filter_superblocks_type(probe, BLKID_FLTR_ONLYIN,
					    (char *[]){ "crypto_LUKS", NULL });
	result = blkid_do_probe(probe);
	*found = (struct luks_signature){
		.type = text("LUKS%s", value_of(probe, "VERSION")),
		.uuid = value_of(probe, "UUID"),
		.label = value_of(probe, "LABEL"),
		.unreadable = result < 0,
	};
	blkid_free_probe(probe);
	return !result;
}
