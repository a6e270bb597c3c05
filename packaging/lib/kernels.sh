# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
#
# The installed kernels, and each one's module and initramfs.

GEMCRYPT_OLDEST=5.10
GEMCRYPT_RESCUE='[-/]0-rescue[-/.]'	# in the paths of dracut's rescue image and of its kernel

# gemcrypt_image KERNEL: print the path of its image, or fail.
gemcrypt_image() {
	local image

	for image in "/boot/vmlinuz-$1" "/boot/vmlinux-$1" "/boot/Image-$1" "/lib/modules/$1/vmlinuz"; do
		if [ -e "$image" ]; then
			echo "$image"
			return
		fi
	done
	return 1
}

# Print the release of each kernel that can be booted. A removed kernel often leaves its
# directory of modules behind, so look for the image.
gemcrypt_kernels() {
	local dir

	for dir in /lib/modules/*; do
		if gemcrypt_image "${dir##*/}" >/dev/null; then
			echo "${dir##*/}"
		fi
	done | sort -V
}

# gemcrypt_too_old KERNEL
gemcrypt_too_old() {
	! printf '%s\n' $GEMCRYPT_OLDEST "$1" | sort -CV
}

# gemcrypt_needs_no_build KERNEL: succeed, and say why, if dkms.conf excludes it.
gemcrypt_needs_no_build() {
	if gemcrypt_too_old "$1"; then
		echo "gemcrypt: skipping Linux $1, which is older than $GEMCRYPT_OLDEST." >&2
	else
		grep -qs '^CONFIG_CRYPTO_GEMCRYPT=' "/lib/modules/$1/build/.config" "/boot/config-$1" &&
			echo "gemcrypt: skipping Linux $1, which has its own gemcrypt." >&2
	fi
}

# gemcrypt_boot_files TEST...: print the files in the boot partitions that find's tests select,
# but for backups, signatures, the rescue image, and images that never open a volume for use.
gemcrypt_boot_files() {
	find -H /boot /efi -type f "$@" 2>/dev/null |
		grep -Ev -e '[.-](bak|old|old-dkms|new|sig|hmac)$|kdump[^/]*$' -e "$GEMCRYPT_RESCUE" | sort -V
}

# gemcrypt_is_unified FILE: boot loaders have no section of this name in their headers.
gemcrypt_is_unified() {
	head -c 2048 "$1" | tr '\0' '\n' | grep -aq '\.linux$'
}

# Name whatever may boot this machine, and is not among the kernels and images that we look after.
gemcrypt_mention_the_rest() {
	local kernel path known

	known=$(for each in $(gemcrypt_kernels); do gemcrypt_initramfs "$each" || true; done)
	gemcrypt_boot_files \( -name 'initr[da]*' -o -iname '*.efi' \) | grep -vxF "$known" |
		while read -r path; do
			case $path in *.[Ee][Ff][Ii]) gemcrypt_is_unified "$path" || continue ;; esac
			echo "gemcrypt: cannot rebuild $path. Unless your system has just done so," >&2
			echo "gemcrypt: make it again as you made it, and then run gemcrypt-check." >&2
		done
	for path in /lib/modules/*/kernel; do
		kernel=${path%/*} kernel=${kernel##*/}
		if [ -d "$path" ] && ! gemcrypt_image "$kernel" >/dev/null; then
			echo "gemcrypt: found no image of Linux $kernel, and left that kernel alone." >&2
			echo "gemcrypt: if it can be booted, run gemcrypt-check first." >&2
		fi
	done
}

# gemcrypt_module KERNEL: print the module's file, or "(builtin)". Fail if there is neither.
gemcrypt_module() {
	local file

	# modinfo repeats what depmod recorded, even if the file has gone since.
	file=$(modinfo -k "$1" -F filename gemcrypt 2>/dev/null) &&
		{ [ -e "$file" ] || [ "$file" = "(builtin)" ]; } && echo "$file"
}

# gemcrypt_initramfs KERNEL: print the path of its initramfs, or fail.
gemcrypt_initramfs() {
	local image

	for image in "/boot/initrd.img-$1" "/boot/initramfs-$1.img" "/boot/initrd-$1"; do
		if [ -e "$image" ]; then
			echo "$image"
			return
		fi
	done
	return 1
}

# gemcrypt_regenerate KERNEL IMAGE
gemcrypt_regenerate() {
	if command -v update-initramfs >/dev/null; then
		update-initramfs -u -k "$1"
	else
		# dracut writes over its output, and deletes it if the disk fills up.
		dracut --force "$2.new" "$1" && mv "$2.new" "$2"
	fi
}

# gemcrypt_rebuild_initramfs KERNEL: rebuild it if there is one. A kernel that is still being
# installed has none yet. On failure the old image stays.
gemcrypt_rebuild_initramfs() {
	local image

	if ! image=$(gemcrypt_initramfs "$1"); then
		echo "gemcrypt: found no initramfs of Linux $1 in /boot, so none was rebuilt." >&2
		return 0
	fi
	# update-initramfs would skip a read-only /boot, and report success.
	if ! [ -w "${image%/*}" ] || ! gemcrypt_regenerate "$1" "$image"; then
		echo "gemcrypt: $image could not be rebuilt, and is as it was." >&2
		echo "gemcrypt: see that ${image%/*} is writable and has room." >&2
		return 1
	fi
}
