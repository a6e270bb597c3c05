// SPDX-License-Identifier: GPL-2.0-only
/*
 * gemcrypt-rescue-files: read an fscrypt directory of ext4 with no help from the kernel.
 *
 * top.c finds the directory, and has keyring.c find its key. walk.c then hands each
 * inode to save.c, and the data goes through contents.c, copy.c and pax.c to output.c.
 */

#include <locale.h>

#include "list.h"
#include "report.h"
#include "save.h"
#include "util/start.h"

static void rescue(const struct options *opt, struct metadata *meta)
{
	struct keyring keys = { .opt = opt, .meta = meta };
	struct output out;
	struct top top;

	output_prepare(&out, opt);
	top = top_find(meta->dev, &keys, opt->path);
	output_open(&out);
	save_tree(meta->dev, &keys, &top, &out);
	output_finish(&out);
	keyring_release(&keys);
	free(top.path);
}

int main(int argc, char **argv)
{
	struct metadata meta;
	struct options opt;
	struct device dev;
	bool settled;

	program_start();
	/* libarchive converts names from this to UTF-8, and they must keep their bytes. */
	setlocale(LC_CTYPE, "C.UTF-8");
	options_parse(&opt, argc, argv);
	device_open(&dev, opt.device);
	metadata_open(&meta, &dev, opt.metadata);
	settled = device_is_settled(&dev);
	if (opt.list)
		list_directories(&meta);
	else if (settled)
		rescue(&opt, &meta);
	else
		exit(STATUS_FAILED);
	if (!settled)
		report_loss(dev.path, "the list may be out of date");
	device_close(&dev);
	return report_status();
}
