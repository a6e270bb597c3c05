#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The module for dracut, installed as module-setup.sh.

check() {
	return 0
}

installkernel() {
	local modules module

	# shellcheck source=packaging/initramfs/functions.sh
	. /usr/share/gemcrypt/functions.sh
	# dracut ignores what this function returns.
	modules=$(gemcrypt_initramfs_modules "${kernel:?}") || exit 1
	for module in $modules; do
		# A host-only image would otherwise get only the modules that are loaded now.
		hostonly='' instmods "$module"
	done
}
