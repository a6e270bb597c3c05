# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Shared by the tests of gemcrypt-volume.  The host sets VOLUME to that program, and puts a release
# of cryptsetup first in PATH.  /share has the files that test_volume.py describes.

# shellcheck source=selftests/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

modprobe -qa aesni_intel loop dm-mod
cd "$WORK" || exit

CHEAP=(--pbkdf pbkdf2 --pbkdf-force-iterations 1000)
KEY_FILE=(--key-file /share/passphrase)
PROGRAM=("$VOLUME")

volume() {
	"${PROGRAM[@]}" "$@"
}

# format OPTION...: quickly, and with a header of 1 MiB.
format() {
	volume format -q "${CHEAP[@]}" "${KEY_FILE[@]}" --offset 2048 "$@" "$DEV"
}

open() {
	volume open "${KEY_FILE[@]}" "$@" "$DEV" data
}

# new_file MEBIBYTES: make DEV a blank file.
new_file() {
	DEV=$WORK/image
	rm -f "$DEV"
	truncate -s "$1M" "$DEV"
	defer dmsetup remove_all
}

# new_device MEBIBYTES LOSETUP_OPTION...: make DEV a block device over such a file.
new_device() {
	new_file "$1"
	DEV=$(losetup --find --show "${@:2}" "$DEV")
	defer losetup --detach "$DEV"
}

# fails STATUS PATTERN COMMAND...
fails() {
	local output status=0

	output=$("${@:3}" 2>&1) || status=$?
	[[ $status = "$1" && $output =~ $2 ]] || fail "not $1 and '$2' but $status and: $output"
}

# says PATTERN COMMAND...: the command must succeed, and say something that matches.
says() {
	fails 0 "$@"
}

nothing_mapped() {
	local devices=(/sys/block/dm-*)

	[ ! -e "${devices[0]}" ] || fail "left behind: $(dmsetup ls)"
}

# unchanged COMMAND...: the command leaves DEV as it was.
unchanged() {
	local before

	before=$(cksum <"$DEV")
	"$@"
	blockdev --flushbufs "$DEV" 2>/dev/null || true
	equal "$(cksum <"$DEV")" "$before"
}

store() {
	dd if=/share/data of=/dev/mapper/data bs=64K oflag=direct status=none
}

stored() {
	cmp -n 8192 /share/data /dev/mapper/data
}

hide_module() {
	rmmod gemcrypt 2>/dev/null || true
	mkdir -p /run/modprobe.d
	echo "blacklist gemcrypt" >/run/modprobe.d/absent.conf
	defer rm /run/modprobe.d/absent.conf
}
