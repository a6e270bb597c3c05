/* SPDX-License-Identifier: GPL-2.0-only */
/* The last step of NC1 and NC4. */
#ifndef _GEMCRYPT_CONCEAL_H
#define _GEMCRYPT_CONCEAL_H

#include "message.h"

#define CONCEALED_SIZE 15

/* Turn m->tail into m->tag, or the reverse, under the 32 bytes at @w.  Return 0 or -EBADMSG. */
int gemcrypt_conceal(struct gemcrypt_section *s, struct gemcrypt_message *m, const u8 *w);

#endif /* _GEMCRYPT_CONCEAL_H */
