// SPDX-License-Identifier: GPL-2.0-only
/*
 * Using the gemcrypt module from a program, through libkcapi. libgemcrypt gives
 * the same bytes without the module, and has none of the limits checked here.
 *
 *   cc -o kcapi-example kcapi-example.c -lkcapi
 *
 *   kcapi-example seal KEYFILE <message >sealed
 *   kcapi-example open KEYFILE <sealed >message
 *   kcapi-example encrypt KEYFILE NUMBER <sector >ciphertext
 *   kcapi-example decrypt KEYFILE NUMBER <ciphertext >sector
 *
 * KEYFILE holds 32 random bytes. One key serves one algorithm, so seal and
 * encrypt need different files. A sealed message is the nonce, the ciphertext
 * and the tag, in that order.
 */

#include <endian.h>
#include <err.h>
#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <unistd.h>

#include <kcapi.h>

#define KEY_SIZE	32
#define NONCE_SIZE	24
#define TAG_SIZE	48
#define TWEAK_SIZE	32
#define MIN_SECTOR	64

/* The module refuses a longer one, which could be the first piece of a message that was cut up. */
#define MAX_SECTOR	61439

/* Of a sealed message with its tag: as much as libkcapi sends at once */
#define MAX_REQUEST	65536

static uint8_t key[KEY_SIZE];
static uint8_t in[NONCE_SIZE + MAX_REQUEST], out[MAX_REQUEST];

static void wipe(void)
{
	explicit_bzero(key, sizeof(key));
	explicit_bzero(in, sizeof(in));
	explicit_bzero(out, sizeof(out));
}

/* libkcapi returns a negative errno. */
static size_t or_die(ssize_t ret, const char *what)
{
	if (ret == -ENOENT)
		errx(1, "%s: no module, or AF_ALG is restricted; run gemcrypt-check", what);
	if (ret == -EBADMSG)
		errx(1, "the message is damaged, or the key is wrong");
	if (ret < 0)
		errx(1, "%s: %s", what, strerror(-ret));
	return ret;
}

static size_t read_all(FILE *file, const char *what, uint8_t *buf, size_t min, size_t max)
{
	size_t len;

	setbuf(file, NULL);	/* leave no copy in stdio's buffer */
	len = fread(buf, 1, max, file);
	if (fgetc(file) != EOF)
		errx(1, "%s is too long: the limit is %zu bytes", what, max);
	if (ferror(file))
		err(1, "cannot read %s", what);
	if (len < min)
		errx(1, "%s is too short: it needs %zu bytes", what, min);
	return len;
}

static void write_all(const uint8_t *buf, size_t len)
{
	if (fwrite(buf, 1, len, stdout) != len)
		err(1, "cannot write");
}

/*
 * A request blocks for ever if it overflows its socket's send buffer, and is cut
 * into pieces under one IV if it overflows the receive buffer. libkcapi hides its
 * socket, but every new one starts with the same sizes. The kernel rounds them
 * down to whole pages, and wants one page to spare.
 */
static void require_room(size_t len)
{
	static const int buffers[] = { SO_SNDBUF, SO_RCVBUF };
	int fd = socket(AF_ALG, SOCK_SEQPACKET, 0);

	if (fd < 0)
		err(1, "AF_ALG");
	for (int i = 0; i < 2; i++) {
		socklen_t size = sizeof(int);
		int room;

		if (getsockopt(fd, SOL_SOCKET, buffers[i], &room, &size))
			err(1, "AF_ALG");
		if ((size_t)room < len + 2 * getpagesize())
			errx(1, "the input is too long for net.core.rmem_default or wmem_default");
	}
	close(fd);
}

static struct kcapi_handle *new_aead(void)
{
	struct kcapi_handle *handle;

