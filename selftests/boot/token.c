// SPDX-License-Identifier: GPL-2.0-only
/*
 * A token plugin for libcryptsetup. Token N gives what the file "token-N" holds, and its device is
 * absent if that is empty. With no such file it gives "from-token", for the PIN 1234. Each call
 * adds the token's number, or the PIN, to "token-calls".
 */

#include <errno.h>
#include <stdio.h>
#include <string.h>

static void count(const char *what, int size)
{
	FILE *calls = fopen("token-calls", "a");

	if (!calls)
		return;
	fprintf(calls, "%.*s\n", size, what);
	fclose(calls);
}

const char *cryptsetup_token_version(void)
{
	return "1";
}

int cryptsetup_token_open(void *cd, int token, char **key, size_t *size, void *user)
{
	char name[20], content[20] = "";
	FILE *file;

	sprintf(name, "token-%d", token);
	count(name + strlen("token-"), 2);
	file = fopen(name, "r");
	if (!file)
		return -ENOANO;
	*size = fread(content, 1, sizeof(content) - 1, file);
	fclose(file);
	if (!*size)
		return -EAGAIN;
	*key = strdup(content);
	return 0;
}

int cryptsetup_token_open_pin(void *cd, int token, const char *pin, size_t pin_size, char **key,
			      size_t *size, void *user)
{
	count(pin, pin_size);
	if (pin_size != 4 || memcmp(pin, "1234", 4))
		return -EPERM;
	*key = strdup("from-token");
	*size = strlen(*key);
	return 0;
}
