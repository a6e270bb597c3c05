#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Fail if a volume that needs the module is open, or is set up to be opened.
set -eu

. packaging/lib/volumes.sh

[ "${GEMCRYPT_FORCE_REMOVE-}" != 1 ] || exit 0
if ! volumes=$(gemcrypt_needed '.*'); then
	echo "gemcrypt: install gemcrypt again, or set GEMCRYPT_FORCE_REMOVE=1." >&2
	exit 1
elif [ -n "$volumes" ]; then
	echo "gemcrypt: this machine needs the module for the volumes: $volumes" >&2
	echo "gemcrypt: move them to another cipher, or close them and take them out of" >&2
	echo "gemcrypt: /etc/crypttab and /etc/gemcrypttab; or set GEMCRYPT_FORCE_REMOVE=1." >&2
	exit 1
fi
