# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
#
# For each installed kernel: the module, and what it needs.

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
	ok "$kernel: module at $module"
	check_signature "$kernel" "$module"
}

report_too_old() {
	local level=note

	if [ -s "${work:?}/ciphers" ] || [ -s "$work/policies" ]; then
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

check_installed_kernels() {
	local kernels kernel file

	# Images come first: a unified one has a command line, and may be all that there is of a kernel.
	: >"$work/imaged"
	gem_policies >"$work/policies"
	check_images
	kernels=$(gemcrypt_kernels | sort -uV - "$work/imaged")
	[ -n "$kernels" ] ||
		problem "found no installed kernel to check" "mount /boot, and run this again"
	for kernel in $kernels; do
		if gemcrypt_too_old "$kernel"; then
			report_too_old "$kernel"
			continue
		fi
		check_fscrypt "$kernel"
		check_module "$kernel"
		needs "$kernel" | grep -v AF_ALG >"$work/needs"
		check_present "$kernel" <"$work/needs"
		check_blocks "$kernel" "$work/settings" <"$work/needs"
		grep -qxF -- "$kernel" "$work/imaged" || report_no_initramfs "$kernel"
	done

	for file in /lib/modules/*/kernel; do
		kernel=${file%/*} kernel=${kernel##*/}
		[ ! -d "$file" ] || echo "$kernels" | grep -qxF -- "$kernel" ||
			warning "$kernel: not checked, as it has modules but no image in /boot or /efi" \
				"mount the partition that it boots from; if it is gone, remove ${file%/*}"
	done
	gemcrypt_boot_files \( -name 'vmlinu[xz]*' -o -name 'Image*' -o -name 'bzImage*' -o -name linux \) |
		while read -r file; do
			named_kernel "$file" >/dev/null || is_installed_image "$file" ||
				warning "$file: not checked, as it matches nothing in /lib/modules" \
					"reinstall that kernel, or remove the file"
		done
}

# Arch Linux names the copy in /boot after the package.
is_installed_image() {
	local image

	for image in /lib/modules/*/vmlinuz; do
		! cmp -s "$1" "$image" || return 0
	done
	return 1
}
