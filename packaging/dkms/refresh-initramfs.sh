#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Usage: refresh-initramfs.sh KERNEL
#
# DKMS runs this whenever it has installed the module, since it leaves the initramfs alone.
# A kernel that is still being installed has none yet, and will get one with the module in it.
set -eu
# shellcheck source=packaging/initramfs/functions.sh
. "${0%/*}/../initramfs/functions.sh"

gemcrypt_initramfs "$1" >/dev/null || exit 0
depmod "$1"	# DKMS does this only afterwards
sh -c "$(gemcrypt_initramfs_command "$1")"
