# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
#
# Every initramfs that the machine may boot: a file of its own, the copy of one on the EFI system
# partition, or a section of a unified kernel image. Its contents tell whose it is.

early_volumes=	# the names of our volumes that an initramfs must open
stock_volumes=	# those of them that are left to cryptsetup
imaged_kernels=	# the kernels that have an initramfs

generator() {
	command -v update-initramfs || command -v dracut || command -v mkinitcpio
}

# initramfs_command KERNEL|all: print the command that makes its usual initramfs anew.
initramfs_command() {
	case $(generator):$1 in
	# Unlike -u, this heeds no update_initramfs=no.
	*/update-initramfs:*) echo "update-initramfs -c -k $1" ;;
	*/mkinitcpio:*) echo "mkinitcpio -P" ;;
	*:all) echo "dracut --force --regenerate-all" ;;
	*) echo "dracut --force $(gemcrypt_initramfs "$1" || echo --kver) $1" ;;
	esac
}

# image_fix KERNEL IMAGE
image_fix() {
	local usual

	usual=$(gemcrypt_initramfs "$1")
	[ -e /usr/share/gemcrypt/functions.sh ] ||
		printf '%s' "install the hooks (gemcrypt-dkms, or make dkms-install), then "
	case $2 in
	"$usual") echo "run: $(initramfs_command "$1")" ;;
	*.[Ee][Ff][Ii]) echo "run: $(initramfs_command "$1"); then make $2 again, as you made it" ;;
	*) echo "run: $(initramfs_command "$1")${usual:+ && cp $usual $(quote "$2")}" ;;
	esac
}

# Print the longest release in /lib/modules that a path has in it, or fail.
named_kernel() {
	local dir

	for dir in /lib/modules/*; do
		case $1/ in *[/-]"${dir##*/}"[/.+-]*) echo "${dir##*/}" ;; esac
	done | tail -n 1 | grep .
}

# unpack IMAGE DIRECTORY: unpack an initramfs into an empty directory.
unpack() {
	if command -v unmkinitramfs; then
		unmkinitramfs "$1" "$2"
	elif command -v lsinitrd; then
		(cd "$2" && lsinitrd --unpack "$1")
	else
		(cd "$2" && lsinitcpio --extract "$1")
	fi >/dev/null 2>&1 </dev/null || return
	# These succeed on what they cannot decompress.
	[ -n "$(find "$2" -maxdepth 2 -name init)" ]
}

# section NAME IMAGE: put a section of a unified kernel image into $work/NAME.
section() {
	objcopy -O binary --only-section=".$1" "$2" "${work:?}/$1" 2>/dev/null
}

# A generator may strip or recompress a module, so compare what identifies it.
identity() {
	field vermagic "$1"
	field version "$1"
	field srcversion "$1"
	field signature "$1"
}

# missing_modules KERNEL TREE: print the companions, and their dependencies, that TREE lacks.
missing_modules() {
	{
		gemcrypt_companions "$1"
		needs "$1" volumes | cut -f 2 | tr ' ' '\n' | sed -n 's|.*/\(.*\)\.ko.*|\1|p'
	} | sort -u | grep -vxF -e gemcrypt \
		-e "$(find "$2" -path "*/modules/$1/*.ko*" | sed 's|.*/||; s/\.ko.*//')" | paste -sd ' '
}

# held TREE PATTERN: print the first file whose path ends like this, or fail.
held() {
	find "$1" ! -type d -path "*/$2" | head -n 1 | grep .
}

# Print what TREE lacks to open the volumes that gemcrypttab gives to the initramfs.
missing_for_table() {
	local rows command copy name

	rows=$(gemcrypt_table initramfs)
	[ -n "$rows" ] || return 0
	if ! command=$(command -v gemcrypt-volume) || ! copy=$(held "$1" sbin/gemcrypt-volume); then
		echo gemcrypt-volume
		return
	fi
	# A generator may strip a program, which leaves its code as it was.
	cmp -s "$command" "$copy" || {
		section text "$command" && mv "$work/text" "$work/code" &&
			section text "$copy" && cmp -s "$work/text" "$work/code"
	} || echo "the installed gemcrypt-volume"
	# The C library loads libgcc_s only when one of Argon2's threads ends.
	ldd "$command" | awk '$2 == "=>" { print $1 } /libargon2/ { print "libgcc_s.so.1" }' |
		while read -r name; do
			held "$1" "$name" >/dev/null || echo "$name"
		done
	copy=$(held "$1" etc/gemcrypttab) && gemcrypt_as_table "$rows" | cmp -s - "$copy" ||
		echo "today's lines of /etc/gemcrypttab"
}

# own_settings IMAGE TREE: an image has its own modprobe.d. Print those of its settings that the
# system lacks, since the others are reported there.
own_settings() {
	local image="$1" tree="$2" directory

	[ ! -d "$tree/main" ] || tree=$tree/main
	set --
	for directory in ${MODPROBE_DIRECTORIES?}; do
		set -- "$@" -C "$tree$directory"
	done
	{ printf '%s\n' "${settings?}"; modprobe_settings "$image" "$@"; } |
		awk -F '\t' '$5 == "modprobe.d" { known[$4] = 1 } $4 ~ /^the line/ && !($4 in known)'
}

