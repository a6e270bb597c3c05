# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
#
# Wide-block volumes whose sectors the disk cannot write in one piece. An authenticated volume has
# a journal for that.

# check_sector CIPHER BYTES DEVICE. The device gets one name, so that it is reported once.
check_sector() {
	local physical device

	[ -b "$3" ] && matches 'wide*' "$(gemcrypt_query cipher "$1")" || return 0
	read -r physical device <<EOF
$(lsblk -dnpo PHY-SEC,NAME -- "$3" 2>/dev/null)
EOF
	if [ -z "$device" ]; then
		warning "$3: the size of its sectors was not checked" \
			"see what this says: lsblk -o PHY-SEC $(quote "$3")"
	elif [ "$2" -gt "$physical" ]; then
		warning "$device: the volume's sectors have $2 bytes and the disk's $physical, so a power cut can destroy a whole sector" \
			"copy the data to a new volume made without --sector-size"
	fi
}

# check_open_sector NAME CIPHER DEVICE_NUMBER BYTES. Swap has nothing to lose.
check_open_sector() {
	[ "$(lsblk -dno MOUNTPOINT "/dev/mapper/$1" 2>/dev/null)" = "[SWAP]" ] ||
		check_sector "$2" "$4" "$(sed -n 's|^DEVNAME=|/dev/|p' "/sys/dev/block/$3/uevent" 2>/dev/null)"
}

# Only its table gives the sector size of a volume with no header.
check_open_sectors() {
	gemcrypt_each "$(dmsetup table --target crypt 2>/dev/null | sed -En '/ integrity:/d
		s/^(.*): [0-9]+ [0-9]+ crypt ([^ ]+) [^ ]+ [0-9]+ ([0-9:]+) .* sector_size:([0-9]+).*/\1\t\2\t\3\t\4/p'
	)" check_open_sector
}
