// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "disk/fields.h"
#include "disk/stack.h"
#include "dm/kernel_log.h"
#include "dm/reload.h"
#include "util/signals.h"
#include "util/utf8.h"
#include "volume/erase.h"
#include "volume/files.h"
#include "volume/report.h"
#include "volume/scrub.h"

static void start(struct scan *s, const struct active *active, const struct options *opt)
{
	*s = (struct scan){
		.name = opt->name,
		.fd = mapping_open(opt->name, opt->erase ? O_RDWR | O_EXCL : O_RDONLY),
		.tags_fd = mapping_open(active->tags.name, O_RDONLY),
		.sector_size = active->sector_size,
		.size = active->crypt.size,
		.buffer = aligned_new(STRIDE),
		.limit = opt->limit,
		.quiet = opt->json,
	};
	history_load(&s->history, mapping_luks_uuid(&active->crypt));
	if (opt->resume && s->history.reached && s->history.reached <= s->size) {
		warnx("going on from byte %" PRIu64, s->history.reached);
		return;
	}
	s->history.reached = 0;
	s->history.so_far = (struct damage){};
	kernel_log_mark(active->crypt.number, s->history.uuid, LOG_SCRUB_BEGUN);
}

/* Make @damage the volume's last result. */
static void conclude(struct history *history, const struct active *active, struct damage damage)
{
	history->ended = time(NULL);
	history->damage = damage;
	history->reached = 0;
	history->so_far = (struct damage){};
	history_save(history);
	if (!history_shows_damage(history))
		kernel_log_mark(active->crypt.number, history->uuid, LOG_SCRUB_PASSED);
}

static void tell(struct scan *s, const struct options *opt)
{
	json_object *report = json_object_new_object();
	struct damage *damage = &s->history.damage;

	if (damage->count)
		warnx("%" PRIu64 " bytes have a bad tag, and the disk cannot read %" PRIu64,
		      damage->bytes[SECTOR_FAILS], damage->bytes[SECTOR_UNREADABLE]);
	files_find(damage, s->name, s->fd);
	if (opt->json) {
		report_string(report, "name", s->name);
		report_string(report, "uuid", s->history.uuid);
		report_number(report, "size", s->size);
		report_bool(report, "needs_repair", s->history.needs_repair);
		field_set(report, "damage", damage_to_json(damage));
		report_print(report);
	} else if (history_shows_damage(&s->history)) {
		files_print(damage);
	} else {
		printf("all %" PRIu64 " bytes pass\n", s->size);
	}
}

enum status action_scrub(const struct options *opt)
{
	struct active active;
	enum status status;
	struct scan s;

	active_find_running(&active, opt->name);
	if (opt->erase && active.crypt.readonly)
		errx(STATUS_WRONG_DEVICE, "%s is open read-only", opt->name);
	if (opt->erase && mapping_stays_in_use(opt->name))
		errx(STATUS_BUSY, "%s is in use", opt->name);
	start(&s, &active, opt);

	/* Otherwise a tag that the kernel has cached would pass, whatever the disk holds now. */
	status = reload_tags(&active, NULL);
	if (status && status != STATUS_DAMAGED)
		return status;
	s.history.needs_repair = status;

	scan_all(&s);
	conclude(&s.history, &active, s.history.so_far);
	signals_release();
	tell(&s, opt);
	if (status)
		errx(status,
		     "until that repair, the tags that the kernel has cached cannot be checked");
	if (!opt->erase || !s.history.damage.bytes[SECTOR_FAILS])
		return s.history.damage.count ? STATUS_DAMAGED : STATUS_OK;

	status = erase(&s, &active, opt);
	if (!status) {
		/* The failures that this scrub has caused are settled too. */
		kernel_log_mark(active.crypt.number, s.history.uuid, LOG_SCRUB_BEGUN);
		conclude(&s.history, &active, (struct damage){});
	}
	return status;
}

/* Each volume has a process of its own, so that one that fails does not stop the others. */
enum status action_scrub_all(const struct options *given)
{
	struct devices open = storage_find_mappings("CRYPT-LUKS2-");
	enum status worst = STATUS_OK;
	struct options opt = *given;
	struct active active;

	require_root();
	signal(SIGCHLD, SIG_DFL);
	for (size_t i = 0; i < open.count; i++) {
		pid_t child;
		int status;

		if (!active_by_number(&active, open.numbers[i]))
			continue;
		opt.name = active.crypt.name;
		warnx("scrubbing %s", utf8_clean(opt.name, true));
		child = fork();
		if (!child) {
			prctl(PR_SET_PDEATHSIG, SIGTERM);
			exit(action_scrub(&opt));
		}
		if (child < 0 || waitpid(child, &status, 0) < 0)
			die_errno("cannot scrub %s", opt.name);
		status = WIFEXITED(status) ? WEXITSTATUS(status) : STATUS_FAILED;
		if (status > (int)worst)
			worst = status;
	}
	return worst;
}
