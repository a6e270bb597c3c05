// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include "unlock/ask.h"
#include "unlock/keyring.h"
#include "util/spawn.h"

#define CACHE_SECONDS	150	/* as systemd's */
#define POLL_MS		100

/* Strings one after another, each with its NUL. */
struct answers {
	size_t size;
	char data[MAX_KEYRING_SIZE + 1];
};

static struct answers *answers_new(void)
{
	return (struct answers *)secret_new(sizeof(struct answers)).data;
}

/* Return false if @list has @answer already, or has no room for it. */
static bool answers_add(struct answers *list, const char *answer)
{
	size_t size = strlen(answer) + 1;

	for (size_t at = 0; at < list->size; at += strlen(list->data + at) + 1)
		if (!strcmp(list->data + at, answer))
			return false;
	if (list->size + size > sizeof(list->data))
		return false;
	memcpy(list->data + list->size, answer, size);
	list->size += size;
	return true;
}

static struct answers *cache_read(const char *name)
{
	struct secret content = keyring_read(name);
	struct answers *list = answers_new();

	if (content.size) {
		memcpy(list->data, content.data, content.size);
		/* The last string may lack its NUL. */
		list->size = content.size + !!content.data[content.size - 1];
	}
	crypt_safe_free(content.data);
	return list;
}

/* If this fails, the other volumes just ask for themselves. */
static void cache_add(const char *name, const char *answer)
{
	struct answers *list = cache_read(name);

	if (*answer && answers_add(list, answer)) {
		keyring_lend(name, list->data, list->size - 1, CACHE_SECONDS);
		/* This makes a waiting systemd-cryptsetup look again. */
		utimensat(AT_FDCWD, "/run/systemd/ask-password", NULL, 0);
	}
	crypt_safe_free(list);
}

/* Move an answer that is not in @tried yet from the cache to @tried, and return it. */
static const char *cache_next(const char *name, struct answers *tried)
{
	struct answers *list = cache_read(name);
	const char *next = NULL, *end = tried->data + tried->size;

	for (size_t at = 0; at < list->size && !next; at += strlen(list->data + at) + 1)
		if (answers_add(tried, list->data + at))
			next = end;
	crypt_safe_free(list);
	return next;
}

/* Start a program that asks, and that writes the bare answer to *@output. */
static pid_t prompt_start(const struct question *question, const char *name, bool again,
			  int *output)
{
	/* An agent far away shows nothing of ours but the question. */
	char *prompt = text(again ? "That was wrong. Please enter %s for disk %s:" :
				    "Please enter %s for disk %s:", question->what, name);
	char *const askpass[] = { getenv("GEMCRYPT_ASKPASS"), text("%s ", prompt), NULL };
	char *const systemd[] = {
		"systemd-ask-password", "--no-tty", "--timeout=0", "-n", "--icon=drive-harddisk",
		text("--id=%s", question->id), prompt, NULL
	};
	char *const *argv = askpass[0] ? askpass : systemd;
	pid_t child = spawn_reading(argv, false, output);

	if (!child)
		die("cannot run %s", argv[0]);
	return child;
}

/* Debian's askpass blocks every signal that it can, and so gets no chance to restore the echo. */
static void withdraw(pid_t child, struct pollfd *output, const struct termios *terminal)
{
	kill(child, SIGTERM);
	if (poll(output, 1, 1000) > 0)
		return;
	kill(child, SIGKILL);
	if (terminal)
		tcsetattr(STDIN_FILENO, TCSANOW, terminal);
}

/*
 * Ask once. Return @typed's data, with the answer. Or else withdraw the question, and return
 * what another volume was told meanwhile, or NULL if the question has become moot.
 */
static const char *prompt(const struct attempt *attempt, const struct question *question,
			  struct answers *tried, struct answers *typed)
{
	struct termios terminal;
	bool on_terminal = !tcgetattr(STDIN_FILENO, &terminal);
	struct pollfd output = { .events = POLLIN };
	pid_t child = prompt_start(question, attempt->name, typed->size, &output.fd);
	const char *cached = NULL;
	bool withdrawn = false;
	ssize_t size;
	int status;

	while (!withdrawn && poll(&output, 1, POLL_MS) <= 0) {
		cached = cache_next(question->cache, tried);
		withdrawn = cached || attempt_is_moot(attempt);
	}
	if (withdrawn)
		withdraw(child, &output, on_terminal ? &terminal : NULL);
	typed->size = 0;
	while (!withdrawn && (size = read(output.fd, typed->data + typed->size,
					  sizeof(typed->data) - 1 - typed->size)) > 0)
		typed->size += size;
	typed->data[typed->size] = '\0';
	close(output.fd);
	if (waitpid(child, &status, 0) < 0 || (status && !withdrawn))
		die("no %s was given for %s", question->what, attempt->name);
	return withdrawn ? cached : typed->data;
}

/* Return whether the volume was unlocked before its tries ran out. */
bool ask(struct attempt *attempt, const struct question *question)
{
	struct answers *tried = answers_new(), *typed = answers_new();
	uint64_t tries = attempt->opt->tries ?: UINT64_MAX;
	bool unlocked = false;

	while (tries && !unlocked && !attempt_is_moot(attempt) &&
	       (!question->pin || attempt->want_pin)) {
		char *answer = (char *)(cache_next(question->cache, tried) ?:
					prompt(attempt, question, tried, typed));

		if (!answer || (question->pin && answer == typed->data && !typed->size))
			break;
		if (answer != typed->data) {
			unlocked = question->try(attempt,
						 (struct secret){ answer, strlen(answer) });
			continue;
		}
		answers_add(tried, answer);
		unlocked = question->try(attempt, (struct secret){ answer, typed->size });
		if (unlocked)
			cache_add(question->cache, answer);
		else if (--tries)
			warnx("this %s does not open %s; try again", question->what, attempt->name);
	}
	crypt_safe_free(tried);
	crypt_safe_free(typed);
	return unlocked;
}
