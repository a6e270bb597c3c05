// SPDX-License-Identifier: GPL-2.0-only

#include <signal.h>

#include "util/signals.h"

static const int endings[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM };
static sigset_t held;

void signals_hold(void)
{
	struct sigaction action;

	sigemptyset(&held);
	for (size_t i = 0; i < COUNT(endings); i++)
		if (!sigaction(endings[i], NULL, &action) && action.sa_handler != SIG_IGN)
			sigaddset(&held, endings[i]);
	sigprocmask(SIG_BLOCK, &held, NULL);
}

bool signals_are_waiting(void)
{
	sigset_t pending;

	sigpending(&pending);
	for (size_t i = 0; i < COUNT(endings); i++)
		if (sigismember(&pending, endings[i]))
			return true;
	return false;
}

/* This also runs at exit, so that whoever sent a signal sees the program end by it. */
void signals_release(void)
{
	sigprocmask(SIG_UNBLOCK, &held, NULL);
}
