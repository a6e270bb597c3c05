// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <stdio.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "dm/kernel_log.h"
#include "util/start.h"
#include "util/spawn.h"

#define US		"gemcrypt-volume"
#define DM_CRYPT	"device-mapper: crypt: "

static const char *const marks[] = {
	[LOG_OPENED]		= "is open",
	[LOG_SCRUB_BEGUN]	= "is being scrubbed",
	[LOG_SCRUB_PASSED]	= "has passed its scrub",
};

struct log_line {
	enum log_event event;
	unsigned int minor;
	char uuid[37];
};

/* In a container this may fail, and the volume's failures are then unknown. */
void kernel_log_mark(dev_t volume, const char *uuid, enum log_event event)
{
	char *line = text("<14>" US ": dm-%u, UUID %s, %s\n", minor(volume), uuid, marks[event]);
	int fd = open("/dev/kmsg", O_WRONLY | O_CLOEXEC);

	if (write(fd, line, strlen(line)) < 0 && program_is_debugging())
		warn("cannot write to the kernel's log");
	close(fd);
}

static bool parse(struct log_line *line, const char *message)
{
	int rest = 0;

	line->event = LOG_FAILURE;
	/* Some kernels put another module's name first. */
	if (sscanf(strstr(message, DM_CRYPT) ?: "", DM_CRYPT "dm-%u: INTEGRITY AEAD ERROR%n",
		   &line->minor, &rest) == 1 && rest)
		return true;
	if (sscanf(message, "dm-%u, UUID %36[^,], %n", &line->minor, line->uuid, &rest) == 2 &&
	    rest)
		for (line->event = 0; line->event < COUNT(marks); line->event++)
			if (!strcmp(message + rest, marks[line->event]))
				return true;
	return false;
}

/* The kernel's own buffer soon wraps around, so ask systemd's journal. */
void kernel_log_read(struct kernel_log *log)
{
	char *const argv[] = {
		"journalctl", "--boot", "--quiet", "--output=cat",
		"_TRANSPORT=kernel", "PRIORITY=3", "+",
		"_TRANSPORT=kernel", "SYSLOG_IDENTIFIER=" US, NULL
	};
	char *output = spawn_output(argv), *rest = output, *message;
	struct log_line line;

	*log = (struct kernel_log){};
	while ((message = strsep(&rest, "\n"))) {
		if (!parse(&line, message))
			continue;
		log->lines = array_grow(log->lines, log->count, sizeof(line));
		log->lines[log->count++] = line;
	}
	free(output);
}

/*
 * Linux names the volume's own device, and since 6.8 the dm-integrity device under it. Without a
 * mark, that number may have been another's, but an alarm too many is better than one too few.
 */
struct failures kernel_log_failures(const struct kernel_log *log, const struct active *active)
{
	const char *uuid = mapping_luks_uuid(&active->crypt);
	struct failures found = {};
	uint64_t before_scrub = 0;

	for (const struct log_line *line = log->lines; line < log->lines + log->count; line++) {
		bool own = line->minor == minor(active->crypt.number);

		if (line->event == LOG_FAILURE &&
		    (own || line->minor == minor(active->tags.number))) {
			found.count++;
		} else if (own && line->event == LOG_OPENED) {
			found = (struct failures){ .known = !strcmp(line->uuid, uuid) };
			before_scrub = 0;
		} else if (own && line->event == LOG_SCRUB_BEGUN) {
			before_scrub = found.count;
		} else if (own && line->event == LOG_SCRUB_PASSED) {
			found.settled = before_scrub;
		}
	}
	return found;
}
