# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
#
# Volumes that are set up in a way that loses secrecy, or the way back in.
# Their ciphers go into $work/ciphers, from which the modules that matter follow.

# Print a cipher specification's IV mode as dm-crypt finds it, or nothing if it has none.
iv_mode() {
	case $1 in
	*\(*) printf '%s\n' "${1#capi:}" | sed -n 's/:[^:]*$//; s/.*)-\([^-]*\)$/\1/p' ;;
	*) printf '%s\n' "$1" | sed -n 's/^[^-]*-[^-]*-\([^:]*\).*/\1/p' ;;
	esac
}

# check_cipher VOLUME CIPHER DEVICE: only the IV modes that are known to be safe pass.
check_cipher() {
	local mode sectors fix="copy the data to a new volume with a new key and the IV mode"

	gemcrypt_is_ours "$2" || return 0
	printf '%s\n' "$2" >>"${work:?}/ciphers"
	mode=$(iv_mode "$2")
	if [ "$mode" != random ] && gemcrypt_names "$GEMCRYPT_AEADS" "$2"; then
		problem "$1: $2 repeats a nonce whenever a sector is rewritten" "$fix random; wipe this one"
		return
	fi
	fix="$fix plain64; wipe this one"
	case $mode in
	random | plain64 | plain64be | benbi)
		ok "$1: $2" ;;
	plain)
		sectors=$(blockdev --getsz "$3" 2>/dev/null || du -LB 512 --apparent-size -- "$3" 2>/dev/null)
		sectors=${sectors%%[!0-9]*}
		if [ "${sectors:-0}" -gt 4294967296 ]; then
			problem "$1: $2 gives sectors 2 TiB apart the same tweak" "$fix"
		else
			warning "$1: $2 is safe only while the data takes at most 2 TiB" "$fix"
		fi ;;
	null | "")
		problem "$1: $2 does not give each sector a tweak of its own" "$fix" ;;
	*)
		problem "$1: $2 has an IV mode that is not made for this cipher" "$fix" ;;
	esac
}

# check_keyslot HEADER VERSION SLOT CIPHER, on a volume of ours. Fail if it needs the module.
check_keyslot() {
	local fix="where it still opens, run: cryptsetup luksConvertKey --key-slot $3"

	# These are the names that libcryptsetup takes for no encryption.
	if matches '*cipher_null*' "$4" || [ "$4" = null ]; then
		problem "$1: keyslot $3 uses $4, so any passphrase opens it" \
			"the header or the disk may have been replaced: write nothing to the volume, and \
restore a header backup that you trust"
	fi
	gemcrypt_is_ours "$4" || return 0
	fix="$fix --keyslot-cipher aes-xts-plain64 --keyslot-key-size 512 $(quote "$1")"
	[ "$2" = 2 ] || fix="LUKS1 has no other keyslot cipher: copy the data to a new LUKS2 volume"
	problem "$1: keyslot $3 uses $4, which a rescue or another kernel may not open" "$fix"
	return 1
}

# data_devices HEADER: print the devices that a table pairs it with, or else the one it lies on.
data_devices() {
	local table source header devices

	devices=$(for table in /etc/crypttab /etc/gemcrypttab; do
		[ ! -r $table ] || gemcrypt_parse_crypttab $table
	done | while IFS=${TAB:?} read -r _ source header _; do
		[ "$(gemcrypt_header "$header")" != "$1" ] || gemcrypt_device "$source"
	done)
	printf '%s\n' "${devices:-$1}"
}

