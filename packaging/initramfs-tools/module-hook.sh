#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# The hook for initramfs-tools. cryptsetup's own hook cannot tell which modules a "capi:" cipher
# needs. This one adds them always, so that an image made today opens a volume converted tomorrow.
set -e
[ "${1-}" != prereqs ] || exit 0

# shellcheck source=/dev/null
. /usr/share/initramfs-tools/hook-functions
# shellcheck source=packaging/lib/initramfs-modules.sh
. /usr/share/gemcrypt/functions.sh

gemcrypt_can_boot initramfs-tools
modules=$(gemcrypt_initramfs_modules "${version:?}")
for module in $modules; do
	manual_add_modules "$module"
done
