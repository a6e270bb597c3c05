# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
#
# For each installed kernel: the module, its signature, and the initramfs.

# field NAME FILE: print one field of a module's information.
field() {
	modinfo -F "$1" "$2" 2>/dev/null
}

build_command() {
	[ -e "/lib/modules/$1/build/Makefile" ] ||
		printf '%s' "install its headers (on Debian, linux-headers-$1), then run: "
	echo "dkms autoinstall -k $1"
}

rebuild_command() {
	echo "dkms remove gemcrypt/@VERSION@ -k $1; dkms install gemcrypt/@VERSION@ -k $1"
}

# Print why KERNEL would refuse an unsigned module, or fail. What holds for this boot is taken
# to hold for the next.
enforcement() {
	local secure_boot=/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c

	if grep -qsx CONFIG_MODULE_SIG_FORCE=y "/boot/config-$1" "/lib/modules/$1/build/.config"; then
		echo CONFIG_MODULE_SIG_FORCE
	elif [ "$(od -An -j4 -tu1 $secure_boot 2>/dev/null | tr -d ' ')" = 1 ] &&
		! grep -qsF '[none]' /sys/kernel/security/lockdown; then
		echo "Secure Boot"
	elif grep -qsE '\[(integrity|confidentiality)\]' /sys/kernel/security/lockdown; then
		echo lockdown
	elif grep -qsx Y /sys/module/module/parameters/sig_enforce; then
		echo module.sig_enforce
	else
		return 1
	fi
}

# Is the key that signed FILE enrolled? A signature names its certificate by serial number,
# which mokutil shows. /proc/keys has only the signer's name, and DKMS gives all its keys the
# same one, so that decides only for a name that mokutil does not list.
key_is_trusted() {
	local signer enrolled

	signer=$(field signer "$1")
	enrolled=$(mokutil --list-enrolled 2>/dev/null)
	if echo "$enrolled" | grep -qiF -- "$(field sig_key "$1")"; then
		return 0
	fi
	case $enrolled in
	*"$signer"*) return 1 ;;
	esac
	grep -s ' asymmetri ' /proc/keys | grep -qF -- "$signer: "
}

check_signature() {
	local kernel="$1" module="$2" signer reason

	signer=$(field signer "$module")
	if ! reason=$(enforcement "$kernel"); then
		ok "$kernel: module ${signer:+signed by \"}${signer:-not signed}${signer:+\"}; not enforced"
	elif [ -z "$signer" ]; then
		problem "$kernel: the module is not signed, and $reason requires it" \
			"install openssl, so that DKMS signs it, then run: $(rebuild_command "$kernel")"
	elif ! key_is_trusted "$module"; then
		problem "$kernel: the module's key, \"$signer\", is not enrolled, and $reason requires it" \
			"mokutil --import /var/lib/dkms/mok.pub, and confirm at the next boot"
	else
		ok "$kernel: module signed by \"$signer\", which is enrolled"
	fi
}

# unpack IMAGE DIRECTORY
unpack() {
	mkdir "$2" || return
	if command -v unmkinitramfs >/dev/null; then
		unmkinitramfs "$1" "$2"
	else
		# lsinitrd succeeds on anything.
		(cd "$2" && lsinitrd --unpack "$1") && [ -n "$(ls "$2")" ]
	fi >/dev/null 2>&1
}

# A generator may strip or recompress a module, so compare what identifies it.
identity() {
	field vermagic "$1"
	field version "$1"
	field srcversion "$1"
	field signature "$1"
}

# check_unpacked KERNEL MODULE IMAGE DIRECTORY
check_unpacked() {
	local kernel="$1" module="$2" image="$3" tree="$4" fix copy name missing=

	fix=$(gemcrypt_initramfs_command "$kernel")
	for name in $(gemcrypt_companions "$kernel"); do
		[ -n "$(find "$tree" -name "$name.ko*")" ] || missing="$missing $name"
	done
	copy=$(find "$tree" -path "*/modules/$kernel/*" -name 'gemcrypt.ko*' | head -n 1)
	[ -e /usr/share/gemcrypt/functions.sh ] ||
		fix="install the hooks (gemcrypt-dkms, or make dkms-install), then run: $fix"

	if [ -f "$module" ] && [ -z "$copy" ]; then
		problem "$kernel: the module is not in $image" "$fix"
	elif [ -f "$module" ] && [ -n "$(field signer "$module")" ] &&
		[ -z "$(field signer "$copy")" ]; then
		problem "$kernel: the module in $image has lost its signature" \
			"remove whatever hook strips modules, then run: $fix"
	elif [ -f "$module" ] && [ "$(identity "$module")" != "$(identity "$copy")" ]; then
		problem "$kernel: the module in $image is not the installed one" "$fix"
	elif [ -n "$missing" ]; then
		problem "$kernel: $image lacks$missing" "$fix"
	else
		ok "$kernel: $image has the module and all that it needs"
	fi
}

check_initramfs() {
	local kernel="$1" module="$2" image report=note

	if ! image=$(gemcrypt_initramfs "$kernel"); then
		[ -z "$(gemcrypt_boot_volumes)" ] || report=problem
		$report "$kernel: found no initramfs in /boot" \
			"make one; if it is elsewhere, check it yourself with lsinitramfs or lsinitrd"
	elif unpack "$image" "${work:?}/initramfs"; then
		check_unpacked "$kernel" "$module" "$image" "$work/initramfs"
	else
		problem "$kernel: cannot unpack $image" \
			"see that /boot and /dev/shm have room, then run: $(gemcrypt_initramfs_command "$kernel")"
	fi
	rm -rf "$work/initramfs"
}

check_kernel() {
	local kernel="$1" module built_for

	if ! module=$(gemcrypt_module "$kernel"); then
		problem "$kernel: the module is missing" "$(build_command "$kernel")"
		return
	fi
	if [ "$module" = "(builtin)" ]; then
		ok "$kernel: built in"
	else
		built_for=$(field vermagic "$module" | cut -d ' ' -f 1)
		# A link in weak-updates is the distribution's word that another build fits.
		if [ "$built_for" != "$kernel" ] && [ "${module#*/weak-updates/}" = "$module" ]; then
			problem "$kernel: the module was built for ${built_for:-no kernel}" \
				"$(rebuild_command "$kernel")"
			return
		fi
		ok "$kernel: module at $module"
		check_signature "$kernel" "$module"
	fi
	check_initramfs "$kernel" "$module"
}

check_installed_kernels() {
	local kernels kernel

	kernels=$(gemcrypt_kernels)
	[ -n "$kernels" ] ||
		problem "found no installed kernel to check" "mount /boot, and run this again"
	for kernel in $kernels; do
		check_kernel "$kernel"
	done
}
