// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/spawn.h"

/* Start a program, whose standard output is then *@output. Return its process, or 0. */
pid_t spawn_reading(char *const *argv, bool quietly, int *output)
{
	posix_spawn_file_actions_t actions;
	int ends[2];
	pid_t child;

	if (pipe2(ends, O_CLOEXEC) || posix_spawn_file_actions_init(&actions) ||
	    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO) ||
	    (quietly &&
	     posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0)))
		die("cannot run %s", argv[0]);
	if (posix_spawnp(&child, argv[0], &actions, NULL, argv, environ))
		child = 0;
	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);
	*output = ends[0];
	return child;
}

/* Run a program, and return what it has printed, for free(). Return NULL if it fails. */
char *spawn_output(char *const *argv)
{
	int fd, status = -1;
	pid_t child = spawn_reading(argv, true, &fd);
	FILE *stream = allocated(fdopen(fd, "r"));
	char *output = NULL;
	size_t room = 0;

	if (getdelim(&output, &room, '\0', stream) < 0) {
		free(output);
		output = allocated(strdup(""));
	}
	fclose(stream);
	if (child && waitpid(child, &status, 0) > 0 && !status)
		return output;
	free(output);
	return NULL;
}
