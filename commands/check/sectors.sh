# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
#
# Wide-block volumes whose sectors the disk cannot write in one piece. An authenticated volume has
# a journal for that.

# check_sector DEVICE CIPHER BYTES. The device gets one name, so that it is reported once.
check_sector() {
	local physical device

	[ -b "$1" ] && gemcrypt_names "$GEMCRYPT_SKCIPHERS" "$2" || return 0
	read -r physical device <<EOF
$(lsblk -dnpo PHY-SEC,NAME -- "$1" 2>/dev/null)
EOF
	if [ -z "$device" ]; then
		warning "$1: the size of its sectors was not checked" \
			"see what this says: lsblk -o PHY-SEC $(quote "$1")"
	elif [ "$3" -gt "$physical" ]; then
		warning "$device: the volume's sectors have $3 bytes and the disk's $physical, so a power \
cut can destroy a whole sector" "copy the data to a new volume made without --sector-size"
	fi
}

# check_header_sectors HEADER <DUMP
check_header_sectors() {
	local cipher bytes device

	awk '$1 == "cipher:" { cipher = $2 } $1 == "sector:" { print cipher, $2 }' |
		while read -r cipher bytes; do
			data_devices "$1" | while read -r device; do
				check_sector "$device" "$cipher" "$bytes"
			done
		done
}

# Only its table gives the sector size of a volume with no header. Swap has nothing to lose.
check_open_sectors() {
	local cipher number bytes name

	dmsetup table --target crypt 2>/dev/null | sed -En '/ integrity:/d
		s/^(.*): [0-9]+ [0-9]+ crypt ([^ ]+) [^ ]+ [0-9]+ ([0-9:]+) .* sector_size:([0-9]+).*/\2 \3 \4 \1/p' |
		while read -r cipher number bytes name; do
			[ "$(lsblk -dno MOUNTPOINT "/dev/mapper/$name" 2>/dev/null)" != "[SWAP]" ] || continue
			check_sector "$(sed -n 's|^DEVNAME=|/dev/|p' "/sys/dev/block/$number/uevent" 2>/dev/null)" \
				"$cipher" "$bytes"
		done
}
