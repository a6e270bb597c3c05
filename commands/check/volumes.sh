# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
#
# Volumes that are set up in a way that loses secrecy, or the way back in.

named_volumes=	# the rows of gemcrypt_named_volumes
luks_headers=	# the paths of the headers to check
in_use=		# words for what the volumes use, from which the modules that matter follow

# read_cipher CIPHER: set the caller's $kind (aead, wide or other), $algorithm and $iv_mode.
read_cipher() {
	local answer

	answer=$(gemcrypt_query cipher "$1") || exit 2
	IFS=$GEMCRYPT_TAB read -r kind algorithm iv_mode <<EOF
$answer
EOF
}

# check_cipher VOLUME CIPHER DEVICE: only the IV modes that are known to be safe pass.
check_cipher() {
	local kind algorithm iv_mode sectors
	local fix="copy the data to a new volume with a new key and the IV mode plain64; wipe this one"

	read_cipher "$2"
	[ "$kind" != other ] || return 0
	in_use="$in_use $kind $2"
	case $kind:$iv_mode in
	*:random | wide:plain64 | wide:plain64be | wide:benbi)
		ok "$1: $2" ;;
	aead:*)
		problem "$1: $2 repeats a nonce whenever a sector is rewritten" \
			"copy the data to a new volume with a new key and the IV mode random; wipe this one" ;;
	wide:plain)
		sectors=$(blockdev --getsz "$3" 2>/dev/null || du -LB 512 --apparent-size -- "$3" 2>/dev/null)
		sectors=${sectors%%[!0-9]*}
		if [ "${sectors:-0}" -gt 4294967296 ]; then
			problem "$1: $2 gives sectors 2 TiB apart the same tweak" "$fix"
		else
			warning "$1: $2 is safe only while the data takes at most 2 TiB" "$fix"
		fi ;;
	wide:null | wide:-)
		problem "$1: $2 does not give each sector a tweak of its own" "$fix" ;;
	*)
		problem "$1: $2 has an IV mode that is not made for this cipher" "$fix" ;;
	esac
}

# check_open_volume NAME CIPHER
check_open_volume() {
	check_cipher "volume $1" "$2" "/dev/mapper/$1"
}

# check_keyslot HEADER SLOT CIPHER VERSION, on a volume of ours. Fail if it needs the module.
check_keyslot() {
	local fix="LUKS1 has no other keyslot cipher: copy the data to a new LUKS2 volume"

	# These are the names that libcryptsetup takes for no encryption.
	if matches '*cipher_null*' "$3" || [ "$3" = null ]; then
		problem "$1: keyslot $2 uses $3, so any passphrase opens it" \
			"the header or the disk may have been replaced: write nothing to the volume, and restore a header backup that you trust"
	fi
	gemcrypt_is_ours "$3" || return 0
	[ "$4" = 1 ] ||
		fix="where it still opens, run: cryptsetup luksConvertKey --key-slot $2 --keyslot-cipher aes-xts-plain64 --keyslot-key-size 512 $(quote "$1")"
	problem "$1: keyslot $2 uses $3, which a rescue or another kernel may not open" "$fix"
	return 1
}

# data_devices HEADER: print the devices that a table pairs it with, or else the one it lies on.
data_devices() {
	printf '%s\n' "$named_volumes" | header=$1 awk -F '\t' '
		$3 == ENVIRON["header"] && !seen[$2]++ { print $2; paired = 1 }
		END { if (!paired) print ENVIRON["header"] }'
}

# check_segment HEADER CIPHER SECTOR_SIZE INTEGRITY TAGS
check_segment() {
	check_cipher "$1" "$2" "$1"
	[ "$5" != inline ] ||
		warning "$1: made with --integrity-inline, it can be neither rescued nor imaged with dd" \
			"back up its files, or copy them to a new volume made without that option"
	if [ "$4" = - ]; then
		gemcrypt_each "$(data_devices "$1")" check_sector "$2" "$3"
	else
		in_use="$in_use $4"
		gemcrypt_each "$(data_devices "$1")" check_size "$1"
	fi
}

# check_header_row HEADER FIELD...: take a row of "gemcrypt-query header". Fail as check_keyslot does.
check_header_row() {
	if [ "$2" = data ]; then
		check_segment "$1" "$3" "$4" "$5" "$6" || true
	else
		check_keyslot "$@"
	fi
}

# any_is_ours CIPHERS
any_is_ours() {
	local cipher

	for cipher in $1; do
		! gemcrypt_is_ours "$cipher" || return 0
	done
	return 1
}

check_header() {
	local rows

	rows=$(gemcrypt_query header "$1") || exit 2
	if [ -z "$rows" ]; then
		warning "$1: cannot read a LUKS header" "see what this says: cryptsetup luksDump $(quote "$1")"
	elif ! any_is_ours "$(printf '%s\n' "$rows" | cut -f 2)" ||
		gemcrypt_each "$(printf '%s\n' "$rows" | sort -u)" check_header_row "$1"; then
		ok "$1: no keyslot depends on the module"
	fi
}

# check_cryptsetup_opens NAME CIPHER
check_cryptsetup_opens() {
	local kind algorithm iv_mode
	local fix="copy the data to a new volume with nc1disk(aes)-random, or patch cryptsetup"

	read_cipher "$2"
	! gemcrypt_cryptsetup_opens "$2" || return 0
	! matches 'kc*xaes' "$algorithm" || fix="move its line from /etc/crypttab to /etc/gemcrypttab"
	problem "volume $1: this cryptsetup cannot open $2" "$fix"
}

# check_named_volume NAME DEVICE HEADER TYPE CIPHER WHEN. Its header, if any, is checked later.
check_named_volume() {
	local name="$1" header="$3" type="$4" cipher="$5" ciphers

	ciphers=$(gemcrypt_ciphers "$name" "$header" "$type" "$cipher") || exit 2
	if [ "$type" != plain ] && [ -n "$(gemcrypt_query header "$header")" ]; then
		luks_headers=$luks_headers$NL$header
	elif [ "$cipher" != - ] && [ "$type" != luks ]; then
		check_cipher "volume $name in crypttab" "$cipher" "$header"
	elif matches "$type" - luks gemcrypt && { [ -z "$ciphers" ] || any_is_ours "$ciphers"; }; then
		warning "volume $name: not checked, as no LUKS header could be read from $header" \
			"attach or mount it, and run this again; if it is gone, remove its line"
	fi
	if [ "$type" = gemcrypt ]; then
		in_use="$in_use aead"	# whatever its header says
	else
		gemcrypt_each "$ciphers" check_cryptsetup_opens "$name"
	fi
}

# Check what is open, what is named, every LUKS device, and the headers given.
check_volumes() {
	local tool

	for tool in dmsetup blkid; do
		command -v $tool >/dev/null ||
			warning "some volumes were not checked, as $tool is missing" "install $tool"
	done
	named_volumes=$(gemcrypt_named_volumes) || exit 2
	gemcrypt_each "$(gemcrypt_mappings)" check_open_volume
	check_open_sectors
	luks_headers=$(printf '%s\n' "$@"; blkid -c /dev/null -t TYPE=crypto_LUKS -o device 2>/dev/null)
	gemcrypt_each "$named_volumes" check_named_volume
	gemcrypt_each "$(printf '%s\n' "$luks_headers" | sort -u)" check_header
}
