// SPDX-License-Identifier: GPL-2.0-only

#include <pthread.h>
#include <semaphore.h>

#include "volume/worker.h"

static struct {
	sem_t given, done;
	void (*job)(void *argument);
	void *argument;
} worker;

static void take(sem_t *semaphore)
{
	while (sem_wait(semaphore))
		if (errno != EINTR)
			die_errno("cannot wait for a thread");
}

static void *work(void *unused)
{
	for (;;) {
		take(&worker.given);
		worker.job(worker.argument);
		sem_post(&worker.done);
	}
	return NULL;
}

/* Call signals_hold() first, so that the thread holds them too, and worker_wait() afterwards. */
void worker_start(void (*job)(void *), void *argument)
{
	pthread_t thread;

	if (!worker.job) {
		sem_init(&worker.given, 0, 0);
		sem_init(&worker.done, 0, 0);
		errno = pthread_create(&thread, NULL, work, NULL);
		if (errno)
			die_errno("cannot start a thread");
	}
	worker.job = job;
	worker.argument = argument;
	sem_post(&worker.given);
}

void worker_wait(void)
{
	take(&worker.done);
}
