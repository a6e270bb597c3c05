// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: encrypt-image KEYFILE <plaintext >ciphertext
 *
 * Write a root file system as dm-crypt would, with DaryaiNoor and 4096-byte
 * sectors. An emulated CPU would take minutes over it.
 */

#include <endian.h>
#include <err.h>
#include <stdint.h>
#include <stdio.h>

#include "libgemcrypt.h"

int main(int argc, char **argv)
{
	FILE *key_file = argc == 2 ? fopen(argv[1], "rb") : NULL;
	struct gemcrypt_cipher *cipher;
	uint8_t key[32], sector[4096];

	if (!key_file || !fread(key, sizeof(key), 1, key_file))
		errx(1, "cannot read the key");
	cipher = gemcrypt_cipher_new("daryainoor", key, sizeof(key));
	if (!cipher)
		err(1, "daryainoor");

	for (uint64_t n = 0; fread(sector, sizeof(sector), 1, stdin); n += sizeof(sector) / 512) {
		uint64_t tweak[4] = { htole64(n) };

		if (gemcrypt_cipher_encrypt(cipher, sector, sector, sizeof(sector), (void *)tweak))
			errx(1, "cannot encrypt");
		fwrite(sector, sizeof(sector), 1, stdout);
	}
	return ferror(stdin) || fflush(stdout) || ferror(stdout);
}