# check_unpacked KERNEL IMAGE TREE
check_unpacked() {
	local kernel="$1" image="$2" tree="$3" module fix copy missing

	# Without a module there is nothing to compare, and the kernel's own check says so.
	module=$(gemcrypt_module "$kernel") || return
	fix=$(image_fix "$kernel" "$image")
	missing=$(missing_modules "$kernel" "$tree")
	copy=$(find "$tree" -path "*/modules/$kernel/*" -name 'gemcrypt.ko*' | head -n 1)

	if [ -f "$module" ] && [ -z "$copy" ]; then
		problem "$kernel: the module is not in $image" "$fix"
	elif [ -f "$module" ] && [ -n "$(field signer "$module")" ] &&
		[ -z "$(field signer "$copy")" ]; then
		problem "$kernel: the module in $image has lost its signature" \
			"remove whatever hook strips modules, then $fix"
	elif [ -f "$module" ] && [ "$(identity "$module")" != "$(identity "$copy")" ]; then
		problem "$kernel: the module in $image is not the installed one" "$fix"
	elif [ -f "$module" ] && ! cannot_decompress "$kernel" "$module" &&
		cannot_decompress "$kernel" "$copy"; then
		problem "$kernel: the kernel cannot decompress the module in $image" "$fix"
	elif [ -n "$missing" ]; then
		problem "$kernel: $image lacks $missing" "$fix"
	elif missing=$(missing_for_table "$tree" | paste -sd , | sed 's/,/, /g' | grep .); then
		command -v gemcrypt-volume >/dev/null || fix="install gemcrypt-tools, then $fix"
		problem "$kernel: $image lacks $missing" "$fix"
	elif [ -n "$stock_volumes" ] &&
		[ -z "$(find "$tree" -type f \( -name cryptsetup -o -name systemd-cryptsetup \))" ]; then
		problem "$kernel: $image has no cryptsetup to open $stock_volumes with" \
			"install cryptsetup-initramfs, or add dracut's module crypt, then $fix"
	else
		ok "$kernel: $image has the module and the others that volumes need"
	fi
	gemcrypt_each "$(gemcrypt_table initramfs)" check_headless "$image" "$tree"
	check_blocks "$kernel" "$(needs "$kernel" volumes)" "$(own_settings "$image" "$tree")" "$fix"
}

# cannot_inspect IMAGE WHY FIX
cannot_inspect() {
	local level=warning

	[ -z "$early_volumes" ] || level=problem
	$level "cannot inspect $1: $2" "$3"
}

# check_image IMAGE INITRAMFS KERNEL: KERNEL is a guess, for an image that holds no modules.
check_image() {
	local image="$1" kernel="$3" tree="$work/tree" unpacked=false

	if mkdir "$tree" && [ -s "$2" ] && unpack "$2" "$tree"; then
		unpacked=true
		kernel=$(find "$tree" -maxdepth 5 -type d -regex '.*/lib/modules/[^/]*' -printf '%f\n' |
			head -n 1)
		kernel=${kernel:-$3}
	fi
	if [ -z "$kernel" ] || [ ! -d "/lib/modules/$kernel" ]; then
		warning "cannot inspect $image: it belongs to no kernel in /lib/modules" \
			"reinstall its kernel, or remove the file"
	elif imaged_kernels=$imaged_kernels$NL$kernel && $unpacked; then
		check_unpacked "$kernel" "$image" "$tree"
	else
		problem "$kernel: cannot unpack $image" \
			"see that /boot and /dev/shm have room, then $(image_fix "$kernel" "$image")"
	fi
	rm -rf "$tree"
}

check_unified_image() {
	local kernel

	if section uname "$1" && section cmdline "$1" && section initrd "$1"; then
		settings=$settings$NL$(tr '\0\n' '  ' <"$work/cmdline" | command_line_settings "$1")
		kernel=$(tr -d '\0\n' <"$work/uname" | grep . || named_kernel "$1")
		if [ -s "$work/initrd" ]; then
			check_image "$1" "$work/initrd" "$kernel"
		else
			cannot_inspect "$1" "this unified kernel image has no initramfs" \
				"make it again with one, or remove the file"
		fi
	else
		imaged_kernels=$imaged_kernels$NL$(named_kernel "$1")
		cannot_inspect "$1" "objcopy cannot read this unified kernel image" \
			"install binutils; if it is installed, make the image again"
	fi
	rm -f "$work/initrd"
}

# dracut makes its rescue image once, for any hardware. No other could take its place.
check_rescue_image() {
	mkdir "$work/tree"
	if unpack "$1" "$work/tree" && ! held "$work/tree" 'gemcrypt.ko*' >/dev/null; then
		note "$1: this rescue image has no module, so it cannot open gemcrypt's volumes" \
			"leave it as it is, and keep gemcrypt-rescue on a live system"
	fi
	rm -rf "$work/tree"
}

check_boot_file() {
	case $1 in
	*.[Ee][Ff][Ii]) ! gemcrypt_is_unified "$1" || check_unified_image "$1" ;;
	*) check_image "$1" "$1" "$(named_kernel "$1")" ;;
	esac
}

check_images() {
	early_volumes=$(gemcrypt_needed initramfs 2>/dev/null) || die "$GEMCRYPT_QUERY failed"
	stock_volumes=$(printf '%s\n' "$early_volumes" | tr ' ' '\n' |
		grep -vxF "$(gemcrypt_table initramfs boot request never | cut -f 1)" | paste -sd ' ')
	gemcrypt_each "$(find -H /boot /efi -type f -name 'initr[da]*' 2>/dev/null |
		grep -E "$GEMCRYPT_RESCUE")" check_rescue_image
	gemcrypt_each "$(gemcrypt_boot_files \( -name 'initr[da]*' -o -iname '*.efi' \))" check_boot_file
}
