/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What is stored while gemcrypt-volume reencrypt changes a volume's key. The keyslots hold the
 * new key from the start. Beside them, there are:
 *
 * - a token, with the old key sealed under the new one;
 * - a requirement, which keeps every other program out;
 * - a sign on the device itself, for whoever comes with an older header.
 *
 * Nothing records which sector is under which key, since its tag shows that.
 */
#ifndef GEMCRYPT_DISK_REKEY_H
#define GEMCRYPT_DISK_REKEY_H

#include "disk/header.h"

#define REKEY_REQUIREMENT	"gemcrypt-reencrypt-v1"
#define REKEY_TOKEN		"gemcrypt-reencrypt"

bool rekey_is_under_way(const struct header *header);
const char *rekey_find_token(const struct header *header);
json_object *rekey_make_token(const struct cipher *cipher, const struct secret *old_key);
void rekey_load_old_key(const struct header *header, struct cipher *cipher);
bool rekey_read_sign(const struct integrity *in, uint64_t *done);
void rekey_put_sign(uint8_t *super, uint64_t done);
int rekey_write_sign(const struct integrity *in, const uint64_t *done);
uint64_t rekey_progress(const struct replay *replay);

#endif /* GEMCRYPT_DISK_REKEY_H */
