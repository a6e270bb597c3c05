// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <libcryptsetup.h>

#include "util/start.h"

/*
 * A parent may leave these streams non-blocking, which would lose a passphrase that
 * comes late, or a message. They may be shared, so they are put back at exit.
 */
static const int waiting_streams[] = { STDIN_FILENO, STDERR_FILENO };
static int stream_flags[COUNT(waiting_streams)];
static bool debugging;

/* A closed stream's number would go to the next file opened, and our messages onto a disk. */
static void occupy_closed_streams(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDONLY) != fd)
			die_errno("/dev/null");
}

static void finish(void)
{
	for (size_t i = 0; i < COUNT(waiting_streams); i++)
		if (stream_flags[i] & O_NONBLOCK)
			fcntl(waiting_streams[i], F_SETFL, stream_flags[i]);
	if (fflush(stdout) || ferror(stdout)) {
		warnx("cannot write to standard output");
		_exit(1);
	}
}

/* By default libcryptsetup logs to standard output, where plaintext may go. */
static void log_to_stderr(int level, const char *message, void *unused)
{
	if (level == CRYPT_LOG_ERROR || level == CRYPT_LOG_NORMAL)
		fprintf(stderr, "%s: %s", program_invocation_short_name, message);
	else if (debugging)
		fprintf(stderr, "# %s", message);
}

/* Pass on the libraries' logs from now on. They hold no secrets. */
void program_debug(void)
{
	debugging = true;
	crypt_set_debug_level(CRYPT_DEBUG_ALL);
}

bool program_is_debugging(void)
{
	return debugging;
}

/* Call this before anything opens a file. */
void program_start(void)
{
	occupy_closed_streams();
	for (size_t i = 0; i < COUNT(waiting_streams); i++) {
		stream_flags[i] = fcntl(waiting_streams[i], F_GETFL);
		fcntl(waiting_streams[i], F_SETFL, stream_flags[i] & ~O_NONBLOCK);
	}
	atexit(finish);

	prctl(PR_SET_DUMPABLE, 0);	/* no keys in a core file */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	crypt_set_log_callback(NULL, log_to_stderr, NULL);
}