check_header() {
	local ciphers dump version slot cipher bad=false

	ciphers=$(gemcrypt_luks_ciphers "$1" | sort -u)
	if [ -z "$ciphers" ]; then
		warning "$1: cannot read a LUKS header" "see what this says: cryptsetup luksDump $(quote "$1")"
		return
	elif gemcrypt_is_ours "$(printf '%s\n' "$ciphers" | cut -d ' ' -f 3)"; then
		while read -r version slot cipher; do
			if [ "$slot" = data ]; then
				check_cipher "$1" "$cipher" "$1"
			else
				check_keyslot "$1" "$version" "$slot" "$cipher" || bad=true
			fi
		done <<EOF
$ciphers
EOF
		dump=$(cryptsetup luksDump --disable-locks -- "$1" </dev/null)
		printf '%s\n' "$dump" | sed -n 's/^[[:space:]]*integrity: *hmac/hmac/p' >>"$work/ciphers"
		! printf '%s\n' "$dump" | grep -q '^Requirements:.*inline-hw-tags' ||
			warning "$1: made with --integrity-inline, it can be neither rescued nor imaged with dd" \
				"back up its files, or copy them to a new volume made without that option"
		case $dump in
		*integrity:*) check_growth "$1" ;;
		*) printf '%s\n' "$dump" | check_header_sectors "$1" ;;
		esac
	fi
	$bad || ok "$1: no keyslot depends on the module"
}

# Of our AEADs, an unpatched libcryptsetup can open only the one with the sizes that it assumes.
cryptsetup_opens() {
	local library

	if ! gemcrypt_names "$GEMCRYPT_AEADS" "$1" || gemcrypt_names nc1disk "$1"; then
		return 0
	fi
	library=$(ldd "$(command -v cryptsetup)" | awk '/libcryptsetup/ { print $3 }')
	grep -qs kcxaes "$library"
}

# Check the volumes that crypttab and its like name, and list their LUKS headers in $work/headers.
check_named_volumes() {
	local name header type cipher ciphers

	gemcrypt_crypttab | while IFS=$TAB read -r name header type cipher _; do
		ciphers=$(gemcrypt_entry_ciphers "$name" "$header" "$type" "$cipher")
		# Whatever its header says, gemcrypt-volume opens an AEAD.
		[ "$type" != gemcrypt ] || echo random >>"$work/ciphers"
		if [ "$type" != plain ] && [ -n "$(gemcrypt_luks_ciphers "$header")" ]; then
			printf '%s\n' "$header" >>"$work/headers"
		elif [ "$cipher" != - ] && [ "$type" != luks ]; then
			check_cipher "volume $name in crypttab" "$cipher" "$header"
		elif matches "$type" - luks gemcrypt &&
			{ [ -z "$ciphers" ] || gemcrypt_is_ours "$ciphers"; }; then
			warning "volume $name: not checked, as no LUKS header could be read from $header" \
				"attach or mount it, and run this again; if it is gone, remove its line"
		fi
		for cipher in $ciphers; do
			if [ "$type" = gemcrypt ] || cryptsetup_opens "$cipher"; then
				continue
			elif gemcrypt_names 'kc-?xaes' "$cipher"; then
				problem "volume $name: this cryptsetup cannot open $cipher" \
					"move its line from /etc/crypttab to /etc/gemcrypttab"
			else
				problem "volume $name: this cryptsetup cannot open $cipher" \
					"copy the data to a new volume with nc1disk(aes)-random, or patch cryptsetup"
			fi
		done
	done
}

# Check what is open, what is named, every LUKS device, and the headers given.
check_volumes() {
	local tool cipher name header

	for tool in dmsetup cryptsetup blkid; do
		command -v $tool >/dev/null ||
			warning "some volumes were not checked, as $tool is missing" "install $tool"
	done
	gemcrypt_volumes | while read -r cipher name; do
		check_cipher "volume $name" "$cipher" "/dev/mapper/$name"
	done
	check_open_sectors
	{
		[ $# = 0 ] || printf '%s\n' "$@"
		blkid -c /dev/null -t TYPE=crypto_LUKS -o device 2>/dev/null
	} >"$work/headers"
	check_named_volumes
	sort -u "$work/headers" | while read -r header; do
		check_header "$header"
	done
	# shellcheck disable=SC2034 # for kernels.sh and images.sh
	early_volumes=$(gemcrypt_needed initramfs 2>/dev/null)
	# shellcheck disable=SC2034 # those of them that are left to cryptsetup
	stock_volumes=$(printf '%s\n' "$early_volumes" | tr ' ' '\n' |
		grep -vxF "$(gemcrypt_own_rows | cut -f 1)" | paste -sd ' ')
}