	or_die(kcapi_aead_init(&handle, "kc-xaes(aes)", 0), "kc-xaes(aes)");
	or_die(kcapi_aead_setkey(handle, key, KEY_SIZE), "setting the key");
	or_die(kcapi_aead_settaglen(handle, TAG_SIZE), "setting the tag's size");
	kcapi_aead_setassoclen(handle, 0);
	return handle;
}

static void seal_message(void)
{
	size_t len = read_all(stdin, "the message", in, 0, MAX_REQUEST - TAG_SIZE);
	struct kcapi_handle *handle = new_aead();
	uint8_t nonce[NONCE_SIZE];

	require_room(len + TAG_SIZE);
	/* A nonce must never repeat. At 24 bytes, a random one will not. */
	if (getentropy(nonce, sizeof(nonce)))
		err(1, "no randomness");
	or_die(kcapi_aead_encrypt(handle, in, len, nonce, out, len + TAG_SIZE,
				  KCAPI_ACCESS_SENDMSG), "sealing");
	kcapi_aead_destroy(handle);
	write_all(nonce, sizeof(nonce));
	write_all(out, len + TAG_SIZE);
}

static void open_message(void)
{
	size_t len = read_all(stdin, "the message", in, NONCE_SIZE + TAG_SIZE, sizeof(in));
	struct kcapi_handle *handle = new_aead();
	size_t size = len - NONCE_SIZE - TAG_SIZE;

	require_room(size + TAG_SIZE);
	/*
	 * libkcapi waits until the output is full, so offer no spare room. But it
	 * must have something to read into, or the tag would go unchecked.
	 */
	or_die(kcapi_aead_decrypt(handle, in + NONCE_SIZE, size + TAG_SIZE, in, out, size ?: 1,
				  KCAPI_ACCESS_SENDMSG), "opening");
	kcapi_aead_destroy(handle);
	write_all(out, size);
}

static void crypt_sector(bool encrypt, const char *number)
{
	size_t len = read_all(stdin, "the sector", in, MIN_SECTOR, MAX_SECTOR);
	uint8_t tweak[TWEAK_SIZE] = {};
	struct kcapi_handle *handle;
	uint64_t sector;

	/* The same tweak as dm-crypt's plain64 */
	errno = 0;
	sector = htole64(strtoull(number, NULL, 10));
	if (errno || !*number || number[strspn(number, "0123456789")])
		errx(1, "'%s' is not a sector's number", number);
	memcpy(tweak, &sector, sizeof(sector));

	or_die(kcapi_cipher_init(&handle, "daryainoor(aes)", 0), "daryainoor(aes)");
	or_die(kcapi_cipher_setkey(handle, key, KEY_SIZE), "setting the key");
	require_room(len);
	if (encrypt)
		or_die(kcapi_cipher_encrypt(handle, in, len, tweak, out, len, KCAPI_ACCESS_SENDMSG),
		       "encrypting");
	else
		or_die(kcapi_cipher_decrypt(handle, in, len, tweak, out, len, KCAPI_ACCESS_SENDMSG),
		       "decrypting");
	kcapi_cipher_destroy(handle);
	write_all(out, len);
}

int main(int argc, char **argv)
{
	bool message = argc == 3 && (!strcmp(argv[1], "seal") || !strcmp(argv[1], "open"));
	bool sector = argc == 4 && (!strcmp(argv[1], "encrypt") || !strcmp(argv[1], "decrypt"));
	FILE *key_file;

	if (!message && !sector)
		errx(2, "usage: seal|open KEYFILE, or encrypt|decrypt KEYFILE NUMBER");
	atexit(wipe);
	setbuf(stdout, NULL);

	key_file = fopen(argv[2], "rb");
	if (!key_file)
		err(1, "%s", argv[2]);
	read_all(key_file, "the key", key, KEY_SIZE, KEY_SIZE);
	fclose(key_file);

	if (sector)
		crypt_sector(!strcmp(argv[1], "encrypt"), argv[3]);
	else if (!strcmp(argv[1], "seal"))
		seal_message();
	else
		open_message();
	return 0;
}
