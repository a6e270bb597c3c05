// SPDX-License-Identifier: GPL-2.0-only

#include "unlock/unlock.h"
#include "volume/key.h"

void key_refuse_unprotected(const struct header *header)
{
	for (int slot = 0; slot < MAX_KEYSLOTS; slot++) {
		if (!header_keyslot_is_unprotected(header, slot))
			continue;
		warnx("keyslot %d of %s is under cipher_null, and may take any passphrase", slot,
		      header->path);
		errx(STATUS_WRONG_DEVICE,
		     "someone may have changed or swapped this disk: give your header backup with --header, or remove the keyslot with cryptsetup luksKillSlot DEVICE %d",
		     slot);
	}
}

/* @is_moot may be NULL: see struct attempt. */
struct secret key_obtain(struct luks *luks, const struct options *opt,
			 bool (*is_moot)(const char *name))
{
	struct attempt attempt = {
		.header = &luks->header,
		.vol = &luks->vol,
		.opt = &opt->key,
		.name = opt->name ?: opt->device,
		.is_moot = is_moot,
	};

	key_refuse_unprotected(&luks->header);
	return unlock(&attempt);
}

/* Get the key, and with it the layout. */
void key_unlock(struct luks *luks, const struct options *opt)
{
	luks_set_key(luks, key_obtain(luks, opt, NULL));
}
