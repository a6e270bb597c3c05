# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
#
# Volumes that are set up in a way that loses secrecy, or the way back in.

check_open_volumes() {
	local cipher name

	command -v dmsetup >/dev/null ||
		note "open volumes were not checked" "install dmsetup"
	gemcrypt_volumes | while read -r cipher name; do
		if gemcrypt_names "$GEMCRYPT_AEADS" "$cipher" && [ "${cipher##*-}" != random ]; then
			problem "volume $name: $cipher repeats a nonce whenever a sector is rewritten" \
				"copy the data to a new volume with a new key and the IV mode random; wipe this one"
		else
			ok "volume $name: $cipher"
		fi
	done
}

# Print "VERSION SLOT CIPHER" for each keyslot of a header. LUKS1 has one cipher for everything.
keyslot_ciphers() {
	# With locking on, a dump would rewrite a damaged copy of the header.
	cryptsetup luksDump --disable-locks -- "$1" 2>/dev/null </dev/null | awk '
		/^Cipher name:/ { name = $3 }
		/^Cipher mode:/ { cipher = name "-" $3 }
		/^Key Slot .*: ENABLED/ { print 1, $3 + 0, cipher }
		/^[A-Z]/ { section = $1 }
		section == "Keyslots:" && /^ +[0-9]+:/ { slot = $1 + 0 }
		section == "Keyslots:" && $1 == "Cipher:" { print 2, slot, $2 }'
}

check_header() {
	local slots version slot cipher fix bad=false
	local to_xts="--keyslot-cipher aes-xts-plain64 --keyslot-key-size 512"

	slots=$(keyslot_ciphers "$1")
	if [ -z "$slots" ]; then
		note "$1: cannot read any LUKS keyslot" "see what 'cryptsetup luksDump $1' says"
		return
	fi
	while read -r version slot cipher; do
		gemcrypt_is_ours "$cipher" || continue
		if [ "$version" = 2 ]; then
			fix="where it still opens, run: cryptsetup luksConvertKey --key-slot $slot $to_xts $1"
		else
			fix="LUKS1 has no other keyslot cipher: copy the data to a new LUKS2 volume"
		fi
		problem "$1: keyslot $slot uses $cipher, which a rescue or another kernel may not open" \
			"$fix"
		bad=true
	done <<EOF
$slots
EOF
	$bad || ok "$1: no keyslot depends on the module"
}

# Check the headers given, every LUKS device, and the detached headers in crypttab.
check_headers() {
	local header

	{
		[ $# = 0 ] || printf '%s\n' "$@"
		blkid -c /dev/null -t TYPE=crypto_LUKS -o device
		sed -n 's/^[^#]*[[:space:],]header=\([^,:[:space:]]*\).*/\1/p' /etc/crypttab
	} 2>/dev/null | sort -u | while read -r header; do
		check_header "$header"
	done
}
