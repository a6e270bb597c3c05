#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Fail if this machine could not boot without the module.
set -eu
# shellcheck source=packaging/initramfs/functions.sh
. "${0%/*}/../initramfs/functions.sh"

volumes=$(gemcrypt_boot_volumes)
if [ -n "$volumes" ] && [ "${GEMCRYPT_FORCE_REMOVE-}" != 1 ]; then
	echo "gemcrypt: this machine needs the module to boot, for the volumes: $volumes" >&2
	echo "gemcrypt: move them to another cipher first, or set GEMCRYPT_FORCE_REMOVE=1." >&2
	exit 1
fi
