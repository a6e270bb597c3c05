// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <openssl/sha.h>
#include <stdio.h>
#include <unistd.h>

#include "disk/fields.h"
#include "util/progress.h"
#include "volume/history.h"
#include "volume/report.h"

#define DIRECTORY	"/var/lib/gemcrypt-volume"

static char *path_of(const char *uuid)
{
	return text(DIRECTORY "/%s.scrub", uuid);
}

/* The file is JSON, with a member that has the checksum of its other member. */
static const char *checksum(json_object *state)
{
	const char *string = json_object_to_json_string(state);
	uint8_t hash[SHA256_DIGEST_LENGTH];

	SHA256((const uint8_t *)string, strlen(string), hash);
	return text("%016" PRIx64, le_at(hash, 8));
}

/* A file that is missing or damaged gives an empty history. */
void history_load(struct history *history, const char *uuid)
{
	json_object *file = json_object_from_file(path_of(uuid)), *state = field(file, "state");

	*history = (struct history){ .uuid = uuid };
	if (state && !strcmp(field_string(file, "checksum"), checksum(state))) {
		history->ended = field_number(state, "ended");
		history->needs_repair = json_object_get_boolean(field(state, "needs_repair"));
		history->damage = damage_from_json(field(state, "damage"));
		history->reached = field_number(state, "reached");
		history->so_far = damage_from_json(field(state, "damage_so_far"));
	}
	json_object_put(file);
}

/* A scrub works without its history, as it must in an initramfs or on a read-only root. */
void history_save(struct history *history)
{
	json_object *file = json_object_new_object(), *state = json_object_new_object();
	char *draft = text("%s.XXXXXX", path_of(history->uuid));
	int fd;

	report_number(state, "ended", history->ended);
	report_bool(state, "needs_repair", history->needs_repair);
	field_set(state, "damage", damage_to_json(&history->damage));
	report_number(state, "reached", history->reached);
	field_set(state, "damage_so_far", damage_to_json(&history->so_far));
	field_set_string(file, "checksum", checksum(state));
	field_set(file, "state", state);

	mkdir(DIRECTORY, 0700);
	fd = mkostemp(draft, O_CLOEXEC);
	if (fd < 0 || json_object_to_fd(fd, file, JSON_C_TO_STRING_PLAIN) || fsync(fd) ||
	    rename(draft, path_of(history->uuid))) {
		progress_break();
		if (!history->warned)
			warn("cannot keep the scrub's state in " DIRECTORY);
		history->warned = true;
		unlink(draft);
	}
	close(fd);
	json_object_put(file);
}

void history_forget(const char *uuid)
{
	unlink(path_of(uuid));
}

bool history_shows_damage(const struct history *history)
{
	return history->needs_repair || history->damage.count || history->so_far.count;
}
