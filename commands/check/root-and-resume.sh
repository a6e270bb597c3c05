# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
#
# What the initramfs must open, and what it must not open before a hibernated system resumes.
# dm-integrity knows nothing of hibernation: a resumed kernel goes on from the journal that it
# remembers, and corrupts the volume if another kernel has opened it since.

NO_HIBERNATION="never hibernate, and boot without resume= (for initramfs-tools, set RESUME=none)"

can_resume=false
under_resume=	# the device-mapper names under the devices that the machine resumes from
under_root=	# and those under / and /usr

# Print each device that the machine is set to resume from, as the setting spells it.
resume_settings() {
	printf '%s\n' "${settings?}" | awk -F '\t' '$1 == "resume" { print $2 }'
	# shellcheck disable=SC2016
	! command -v update-initramfs >/dev/null ||
		sh -c 'for file; do [ ! -f "$file" ] || . "$file"; done >/dev/null; echo "$RESUME"' - \
			/etc/initramfs-tools/initramfs.conf /etc/initramfs-tools/conf.d/*
	cat /sys/power/resume
}

add_resume_device() {
	local device

	device=$(gemcrypt_device "$1")
	if [ -b "$device" ] || [ -e "/sys/dev/block/$device" ]; then
		under_resume=$under_resume$NL$(gemcrypt_query below "$device") || exit 2
	elif matches '/dev/mapper/*' "$device"; then
		under_resume=$under_resume$NL${device##*/}	# a volume that is closed
	else
		return 0
	fi
	can_resume=true
}

check_integrity_device() {
	! has_line "$under_resume" "$1" ||
		problem "the resume device lies over dm-integrity ($1), which hibernation corrupts" \
			"resume from swap on a DaryaiNoor volume, or $NO_HIBERNATION"
}

# check_before_resume NAME CIPHER: cryptsetup opens the initramfs's volumes before the resume.
check_before_resume() {
	local kind algorithm iv_mode fix="$NO_HIBERNATION"

	read_cipher "$2"
	[ "$kind" != other ] && [ "$iv_mode" = random ] || return 0
	[ "$algorithm" != nc1disk ] ||
		fix="move its line to /etc/gemcrypttab, with the option initramfs; or $fix"
	problem "volume $1 is opened before the resume, which corrupts $2" "$fix"
}

# check_opening_time NAME DEVICE HEADER TYPE CIPHER WHEN
check_opening_time() {
	local name="$1" type="$4" when="$6" holds=

	! has_line "$under_resume" "$name" || holds="the resume device"
	! has_line "$under_root" "$name" || holds="/ or /usr"
	if [ "$type" = gemcrypt ]; then
		[ -z "$holds" ] || [ "$when" = initramfs ] ||
			problem "volume $name holds $holds, but the initramfs does not open it" \
				"add initramfs to its options in /etc/gemcrypttab, then run: $(initramfs_command all)"
	elif $can_resume && { [ "$when" = initramfs ] || [ "$holds" = "/ or /usr" ]; }; then
		gemcrypt_each "$(gemcrypt_ciphers "$name" "$3" "$type" "$5")" check_before_resume "$name"
	fi
}

report_unopened() {
	case ${reported?} in *"PROBLEM volume $1 holds"*) return ;; esac
	problem "volume $1 holds /, /usr or the resume device, but no line would open it" \
		"give it a line in /etc/gemcrypttab, with its UUID and the option initramfs, or for a wide-block cipher in /etc/crypttab; then run: $(initramfs_command all)"
}

check_root_and_resume() {
	local unopened

	gemcrypt_each "$(resume_settings 2>/dev/null | sort -u)" add_resume_device
	under_root=$(gemcrypt_query below / /usr) || exit 2
	gemcrypt_each "$(dmsetup table --target integrity 2>/dev/null |
		sed -n 's/: [0-9]* [0-9]* integrity .*//p')" check_integrity_device
	gemcrypt_each "${named_volumes?}" check_opening_time
	unopened=$(gemcrypt_unopened "$(basename "$(generator)")") || exit 2
	gemcrypt_each "$unopened" report_unopened
}
