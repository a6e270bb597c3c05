#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The dracut module that adds gemcrypt.ko and its companions, installed as module-setup.sh.

check() {
	return 0
}

installkernel() {
	local modules module

	# shellcheck source=packaging/lib/initramfs-modules.sh
	. /usr/share/gemcrypt/functions.sh
	# dracut ignores what this function returns.
	if ! modules=$(gemcrypt_initramfs_modules "${kernel:?}"); then
		gemcrypt_postpone "$kernel" "${outfile-}"
		exit 1
	fi
	for module in $modules; do
		# A host-only image would otherwise get only the modules that are loaded now.
		hostonly='' instmods "$module"
	done
}

install() {
	local script=/usr/share/gemcrypt/try-module.sh unit=gemcrypt-try-module.service volumes

	# shellcheck source=packaging/lib/initramfs-modules.sh
	. /usr/share/gemcrypt/functions.sh
	gemcrypt_can_boot dracut || exit
	# dracut drops a module without a word if one that it depends on is missing.
	volumes=$(gemcrypt_table initramfs) || exit
	if [ -n "$volumes" ] && ! dracut_module_included gemcrypt-volume; then
		echo "gemcrypt: dracut has left out its module gemcrypt-volume, which needs systemd." >&2
		gemcrypt_refuse "$(gemcrypt_list "$volumes")" || exit
	fi
	inst_multiple cat rmmod
	if dracut_module_included systemd; then
		inst_script $script
		inst_simple "${moddir:?}/$unit" "${systemdsystemunitdir:?}/$unit"
		inst_simple "$systemdsystemunitdir/cryptsetup-pre.target"
		systemctl -q --root "${initdir:?}" add-wants sysinit.target $unit
	else
		inst_hook pre-trigger 50 $script
	fi
}
