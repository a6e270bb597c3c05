# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
#
# Authenticated volumes that have grown, or are about to, by sectors that cannot be read.

# check_size HEADER DEVICE: gemcrypt-volume prints what is wrong, and then the fix.
check_size() {
	local said status=0 device="$2"

	said=$(gemcrypt-volume inspect --header "$1" -- "$device" 2>&1 </dev/null) || status=$?
	case $status in
	0) ok "$device: $said" ;;
	4) ;;	# it has no tags, is only a header, or is absent
	6) problem "$device: ${said%%"$NL"*}" "${said##*"$NL"}" ;;
	*) warning "$device: its size was not checked" \
		"see what this says: gemcrypt-volume inspect $(quote "$device")" ;;
	esac
}
