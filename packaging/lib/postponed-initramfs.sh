# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
#
# When the hook refuses a new kernel's first initramfs, dpkg tries again later, but rpm and
# kernel-install never do. So the hook leaves a file named for the kernel, which says what to do
# once the module is there: it holds "kernel-install", or the path of the image.

GEMCRYPT_POSTPONED=/var/lib/gemcrypt/postponed

# gemcrypt_postpone KERNEL IMAGE
gemcrypt_postpone() {
	local what="$2"

	if [ -n "${KERNEL_INSTALL_MACHINE_ID+set}" ]; then
		# Its later plugins, which may make the boot loader's entry, will not run either.
		what=kernel-install
	else
		case $2 in /boot/initr*"$1"*) ;; *) return 0 ;; esac
	fi
	gemcrypt_initramfs "$1" >/dev/null ||
		{ mkdir -p $GEMCRYPT_POSTPONED && echo "$what" >"$GEMCRYPT_POSTPONED/$1"; }
}

# gemcrypt_refresh KERNEL: make its initramfs if that was postponed, or else rebuild it.
gemcrypt_refresh() {
	local what

	if [ ! -e "$GEMCRYPT_POSTPONED/$1" ]; then
		gemcrypt_rebuild_initramfs "$1"
		return
	fi
	# kernel-install runs DKMS, which runs us.
	what=$(cat "$GEMCRYPT_POSTPONED/$1") && rm "$GEMCRYPT_POSTPONED/$1" || return
	if [ "$what" = kernel-install ]; then
		# Its plugins copy the image to /boot, so prefer the package's own.
		kernel-install add "$1" "$(ls "/lib/modules/$1/vmlinuz" 2>/dev/null || gemcrypt_image "$1")"
	else
		gemcrypt_regenerate "$1" "$what"
	fi && return
	echo "$what" >"$GEMCRYPT_POSTPONED/$1"
	echo "gemcrypt: Linux $1 still has no initramfs. Mend the fault above, and install again." >&2
	return 1
}
