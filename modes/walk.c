// SPDX-License-Identifier: GPL-2.0-only
/* Copying to and from a scatterlist. */

#include "walk.h"

void gemcrypt_read(struct gemcrypt_cursor *c, u8 *buf, unsigned int len)
{
	while (len) {
		unsigned int span = gemcrypt_span(c), n = min(len, span);
		const u8 *p = gemcrypt_map(c);

		memcpy(buf, p, n);
		gemcrypt_unmap(c, p, n);
		buf += n;
		len -= n;
	}
}

void gemcrypt_write(struct gemcrypt_cursor *c, const u8 *buf, unsigned int len)
{
	while (len) {
		unsigned int span = gemcrypt_span(c), n = min(len, span);
		u8 *p = gemcrypt_map(c);

		memcpy(p, buf, n);
		gemcrypt_unmap_dirty(c, p, n);
		buf += n;
		len -= n;
	}
}

void gemcrypt_erase(struct gemcrypt_cursor *c, unsigned int len)
{
	while (len) {
		unsigned int span = gemcrypt_span(c), n = min(len, span);
		u8 *p = gemcrypt_map(c);

		memset(p, 0, n);
		gemcrypt_unmap_dirty(c, p, n);
		len -= n;
	}
}
