#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Fail if a volume that needs the module is open, or is set up to be opened.
set -eu

. packaging/initramfs/crypttab.sh
. packaging/initramfs/volumes.sh

[ "${GEMCRYPT_FORCE_REMOVE-}" != 1 ] || exit 0
volumes=$(gemcrypt_needed '.*')
if [ -n "$volumes" ]; then
	echo "gemcrypt: this machine needs the module for the volumes: $volumes" >&2
	echo "gemcrypt: move them to another cipher, or close them and take them out of" >&2
	echo "gemcrypt: /etc/crypttab and /etc/gemcrypttab; or set GEMCRYPT_FORCE_REMOVE=1." >&2
	exit 1
fi
