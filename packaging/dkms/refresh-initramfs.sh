#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Usage: refresh-initramfs.sh KERNEL
#
# DKMS runs this whenever it has installed the module, since it leaves the initramfs alone.
set -eu

. packaging/lib/previous-module.sh

# DKMS ignores our exit status, so build-all.sh does this itself.
[ -z "${GEMCRYPT_INSTALLING-}" ] || exit 0
depmod "$1"	# DKMS does this only afterwards
gemcrypt_take_over "$1"
