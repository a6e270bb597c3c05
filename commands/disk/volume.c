// SPDX-License-Identifier: GPL-2.0-only

#include "disk/volume.h"

/* From now on, the volume reads as it will once its journal has been replayed. */
void volume_load_journal(struct volume *vol)
{
	vol->replay = allocated(malloc(sizeof(*vol->replay)));
	replay_plan(vol->replay, vol->integrity, &vol->segments[0]);
}

void volume_drop_journal(struct volume *vol)
{
	if (vol->replay)
		replay_free(vol->replay);
	free(vol->replay);
	vol->replay = NULL;
}

void volume_close(struct volume *vol)
{
	for (size_t i = 0; i < vol->count; i++)
		cipher_free_key(&vol->segments[i].cipher);
	volume_drop_journal(vol);
}
