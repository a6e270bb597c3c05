# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
#
# The installed kernels, and each one's module and initramfs.

# Print the release of each kernel that can be booted. A removed kernel often leaves its
# directory of modules behind, so look for the image.
gemcrypt_kernels() {
	local dir image

	for dir in /lib/modules/*; do
		for image in "/boot/vmlinuz-${dir##*/}" "/boot/vmlinux-${dir##*/}" \
			"/boot/Image-${dir##*/}" "$dir/vmlinuz"; do
			if [ -e "$image" ]; then
				echo "${dir##*/}"
				break
			fi
		done
	done | sort -V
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

# gemcrypt_unpack IMAGE DIRECTORY: unpack an initramfs into an empty directory.
gemcrypt_unpack() {
	if command -v unmkinitramfs >/dev/null; then
		unmkinitramfs "$1" "$2"
	else
		# lsinitrd succeeds on anything.
		(cd "$2" && lsinitrd --unpack "$1") && [ -n "$(ls "$2")" ]
	fi >/dev/null 2>&1
}

# gemcrypt_initramfs_command KERNEL: print the command that rebuilds its initramfs, or makes one.
gemcrypt_initramfs_command() {
	local image action=-u

	if ! image=$(gemcrypt_initramfs "$1"); then
		action=-c
		image=/boot/initramfs-$1.img
		[ ! -e /etc/debian_version ] || image=/boot/initrd.img-$1
	fi
	if command -v update-initramfs >/dev/null; then
		echo "update-initramfs $action -k $1"
	else
		# dracut writes over its output, and deletes it if the disk fills up.
		echo "dracut --force $image.new $1 && mv $image.new $image"
	fi
}

# gemcrypt_rebuild_initramfs KERNEL: rebuild it if there is one. A kernel that is still being
# installed has none yet. On failure the old image stays.
gemcrypt_rebuild_initramfs() {
	local image

	image=$(gemcrypt_initramfs "$1") || return 0
	# update-initramfs would skip a read-only /boot, and report success.
	if ! [ -w "${image%/*}" ] || ! sh -c "$(gemcrypt_initramfs_command "$1")"; then
		echo "gemcrypt: $image could not be rebuilt, and is as it was." >&2
		echo "gemcrypt: see that ${image%/*} is writable and has room." >&2
		return 1
	fi
}
