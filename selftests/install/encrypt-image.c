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

#include "gemcrypt.h"

int main(int argc, char **argv)
{
	FILE *key_file = argc == 2 ? fopen(argv[1], "rb") : NULL;
	struct gemcrypt_key *cipher;
	uint8_t key[32], sector[4096];

	if (!key_file || !fread(key, sizeof(key), 1, key_file))
		errx(1, "cannot read the key");
	if (gemcrypt_key_new(&cipher, "daryainoor", key, sizeof(key)))
		errx(1, "cannot use the key");

	for (uint64_t n = 0; fread(sector, sizeof(sector), 1, stdin); n += sizeof(sector) / 512) {
		uint64_t tweak[4] = { htole64(n) };

		if (gemcrypt_encrypt(cipher, sector, sizeof(sector), sector, sizeof(sector), tweak,
				     sizeof(tweak)) < 0)
			errx(1, "cannot encrypt");
		fwrite(sector, sizeof(sector), 1, stdout);
	}
	return ferror(stdin) || fflush(stdout) || ferror(stdout);
}
