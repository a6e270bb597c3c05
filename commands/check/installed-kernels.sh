# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
#
# For each installed kernel: the module, and what it needs.

policy=		# a file of fscrypt that names one of GEM's modes, if there is any

# field NAME FILE: print one field of a module's information.
field() {
	modinfo -F "$1" "$2" 2>/dev/null
}

# dkms_fix KERNEL ACTION...: without --force, DKMS skips what it believes that it has done.
dkms_fix() {
	local kernel="$1" source action joint="run:"

	shift
	source=$(printf '%s\n' /usr/src/gemcrypt-*/dkms.conf | sort -V | tail -n 1)
	[ -e "/lib/modules/$kernel/build/Makefile" ] ||
		printf '%s' "install its headers (on Debian, linux-headers-$kernel), then "
	if [ ! -e "$source" ]; then
		echo "install the module: gemcrypt-dkms, or make dkms-install"
		return
	fi
	source=${source%/*}
	for action; do
		printf '%s' "$joint dkms $action --force gemcrypt/${source#*-} -k $kernel"
		joint=" &&"
	done
}

# cannot_decompress KERNEL FILE: from version 31, modprobe leaves that to a kernel that offers it. The
# kernel knows no check of xz's but CRC32, which the file's eighth byte gives as 1.
cannot_decompress() {
	matches '*.xz' "$2" && [ "$(od -An -j7 -N1 -tu1 "$2")" -gt 1 ] &&
		[ "$(modprobe --version | sed -n 's/^kmod version \([0-9]*\).*/\1/p')" -ge 31 ] &&
		[ "$(grep -hsxE 'CONFIG_MODULE_(DECOMPRESS|COMPRESS_XZ)=y' "/boot/config-$1" \
			"/lib/modules/$1/build/.config" | sort -u | wc -l)" = 2 ]
}

check_module() {
	local kernel="$1" module built_for

	if ! module=$(gemcrypt_module "$kernel"); then
		problem "$kernel: the module is missing" "$(dkms_fix "$kernel" install)"
		return
	elif [ "$module" = "(builtin)" ]; then
		ok "$kernel: built in"
		return
	fi
	built_for=$(field vermagic "$module" | cut -d ' ' -f 1)
	# A link in weak-updates is the distribution's word that another build fits.
	if [ "$built_for" != "$kernel" ] && [ "${module#*/weak-updates/}" = "$module" ]; then
		problem "$kernel: the module was built for ${built_for:-no kernel}" \
			"$(dkms_fix "$kernel" install)"
		return
	fi
	if cannot_decompress "$kernel" "$module"; then
		problem "$kernel: the kernel cannot decompress $module" \
			"run: xz -d $(quote "$module") && xz --check=crc32 $(quote "${module%.xz}") && $(initramfs_command "$kernel")"
		return
	fi
	ok "$kernel: module at $module"
	check_signature "$kernel" "$module"
}

report_too_old() {
	local level=note

	if [ -n "${in_use?}$policy" ]; then
		level=problem
	fi
	$level "$1: gemcrypt needs Linux $GEMCRYPT_OLDEST or later" "remove this kernel"
}

# A machine that has nothing to make an initramfs with may well boot without one.
report_no_initramfs() {
	local level=problem

	if [ -z "${early_volumes?}" ] && ! generator >/dev/null; then
		level=warning
	fi
	$level "$1: found no initramfs" \
		"run: $(initramfs_command "$1"); see that the boot loader's entry names it"
}

check_kernel() {
	local needed

	if gemcrypt_too_old "$1"; then
		report_too_old "$1"
		return
	fi
	[ -z "$policy" ] || check_fscrypt "$1" "$policy"
	check_module "$1"
	needed=$(needs "$1" volumes)
	gemcrypt_each "$needed" check_present "$1"
	check_blocks "$1" "$needed" "${settings?}"
	has_line "${imaged_kernels?}" "$1" || report_no_initramfs "$1"
}

check_kernel_image() {
	named_kernel "$1" >/dev/null || is_installed_image "$1" ||
		warning "$1: not checked, as it matches nothing in /lib/modules" \
			"reinstall that kernel, or remove the file"
}

check_installed_kernels() {
	local kernels kernel file

	# Images come first: a unified one has a command line, and may be all that there is of a kernel.
	check_images
	policy=$(gem_policies | tail -n 1)
	kernels=$({ gemcrypt_kernels; echo "$imaged_kernels"; } | sort -uV | grep .) ||
		problem "found no installed kernel to check" "mount /boot, and run this again"
	gemcrypt_each "$kernels" check_kernel

	for file in /lib/modules/*/kernel; do
		kernel=${file%/*} kernel=${kernel##*/}
		[ ! -d "$file" ] || has_line "$kernels" "$kernel" ||
			warning "$kernel: not checked, as it has modules but no image in /boot or /efi" \
				"mount the partition that it boots from; if it is gone, remove ${file%/*}"
	done
	gemcrypt_each "$(gemcrypt_boot_files \
		\( -name 'vmlinu[xz]*' -o -name 'Image*' -o -name 'bzImage*' -o -name linux \))" check_kernel_image
}

# Arch Linux names the copy in /boot after the package.
is_installed_image() {
	local image

	for image in /lib/modules/*/vmlinuz; do
		! cmp -s "$1" "$image" || return 0
	done
	return 1
}
