# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
#
# The lines of fstab that the boot would wait for in vain. systemd then starts its emergency mode,
# or for swap goes on after a delay.

FSTAB_FIX="add nofail to its options in /etc/fstab"

# row_of ROWS NAME: print the first row for a volume, or fail.
row_of() {
	printf '%s\n' "$1" | name=$2 awk -F '\t' '$1 "" == ENVIRON["name"] && $6 != "never" { print; exit }' |
		grep .
}

# is_made_elsewhere NAME: is this mapping the work of LVM, multipath or another of systemd's tables?
is_made_elsewhere() {
	local uuid

	! cat /etc/veritytab /etc/integritytab 2>/dev/null | awk '{ print $1 }' | grep -qxF -- "$1" || return 0
	if [ -e "/dev/mapper/$1" ]; then
		uuid=$(dmsetup info -c --noheadings -o uuid -- "$1" 2>/dev/null)
		[ -n "$uuid" ] && ! matches 'CRYPT-*' "$uuid"
	else
		lvs --readonly --noheadings -o lv_dm_path 2>/dev/null | tr -d ' ' | grep -qxF -- "/dev/mapper/$1"
	fi
}

any_volume_is_closed() {
	local name

	for name in $(printf '%s\n' "${named_volumes?}" | cut -f 1); do
		[ -e "/dev/mapper/$name" ] || return 0
	done
	return 1
}

# check_mapping LEVEL TARGET NAME: a line that the boot needs lies on this mapping.
check_mapping() {
	local level="$1" target="$2" name="$3" row

	if row=$(row_of "$(gemcrypt_table initramfs boot request)" "$name"); then
		if matches '*,nofail,*' ",$(printf '%s' "$row" | cut -f 4),"; then
			$level "/etc/fstab: the boot fails without $target, but its volume $name has nofail" "$FSTAB_FIX"
		elif matches request "$(printf '%s' "$row" | cut -f 6)" &&
			[ ! -e "$(gemcrypt_device "$(printf '%s' "$row" | cut -f 2)")" ]; then
			$level "/etc/fstab: the boot fails without $target, but the device of $name is absent" "$FSTAB_FIX"
		fi
	elif ! row_of "$named_volumes" "$name" >/dev/null && ! is_made_elsewhere "$name"; then
		# It may be a logical volume on one that is closed now.
		[ -e "/dev/mapper/$name" ] || ! matches '*-*' "$name" || ! any_volume_is_closed || level=warning
		$level "/etc/fstab: $target needs /dev/mapper/$name, which no table makes" \
			"correct the name, give the volume a line in /etc/gemcrypttab or /etc/crypttab, or $FSTAB_FIX"
	fi
}

# check_fstab_line SOURCE TARGET TYPE OPTIONS
check_fstab_line() {
	local source target="$2" level=problem device names=

	# The initramfs mounts these two, and check_root_and_resume sees to that.
	! matches / "$target" && ! matches /usr "$target" || return 0
	case ,$4, in *,noauto,* | *,nofail,* | *,x-systemd.automount,*) return 0 ;; esac
	[ "$3" != swap ] || level=warning target=swap

	source=$(printf '%s\n' "$1" | sed 's/\\x20/ /g')
	case $source in
	/dev/mapper/*) names=${source#/dev/mapper/} ;;
	/dev/disk/by-id/dm-name-*) names=${source#*/dm-name-} ;;
	esac
	device=$(gemcrypt_device "$source")
	if [ -b "$device" ]; then
		device=$(gemcrypt_query below "$device") || exit 2
		names=$names$NL$(printf '%s\n' "$device" | grep -xF "$(gemcrypt_open_volumes | cut -f 1)")
	fi
	gemcrypt_each "$names" check_mapping $level "$target"
}

check_fstab() {
	gemcrypt_each "$(findmnt --fstab -rno SOURCE,TARGET,FSTYPE,OPTIONS 2>/dev/null | tr ' ' '\t')" \
		check_fstab_line
}
