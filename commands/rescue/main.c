// SPDX-License-Identifier: GPL-2.0-only
/* gemcrypt-rescue: read a volume with no module and no root */

#include "rescue.h"

int main(int argc, char **argv)
{
	struct input in = {};
	struct options opt;
	enum status status;

	program_start();
	options_parse(&opt, argc, argv);
	/*
	 * With locking on, merely loading a LUKS2 header rewrites whichever of
	 * its two copies is damaged. With it off, the library only reads.
	 */
	if (crypt_metadata_locking(NULL, 0))
		die("cannot make libcryptsetup read-only");
	input_open(&in, opt.volume);
	if (!opt.verify)
		output_check(&opt);

	if (opt.plain)
		plain_open(&in, &opt);
	else
		luks_open(&in, &opt);
	if (opt.verify && !in.vol.segments[0].cipher.tag_size)
		die("%s has no tags, so nothing can be verified", opt.volume);
	if (opt.plain || opt.header)
		contents_check_key(&in);
	input_check_journal(&in, &opt);

	status = copy_volume(&in, &opt);
	volume_close(&in.vol);
	return status;
}
