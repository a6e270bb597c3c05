#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
#
# Open the volumes of /etc/gemcrypttab in an image of initramfs-tools, where only the shell's own
# commands and klibc's can be counted on.
#
# A resumed kernel remembers dm-integrity's journal as it left it, and opening a volume moves that.
# So this runs in local-premount, after the one attempt to resume. Stock cryptsetup has opened its
# volumes before that, and initramfs-tools looks for the root only afterwards.
if [ "${1-}" = prereqs ]; then
	echo resume
	exit 0
fi

# shellcheck source=/dev/null
. /scripts/functions
# shellcheck source=/dev/null
. /scripts/local
. packaging/lib/gemcrypttab.sh

ROWS=/conf/gemcrypt-volumes	# from gemcrypt_table
STATE=/tmp/gemcrypt
export GEMCRYPT_ASKPASS=/lib/cryptsetup/askpass

# locate PLACE DIRECTORY: set $path to a key file or a header, mounting its device if it has one.
locate() {
	path=$1
	if gemcrypt_on_device "$1"; then
		path=$2/${1%:*}
		mkdir -p "$2"
		local_device_setup "${1##*:}" "${1##*:}" false &&
			mount -r -t "$(get_fstype "${DEV:?}")" "$DEV" "$2"
	elif [ "${1#/dev/}" != "$1" ]; then
		# A raw key is nothing that blkid knows, so local_device_setup would not see it.
		for _ in 1 2 3 4 5 6 7 8 9 10; do
			[ -e "$1" ] || sleep 1
		done
	fi
}

# attach NAME DEVICE KEY_FILE OPTIONS HEADER
attach() {
	local key options="$4"

	locate "$3" $STATE/key
	key=$path
	locate "$5" $STATE/header
	[ "$5" = - ] || options=$options,header=$path
	printf '%s %s %s\n' "$1" "$2" "$options" >$STATE/asking	# for remote-unlock.sh
	gemcrypt-volume attach -- "$1" "$2" "$key" "$options"
	: >$STATE/asking
	umount $STATE/key 2>/dev/null
	umount $STATE/header 2>/dev/null
	# This is also when udev starts LVM or RAID on the volume.
	wait_for_udev 30
}

# Try each volume whose device is there, once. Fail if there was none.
attach_those_present() {
	local name source key options header device status=1

	while read -r name source key options header _ <&3; do
		[ ! -e "$STATE/tried/$name" ] || continue
		device=$(resolve_device "$source") || continue
		: >"$STATE/tried/$name"
		attach "$name" "$device" "$key" "$options" "$header" 3<&-
		status=0
	done 3<$ROWS
	return $status
}

mkdir -p $STATE/tried
modprobe dm-mod
# One volume may lie on another.
while attach_those_present; do :; done
# Wait for the devices that have not come yet.
while read -r name source _ options _ <&4; do
	case ,$options, in *,nofail,*) continue ;; esac
	[ -e "$STATE/tried/$name" ] || local_device_setup "$source" "volume $name" false
	while attach_those_present; do :; done
done 4<$ROWS
: >$STATE/done
exit 0
