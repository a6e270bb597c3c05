# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash

. packaging/initramfs/crypttab.sh

# Fail if the machine is set up to open a volume with gemcrypt-volume.
gemcrypt_may_remove_tools() {
	local volumes

	[ -r /etc/gemcrypttab ] && [ "${GEMCRYPT_FORCE_REMOVE-}" != 1 ] || return 0
	volumes=$(gemcrypt_parse_crypttab /etc/gemcrypttab | cut -f 1 | paste -sd ' ')
	if [ -n "$volumes" ]; then
		echo "gemcrypt: this machine needs gemcrypt-volume for the volumes: $volumes" >&2
		echo "gemcrypt: take them out of /etc/gemcrypttab, or set GEMCRYPT_FORCE_REMOVE=1." >&2
		return 1
	fi
}
