// SPDX-License-Identifier: GPL-2.0-only

#include <signal.h>
#include <stdio.h>
#include <sys/random.h>
#include <termios.h>
#include <unistd.h>

#include "util/secret.h"

#define MAX_LINE	4096	/* the most that a terminal delivers */

static struct termios saved_terminal;

struct secret secret_new(size_t size)
{
	return (struct secret){ allocated(crypt_safe_alloc(size ?: 1)), size };
}

struct secret secret_copy(const void *bytes, size_t size)
{
	struct secret secret = secret_new(size);

	memcpy(secret.data, bytes, size);
	return secret;
}

/* Read @size bytes, or with a @size of 0 all of them. The path "-" is standard input. */
struct secret secret_from_file(const char *path, uint64_t offset, size_t size)
{
	struct secret secret;

	if (crypt_keyfile_device_read(NULL, strcmp(path, "-") ? path : NULL, &secret.data,
				      &secret.size, offset, size, 0))
		die("cannot read a key from %s", path);
	return secret;
}

static void restore_terminal(void)
{
	tcsetattr(STDIN_FILENO, TCSAFLUSH, &saved_terminal);
}

static void restore_terminal_and_die(int sig)
{
	restore_terminal();
	signal(sig, SIG_DFL);
	raise(sig);
}

static struct secret prompt(const char *question)
{
	struct secret line = secret_new(MAX_LINE);
	struct termios silent;
	ssize_t n;

	if (tcgetattr(STDIN_FILENO, &saved_terminal))
		die_errno("cannot use the terminal");
	silent = saved_terminal;
	silent.c_lflag &= ~ECHO;
	signal(SIGINT, restore_terminal_and_die);
	signal(SIGTERM, restore_terminal_and_die);
	if (tcsetattr(STDIN_FILENO, TCSAFLUSH, &silent))
		die_errno("cannot use the terminal");

	fprintf(stderr, "%s: ", question);
	n = read(STDIN_FILENO, line.data, line.size);
	restore_terminal();
	fputc('\n', stderr);
	if (n <= 0)
		die("no passphrase was entered");
	line.size = n - (line.data[n - 1] == '\n');
	return line;
}

bool passphrase_is_typed(const struct key_file *file)
{
	return (!file->path || !strcmp(file->path, "-")) && isatty(STDIN_FILENO);
}

/* A key file counts whole, newlines too. Without one, it is a line. A terminal gets @question. */
struct secret passphrase_read(const struct key_file *file, const char *question)
{
	struct secret line;

	if (passphrase_is_typed(file))
		return prompt(question);
	if (file->path)
		return secret_from_file(file->path, file->offset, file->size);
	if (crypt_keyfile_device_read(NULL, NULL, &line.data, &line.size, 0, 0,
				      CRYPT_KEYFILE_STOP_EOL))
		die("no passphrase on standard input; see --key-file");
	return line;
}

/* A new passphrase that is typed must be typed twice. */
void passphrase_verify(const struct secret *first, const char *volume)
{
	struct secret second = prompt(text("Verify passphrase for %s", volume));

	if (first->size != second.size || memcmp(first->data, second.data, first->size))
		errx(STATUS_DENIED, "the passphrases differ; nothing was changed");
	crypt_safe_free(second.data);
}

void random_fill(void *bytes, size_t size)
{
	for (ssize_t n; size; bytes += n, size -= n) {
		n = getrandom(bytes, size, 0);
		if (n < 0)
			die_errno("cannot draw random bytes");
	}
}
