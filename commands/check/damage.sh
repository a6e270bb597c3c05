# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
#
# Damage to authenticated volumes: what shows without the key, and what is known already.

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

# report_damaged NAME DEVICE
report_damaged() {
	if [ "$1" = - ]; then
		problem "$2: its last scrub found damage" "open it, and see what gemcrypt-volume scrub says"
	else
		problem "volume $1 is damaged: a scrub found that, or a read has failed its tag" \
			"see what this says, and restore or erase what fails: gemcrypt-volume scrub $(quote "$1")"
	fi
}

check_health() {
	local list

	command -v gemcrypt-volume >/dev/null || return 0
	list=$(gemcrypt-volume list 2>/dev/null) ||
		warning "the health of the volumes was not checked" "see what this says: gemcrypt-volume list"
	gemcrypt_each "$(printf '%s\n' "$list" | awk -v OFS='\t' '$2 == "damaged" { print $1, $4 }')" \
		report_damaged
}
