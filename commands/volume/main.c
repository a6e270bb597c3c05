// SPDX-License-Identifier: GPL-2.0-only
/* gemcrypt-volume: see volume.h for how the parts fit, and gemcrypt-volume(8) for its use */

#include <stdlib.h>

#include "unlock.h"

int main(int argc, char **argv)
{
	struct options opt;
	action_fn *action;

	program_start();
	action = attach_parse(&opt, argv) ?: options_parse(&opt, argc, argv);
	if (opt.batch_mode)
		progress_disable();
	atexit(signals_release);
	atexit(mappings_undo);
	return action(&opt);
}
