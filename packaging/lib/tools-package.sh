# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
#
# What the package gemcrypt-tools does when it comes and goes.

. packaging/lib/gemcrypttab.sh
. packaging/lib/kernels.sh

# An initramfs has its own copy of gemcrypt-volume, and systemd its own idea of the units.
gemcrypt_tools_installed() {
	local volumes kernel status=0

	[ ! -d /run/systemd/system ] || systemctl daemon-reload || true
	volumes=$(gemcrypt_table initramfs) || return
	[ -n "$volumes" ] || return 0
	for kernel in $(gemcrypt_kernels); do
		# The hook refuses a kernel without the module. Installing that rebuilds its image.
		! gemcrypt_module "$kernel" >/dev/null || gemcrypt_rebuild_initramfs "$kernel" || status=1
	done
	return $status
}

# Fail if the machine is set up to open a volume with gemcrypt-volume, or must keep the module.
gemcrypt_may_remove_tools() {
	local volumes guard

	[ "${GEMCRYPT_FORCE_REMOVE-}" != 1 ] || return 0
	if ! volumes=$(gemcrypt_table initramfs boot request never); then
		echo "gemcrypt: install gemcrypt-tools again, or set GEMCRYPT_FORCE_REMOVE=1." >&2
		return 1
	fi
	if [ -n "$volumes" ]; then
		echo "gemcrypt: this machine needs gemcrypt-volume for the volumes: $(gemcrypt_list "$volumes")" >&2
		echo "gemcrypt: take them out of /etc/gemcrypttab, or set GEMCRYPT_FORCE_REMOVE=1." >&2
		return 1
	fi
	# Asked to remove both packages, a package manager may take this one though the other refuses.
	for guard in /usr/src/gemcrypt-*/packaging/dkms/may-remove.sh; do
		[ ! -x "$guard" ] || "$guard" || return
	done
}
