# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
#
# Which modules an initramfs must hold, and when to refuse to make one. This is installed, with all
# that it sources, as /usr/share/gemcrypt/functions.sh.

. packaging/lib/kernels.sh
. packaging/lib/postponed-initramfs.sh
. packaging/lib/running-system.sh

# gemcrypt_companions KERNEL: print the modules that a volume needs beside ours. None of them is
# linked to it, so depmod cannot know. They are the device-mapper targets, the code that
# instantiates templates, the CPU's drivers for AES and, for ctxplus and nc4, SHA-512, and what
# cryptsetup's --integrity hmac-sha256 and hmac-sha512 put around a cipher.
gemcrypt_companions() {
	# arm64's AES driver has no crypto-aes alias.
	{ modinfo -k "$1" -F filename dm-crypt dm-integrity cryptomgr \
		crypto-aes aes-ce-cipher crypto-sha512 \
		crypto-authenc crypto-hmac crypto-sha256 2>/dev/null || true; } |
		sed -n '\|/drivers/crypto/|d; s|^/.*/\(.*\)\.ko.*|\1|p' | sort -u
}

# gemcrypt_refuse VOLUMES
gemcrypt_refuse() {
	echo "gemcrypt: refusing to make an initramfs that cannot unlock: $1" >&2
	return 1
}

# gemcrypt_can_boot BUILDER: fail if an image would not open what the running system lies on.
gemcrypt_can_boot() {
	local volumes

	volumes=$(gemcrypt_unopened "$1") || return
	[ -n "$volumes" ] || return 0
	echo "gemcrypt: /, /usr or the resume device lies on a volume that no line would open. It needs" >&2
	echo "gemcrypt: one in /etc/gemcrypttab, with the option initramfs, or else in /etc/crypttab." >&2
	gemcrypt_refuse "$(gemcrypt_list "$volumes")"
}

# gemcrypt_initramfs_modules KERNEL: print all that a hook must add. Fail if the result could
# not boot this machine: the generator then stops, and keeps the image that it had.
gemcrypt_initramfs_modules() {
	local volumes

	volumes=$(gemcrypt_table initramfs) || return
	if [ -n "$volumes" ] &&
		! PATH=$PATH:/usr/local/sbin:/usr/sbin gemcrypt-volume --version >/dev/null; then
		echo "gemcrypt: gemcrypt-volume is missing or does not run. Install gemcrypt-tools." >&2
		gemcrypt_refuse "$(gemcrypt_list "$volumes")"
		return
	elif gemcrypt_module "$1" >/dev/null; then
		echo gemcrypt
		gemcrypt_companions "$1"
		return
	fi
	if gemcrypt_too_old "$1"; then
		echo "gemcrypt: Linux $1 has no gemcrypt module, which needs $GEMCRYPT_OLDEST or later." >&2
	else
		echo "gemcrypt: Linux $1 has no gemcrypt module. Install that kernel's headers" >&2
		echo "gemcrypt: (on Debian, linux-headers-$1), then run: dkms autoinstall -k $1" >&2
	fi
	volumes=$(gemcrypt_boot_volumes) || return
	[ -z "$volumes" ] || gemcrypt_refuse "$volumes"
}
