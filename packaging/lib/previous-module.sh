# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
#
# DKMS cannot keep a module whose source has gone, as it has during an upgrade. So each kernel's
# module is first copied to a directory of ours, where depmod finds it, and stays there until a new
# one is installed for that kernel.

. packaging/lib/kernels.sh
. packaging/lib/postponed-initramfs.sh

GEMCRYPT_PREVIOUS=extra/gemcrypt-previous

# gemcrypt_keep KERNEL FILE
gemcrypt_keep() {
	local directory="/lib/modules/$1/$GEMCRYPT_PREVIOUS"

	[ "${2%/*}" != "$directory" ] || return 0
	mkdir -p "$directory" && cp "$2" "$directory/partial" && sync "$directory/partial" &&
		mv "$directory/partial" "$directory/${2##*/}"
}

# gemcrypt_drop_previous KERNEL
gemcrypt_drop_previous() {
	[ -d "/lib/modules/$1/$GEMCRYPT_PREVIOUS" ] || return 0
	rm -r "/lib/modules/$1/$GEMCRYPT_PREVIOUS" &&
		rmdir --ignore-fail-on-non-empty "/lib/modules/$1/${GEMCRYPT_PREVIOUS%/*}" "/lib/modules/$1" &&
		{ [ ! -e "/lib/modules/$1/modules.dep" ] || depmod "$1"; }
}

# gemcrypt_take_over KERNEL: what follows DKMS's installing the module for a kernel.
gemcrypt_take_over() {
	# DKMS reports success even when it has declined to replace a module.
	if find "/lib/modules/$1/" -name 'gemcrypt.ko*' | grep -qvF "/$GEMCRYPT_PREVIOUS/"; then
		gemcrypt_drop_previous "$1" || return
	fi
	gemcrypt_refresh "$1"
}

# Have DKMS delete its modules, and forget every version.
gemcrypt_unregister() {
	local version

	for version in $(dkms status -m gemcrypt | sed -n 's|^gemcrypt[/,] *\([^,:]*\).*|\1|p' | uniq); do
		dkms remove -m gemcrypt -v "$version" --all || return
	done
}

# The same, but leave each kernel with the module that it has.
gemcrypt_retire() {
	local kernel module

	for kernel in $(gemcrypt_kernels); do
		if module=$(gemcrypt_module "$kernel") && [ -f "$module" ]; then
			gemcrypt_keep "$kernel" "$module" || return
		fi
	done
	gemcrypt_unregister
}

# The last step of a removal, once the hooks have gone. An image that still holds the module
# boots all the same.
gemcrypt_clean_up() {
	local directory kernel

	# This takes in the kernels that have been removed since.
	for directory in /lib/modules/*; do
		gemcrypt_drop_previous "${directory##*/}" || return
	done
	for kernel in $(gemcrypt_kernels); do
		gemcrypt_refresh "$kernel" || true
	done
	rm -rf "${GEMCRYPT_POSTPONED%/*}"
	gemcrypt_mention_the_rest
}
