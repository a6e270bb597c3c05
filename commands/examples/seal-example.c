// SPDX-License-Identifier: GPL-2.0-only
/*
 * Seal or open standard input with libgemcrypt:
 *
 *	cc -o seal-example seal-example.c $(pkg-config --cflags --libs gemcrypt)
 *	./seal-example seal kc-xaes KEY_FILE <message >sealed
 *	./seal-example open kc-xaes KEY_FILE <sealed
 *
 * A message is held whole in memory, since none of it may be used before its tag
 * has been checked.
 */

#include <err.h>
#include <gemcrypt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static unsigned char *read_all(FILE *file, size_t *size)
{
	unsigned char *data = NULL;
	size_t room = 0;

	for (*size = 0; *size == room; *size += fread(data + *size, 1, room - *size, file)) {
		room = 2 * room + 4096;
		data = realloc(data, room);
		if (!data)
			err(1, "cannot hold the input");
	}
	if (ferror(file))
		err(1, "cannot read");
	return data;
}

static struct gemcrypt_key *load_key(const char *algorithm, const char *path)
{
	FILE *file = fopen(path, "rb");
	struct gemcrypt_key *key;
	unsigned char *raw;
	size_t size;
	int error;

	if (!file)
		err(1, "%s", path);
	setbuf(file, NULL);	/* so that stdio keeps no copy */
	raw = read_all(file, &size);
	fclose(file);

	error = gemcrypt_key_new(&key, algorithm, raw, size);
	explicit_bzero(raw, size);
	free(raw);
	if (error)
		errx(1, "cannot use %s as a key: %s", path, strerror(-error));
	return key;
}

int main(int argc, char **argv)
{
	const struct gemcrypt_algorithm *alg;
	struct gemcrypt_key *key;
	unsigned char *in, *out;
	size_t size, room;
	ssize_t result;

	if (argc != 4 || (strcmp(argv[1], "seal") && strcmp(argv[1], "open")))
		errx(2, "usage: seal-example seal|open ALGORITHM KEY_FILE");
	alg = gemcrypt_algorithm_by_name(argv[2]);
	if (!alg || alg->type != GEMCRYPT_AEAD)
		errx(1, "there is no AEAD called %s", argv[2]);
	key = load_key(alg->name, argv[3]);

	in = read_all(stdin, &size);
	room = alg->iv_size + size + alg->tag_size;
	out = malloc(room);
	if (!out)
		err(1, "cannot hold the result");

	if (!strcmp(argv[1], "seal"))
		result = gemcrypt_seal(key, out, room, in, size, NULL, 0);
	else
		result = gemcrypt_open(key, out, room, in, size, NULL, 0);
	gemcrypt_key_free(key);
	if (result < 0)
		errx(1, "cannot %s: %s", argv[1], strerror(-result));

	if (fwrite(out, 1, result, stdout) != (size_t)result || fflush(stdout))
		err(1, "cannot write");
	free(in);
	free(out);
	return 0;
}
