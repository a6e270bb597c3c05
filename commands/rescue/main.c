// SPDX-License-Identifier: GPL-2.0-only
/*
 * gemcrypt-rescue reads a volume with no module and no root.
 *
 * luks.c or plain.c describes the volume to the reader, and copy.c writes its plaintext to
 * the file that output.c has vetted. Errors are fatal: they print a message and exit.
 */

#include "disk/header.h"
#include "rescue/contents.h"
#include "rescue/copy.h"
#include "rescue/luks.h"
#include "rescue/output.h"
#include "rescue/plain.h"
#include "util/start.h"

int main(int argc, char **argv)
{
	struct input in = {};
	struct options opt;
	enum status status;

	program_start();
	options_parse(&opt, argc, argv);
	headers_only_read();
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
