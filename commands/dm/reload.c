// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "dm/reload.h"
#include "util/signals.h"

#define IOPRIO_WHO_PROCESS	1	/* older kernels' headers lack it */

/* Whether a reload was cut short all the same. luksSuspend always suspends dm-crypt. */
bool reload_is_unfinished(const struct active *active)
{
	return active->tags.suspended && active->tags.has_next_table && !active->crypt.suspended;
}

static enum status refuse(const struct active *active, const struct device *dev,
			  const char *problem)
{
	warnx("%s %s. Close %s, and run gemcrypt-volume repair", dev->path, problem,
	      active->crypt.name);
	return STATUS_DAMAGED;
}

/* While the device is suspended, nothing may be printed or paged in: it may hold the root. */
static enum status swap_tables(const struct active *active, const struct device *dev,
			       const struct integrity *in, const struct growth *growth)
{
	const struct mapping *tags = &active->tags;
	struct replay replay;
	int error, written = 0;
	bool safe = false;

	mlockall(MCL_CURRENT | MCL_FUTURE);
	/* Everybody waits for us now, so a scrub's idle priority must not apply. */
	syscall(SYS_ioprio_set, IOPRIO_WHO_PROCESS, 0, 0);
	prctl(PR_SET_IO_FLUSHER, 1, 0, 0, 0);
	error = mapping_prepare(tags->name, tags->readonly ? CRYPT_ACTIVATE_READONLY : 0,
				growth ? growth->size : tags->size, "integrity", tags->table) ?:
		mapping_suspend(tags->name);
	if (!error) {
		/* Suspending has put every write in its place, unless the disk has failed. */
		replay_plan(&replay, in, NULL);
		safe = replay_is_done(&replay);
	}
	if (safe && growth && growth->uncommitted)
		written = batch_commit_growth(growth->uncommitted, growth->size);
	/* Even if that failed it may have changed records, and the old cache would undo some. */
	if (!safe)
		mapping_abandon(tags->name);
	error = mapping_resume(tags->name, CRYPT_ACTIVATE_PRIVATE) ?: error;

	if (error) {
		warnx("the kernel refused the dm-integrity table (%s); its log says why",
		      strerror(error));
		return STATUS_FAILED;
	}
	if (!safe)
		return refuse(active, dev,
			      replay.problem ?: "has a journal that differs from its sectors");
	if (written) {
		warnx("a write failed (%s): %s keeps its old size", strerror(written),
		      active->crypt.name);
		return STATUS_FAILED;
	}
	return STATUS_OK;
}

static enum status reload(const char *name, const struct growth *growth)
{
	struct journal journal;
	struct active active;
	struct integrity in;
	const char *problem;
	struct device dev;

	active_find(&active, name);
	if (reload_is_unfinished(&active)) {
		/* Whatever stops us below, the volume must not stay frozen. */
		mapping_abandon(active.tags.name);
		mapping_resume(active.tags.name, CRYPT_ACTIVATE_PRIVATE);
	} else if (active.crypt.suspended || active.tags.suspended) {
		errx(STATUS_BUSY, "%s is suspended", name);
	}

	device_open(&dev, device_path(active.device), false);
	problem = active_load_layout(&active, &dev, &in);
	if (problem)
		return refuse(&active, &dev, problem);

	/* Merely suspending has the kernel write the whole journal. */
	journal_load(&journal, &in);
	if (journal.unreadable)
		return refuse(&active, &dev, journal.problem);
	/* Resuming has it make the superblock fit the device. */
	if (in.stated_size != in.capacity && !dev.readonly) {
		device_open(&dev, dev.path, true);
		device_rewrite(&dev, SUPERBLOCK_SIZE, in.offset);
		device_sync(&dev);
	}
	return swap_tables(&active, &dev, &in, growth);
}

/*
 * With a @growth, commit it and take its length. On any result but STATUS_OK, a message has
 * been printed, and the volume goes on as it was.
 */
enum status reload_tags(const struct active *active, const struct growth *growth)
{
	int lock = mapping_open(active->tags.name, O_RDONLY), status;
	pid_t child;

	/* Two reloads at once could undo each other. */
	if (flock(lock, LOCK_EX))
		die_errno("cannot lock %s", active->tags.name);
	fflush(stdout);
	signal(SIGCHLD, SIG_DFL);
	child = fork();
	if (!child) {
		setsid();
		signals_hold();
		_exit(reload(active->crypt.name, growth));
	}
	if (child < 0 || waitpid(child, &status, 0) < 0)
		die_errno("cannot reload %s", active->tags.name);
	close(lock);
	if (!WIFEXITED(status))
		die("the reload of %s was killed: run this again", active->tags.name);
	return WEXITSTATUS(status);
}

/* Exit unless @name is open, and takes reads. A reload that was killed is finished first. */
void active_find_running(struct active *active, const char *name)
{
	active_find(active, name);
	if (reload_is_unfinished(active)) {
		reload_tags(active, NULL);
		active_find(active, name);
	}
	if (active->crypt.suspended || active->tags.suspended)
		errx(STATUS_BUSY, "%s is suspended", name);
	active_require_life(active);
}
