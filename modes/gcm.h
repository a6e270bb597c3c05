/* SPDX-License-Identifier: GPL-2.0-only */
/* The core of every AEAD. */
#ifndef _GEMCRYPT_GCM_H
#define _GEMCRYPT_GCM_H

#include "message.h"

#define GCM_TAG_SIZE 16

/*
 * C, T = AES-256-GCM(@ku, iv = V, the first @aad_len bytes of the AAD, M)
 *
 * Either way round, T goes to @t, which may be @ku.  The caller decides what
 * becomes of it.
 */
void gemcrypt_gcm(struct gemcrypt_section *s, const u8 *ku, struct gemcrypt_message *m,
		  unsigned int aad_len, u8 t[GCM_TAG_SIZE]);

#endif /* _GEMCRYPT_GCM_H */
