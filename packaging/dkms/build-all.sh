#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Usage: build-all.sh VERSION
#
# Have DKMS install the module for every kernel. By itself it sees only to the running one and
# the newest, which leaves nothing to fall back on.
set -eu
# shellcheck source=packaging/initramfs/functions.sh
. "${0%/*}/../initramfs/functions.sh"

status=0
for kernel in $(gemcrypt_kernels); do
	if [ ! -e "/lib/modules/$kernel/build/Makefile" ]; then
		echo "gemcrypt: Linux $kernel gets no module until its headers are installed." >&2
	elif ! dkms status -m gemcrypt -v "$1" -k "$kernel" | grep -q ': installed'; then
		dkms install -m gemcrypt -v "$1" -k "$kernel" || status=1
	fi
done
exit $status
