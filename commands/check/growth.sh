# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
#
# Authenticated volumes that have grown, or are about to, by sectors that cannot be read.

# inspect_volume DEVICE HEADER: gemcrypt-volume prints what is wrong, and then the fix.
inspect_volume() {
	local verdict status=0 device="$1"

	verdict=$(gemcrypt-volume inspect --header "$2" -- "$device" 2>&1 </dev/null) || status=$?
	case $status in
	0) ok "$device: $verdict" ;;
	4) ;;	# it has no tags, is only a header, or is absent
	6) problem "$device: $(echo "$verdict" | head -n 1)" "$(echo "$verdict" | tail -n 1)" ;;
	*) warning "$device: its size was not checked" \
		"see what this says: gemcrypt-volume inspect $(quote "$device")" ;;
	esac
}

# check_growth HEADER
check_growth() {
	local device

	data_devices "$1" | while read -r device; do
		inspect_volume "$device" "$1"
	done
}
