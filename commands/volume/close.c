// SPDX-License-Identifier: GPL-2.0-only

#include "dm/reload.h"
#include "util/lock.h"
#include "volume/close.h"

static void remove_or_die(const char *name, bool later)
{
	int error = later ? mapping_remove_later(name) : mapping_remove(name);

	if (error == EBUSY)
		errx(STATUS_BUSY, "%s is in use, and stays open", name);
	if (error)
		die("cannot remove %s: %s", name, strerror(error));
}

/* Return false if there is no such device, or it is not ours to remove. */
static bool remove_tags(const char *name, bool later)
{
	struct mapping tags;

	if (!strstr(name, TAGS_SUFFIX) || !mapping_find(&tags, name, 0) ||
	    !(mapping_is_luks(&tags, "integrity") || mapping_is_luks(&tags, "")))
		return false;
	remove_or_die(name, later);
	return true;
}

/* A command that was killed may have left one device alone, or without a table. */
enum status action_close(const struct options *opt)
{
	const char *tags_name = text("%s" TAGS_SUFFIX, opt->name);
	struct active active;
	struct mapping crypt;
	bool removed;

	if (opt->if_needed)
		lock_named(text(NAME_LOCK, opt->name));
	/* lsblk shows such a half under its own name. */
	removed = remove_tags(opt->name, opt->deferred);
	if (!removed && mapping_find(&crypt, opt->name, 0)) {
		if (!mapping_is_luks(&crypt, "")) {
			active_parse_or_die(&active, &crypt);
			tags_name = active.tags.name;
			if (reload_is_unfinished(&active))
				reload_tags(&active, NULL);
		}
		/* The volume holds this one open. First, or a kill could leave it behind. */
		if (opt->deferred)
			remove_tags(tags_name, true);
		remove_or_die(opt->name, opt->deferred);
		removed = true;
	}
	if (!removed || !opt->deferred)
		removed |= remove_tags(tags_name, opt->deferred);
	if (!removed && opt->if_needed)
		warnx("%s is closed already", opt->name);
	else if (!removed)
		errx(STATUS_WRONG_DEVICE, "%s is not open", opt->name);
	return STATUS_OK;
}
