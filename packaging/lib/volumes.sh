# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
#
# Which volumes use the module, and which of them this machine needs in order to boot.

. packaging/lib/crypttab.sh

# gemcrypt_is_ours CIPHER: it is taken to be, unless the answer is no.
gemcrypt_is_ours() {
	[ "$(gemcrypt_query cipher "$1")" != other ]
}

# Print NAME CIPHER for each open volume, and no other part of its table.
gemcrypt_mappings() {
	{ dmsetup table --target crypt 2>/dev/null || true; } |
		sed -n 's/^\(.*\): [0-9]* [0-9]* crypt \([^ ]*\) .*/\1\t\2/p' | sort -u
}

# The same, for those that use the module.
gemcrypt_open_volumes() {
	local name cipher

	gemcrypt_mappings | while IFS=$GEMCRYPT_TAB read -r name cipher; do
		! gemcrypt_is_ours "$cipher" || printf '%s\t%s\n' "$name" "$cipher"
	done
}

# gemcrypt_ciphers NAME HEADER TYPE CIPHER: print each cipher that it takes to open a named volume,
# for its data and its keyslots. Print nothing if neither a header nor an open volume tells.
gemcrypt_ciphers() {
	local found

	found=$(gemcrypt_query header "$2") || return
	found=$(printf '%s' "$found" | cut -f 2)
	case $3 in
	luks | gemcrypt) ;;
	-) [ -n "$found" ] || [ "$4" = - ] || found=$4 ;;
	*) found=$4 ;;
	esac
	[ -n "$found" ] ||
		found=$(gemcrypt_mappings | name=$1 awk -F '\t' '$1 "" == ENVIRON["name"] { print $2 }')
	printf '%s' "$found"
}

# Print the device-mapper names under /, /usr and the device that hibernation resumes from. If a file
# system cannot be followed, as with ZFS or an overlay, any open volume may hold it.
gemcrypt_early_devices() {
	local names

	names=$(gemcrypt_query below / /usr "$(cat /sys/power/resume 2>/dev/null || echo 0:0)") || return
	printf '%s\n' "$names" | sed '\|^/|d'
	case $names in */*) gemcrypt_open_volumes | cut -f 1 ;; esac
}

# gemcrypt_judge NAME DEVICE HEADER TYPE CIPHER WHEN: print a named volume's row of the inventory, if
# it has one.
gemcrypt_judge() {
	local found cipher state=

	found=$(gemcrypt_ciphers "$1" "$3" "$4" "$5") || return
	[ -n "$found" ] || state=unknown
	[ "$4" != gemcrypt ] || state=closed
	for cipher in $found; do
		[ -n "$state" ] || ! gemcrypt_is_ours "$cipher" || state=closed
	done
	[ -z "$state" ] || printf '%s\t%s\t%s\t%s\n' "$1" $state "$6" "$3"
}

# Print NAME STATE WHEN HEADER for each volume of ours that is open or named, and for each named
# volume that could not be inspected.
#
#   STATE  open, closed, or unknown: it is closed, and may or may not be ours
#   WHEN   it is needed, as for gemcrypt_table
#
# A name may come from several places. It then gets the surest state and the earliest time.
gemcrypt_inventory() {
	local named early

	named=$(gemcrypt_named_volumes) && named=$(gemcrypt_each "$named" gemcrypt_judge) &&
		early=$(gemcrypt_early_devices) || return
	{
		gemcrypt_open_volumes | sed 's/\t.*/\topen\trequest\t-/'
		printf '%s\n' "$named" "$early"
	} | awk -F '\t' -v OFS='\t' '
		NF < 2 { early[$1] = 1; next }
		!($1 in state) { names[++count] = $1 }
		!($1 in state) || state[$1] == "unknown" { state[$1] = $2 }
		when[$1] !~ /initramfs|boot/ || $3 == "initramfs" { when[$1] = $3 }
		!($1 in header) || header[$1] == "-" { header[$1] = $4 }
		END {
			for (i = 1; i <= count; i++) {
				n = names[i]
				print n, state[n], (n in early) ? "initramfs" : when[n], header[n]
			}
		}'
}

# gemcrypt_needed WHEN: print the names of our volumes whose WHEN matches this pattern, on one
# line. Warn of those that could not be inspected. Fail if there is no telling at all.
gemcrypt_needed() {
	local inventory

	inventory=$(gemcrypt_inventory) || return
	printf '%s' "$inventory" | awk -F '\t' -v when="^($1)\$" '
		$3 !~ when { next }
		$2 != "unknown" { names = names " " $1; next }
		{
			print "gemcrypt: warning: cannot tell whether the volume " $1 \
				" needs the module: no LUKS header could be read from " $4 | "cat >&2"
		}
		END { if (names) print substr(names, 2) }'
}

gemcrypt_boot_volumes() {
	gemcrypt_needed 'initramfs|boot'
}
