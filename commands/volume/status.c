// SPDX-License-Identifier: GPL-2.0-only

#include <stdio.h>

#include "dm/active.h"
#include "volume/status.h"

enum status action_status(const struct options *opt)
{
	const struct gemcrypt_algorithm *algorithm;
	struct active active;
	struct mapping crypt;

	if (!mapping_find(&crypt, opt->name, 0)) {
		printf("/dev/mapper/%s is inactive.\n", opt->name);
		return STATUS_WRONG_DEVICE;
	}
	active_parse_or_die(&active, &crypt);
	if (active.cipher.hmac)
		errx(STATUS_WRONG_DEVICE, "%s uses HMAC: ask cryptsetup status", opt->name);
	if (!crypt.suspended && !active.tags.suspended)
		active_require_life(&active);

	algorithm = active.cipher.algorithm;
	printf("/dev/mapper/%s is active%s.\n", opt->name, crypt.in_use ? " and is in use" : "");
	printf("  type:        LUKS2\n");
	printf("  cipher:      %s\n", cipher_header_spelling(&active.cipher));
	printf("  integrity:   aead, a %zu-byte nonce and a %zu-byte tag for each sector\n",
	       algorithm->iv_size, algorithm->tag_size);
	printf("  journal:     %s\n", active.journal ? "yes" : "no");
	printf("  device:      %s\n", device_path(active.device));
	printf("  sector size: %zu\n", active.sector_size);
	printf("  offset:      %" PRIu64 " sectors\n", active.offset / SECTOR_SIZE);
	printf("  size:        %" PRIu64 " sectors\n", crypt.size / SECTOR_SIZE);
	printf("  mode:        %s%s\n", crypt.readonly ? "readonly" : "read/write",
	       crypt.suspended ? " (suspended)" : "");
	return STATUS_OK;
}
