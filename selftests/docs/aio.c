// SPDX-License-Identifier: GPL-2.0-only
/* Print what libkcapi's AIO calls make of one buffer of zeros, and of two: GEM, then an AEAD. */

#include <err.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/uio.h>

#include <kcapi.h>

#define SIZE	64
#define TAG	48

static uint8_t zeros[SIZE], out[2 * (SIZE + TAG)];

static void encrypt_buffers(size_t count, size_t tag)
{
	struct iovec src[] = { { zeros, SIZE }, { zeros, SIZE } };
	struct iovec dst[] = { { out, SIZE + tag }, { out + SIZE + tag, SIZE + tag } };
	struct kcapi_handle *handle;
	ssize_t done;

	if (tag) {
		if (kcapi_aead_init(&handle, "kc-xaes(aes)", KCAPI_INIT_AIO) ||
		    kcapi_aead_setkey(handle, zeros, 32) || kcapi_aead_settaglen(handle, tag))
			errx(1, "no kc-xaes");
		done = kcapi_aead_encrypt_aio(handle, src, dst, count, zeros, KCAPI_ACCESS_SENDMSG);
		kcapi_aead_destroy(handle);
	} else {
		if (kcapi_cipher_init(&handle, "daryainoor(aes)", KCAPI_INIT_AIO) ||
		    kcapi_cipher_setkey(handle, zeros, 32))
			errx(1, "no daryainoor");
		done = kcapi_cipher_encrypt_aio(handle, src, dst, count, zeros,
						KCAPI_ACCESS_SENDMSG);
		kcapi_cipher_destroy(handle);
	}
	for (ssize_t i = 0; i < done; i++)
		printf("%02x", out[i]);
	puts(done < 0 ? strerror(-done) : "");
}

int main(void)
{
	for (size_t tag = 0; tag <= TAG; tag += TAG) {
		encrypt_buffers(1, tag);
		encrypt_buffers(2, tag);
	}
	return 0;
}
