#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# In a guest that has no gemcrypt module: gemcrypt-rescue on block devices, and the commands of
# the manual's page on recovery.  $VOLUMES is what make-volumes.sh wrote, and /share holds those
# commands, one file for each section.  The last test loads $MODULE.

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"

cd "$WORK" || exit
cp "${VOLUMES:?}"/{data,passphrase} .
modprobe -a aesni_intel loop dm-crypt

cryptsetup() {
	case $1 in
	luksFormat | reencrypt) set -- "$@" --pbkdf pbkdf2 --pbkdf-force-iterations 1000 ;;
	esac
	command cryptsetup "$@"
}

sudo() {
	"$@"
}

rescue() {
	gemcrypt-rescue --key-file passphrase "$@"
}

# attach FILE OPTION...: set $loop to a new loop device.
attach() {
	loop=$(losetup --find --show "$@")
	defer losetup -d "$loop"
}

# map NAME LINE...
map() {
	printf '%s\n' "${@:2}" | dmsetup create "$1"
	defer dmsetup remove "$1"
	dmsetup mknodes
}

# break_sectors NAME FIRST COUNT: make /dev/mapper/bad, on which those sectors fail.
break_sectors() {
	local after=$(($2 + $3))

	attach -r "$VOLUMES/$1"
	printf '%s\n' "0 $2 linear $loop 0" "$2 $3 error" \
		"$after $(($(blockdev --getsz "$loop") - after)) linear $loop $after" |
		dmsetup create -r bad
	defer dmsetup remove bad
	dmsetup mknodes
}

# unreadable NAME FIRST COUNT START END: those sectors cost bytes START to END, and no more.
unreadable() {
	local status=0

	break_sectors "$1" "$2" "$3"
	defer rm out
	refused "Input/output error.*from byte $4 .*--skip-unreadable" rescue /dev/mapper/bad out
	head -c "$4" data | cmp - out

	rescue --force --skip-unreadable /dev/mapper/bad out 2>log || status=$?
	equal "$status" 4
	equal "$(grep -o 'bytes [0-9]* to [0-9]*' log)" "bytes $4 to $5"
	{ head -c "$4" data; head -c $(($5 - $4 + 1)) /dev/zero; tail -c +$(($5 + 2)) data; } |
		cmp - out
}

other_names_for_the_volume() {
	local first

	cp "$VOLUMES/daryainoor-512" volume
	attach volume
	first=$loop
	attach volume
	map upper "0 5120 linear $first 0"
	refused "would damage" rescue --force volume "$first"
	refused "would damage" rescue --force "$first" volume
	refused "would damage" rescue --force "$first" "$loop"
	refused "would damage" rescue --force volume /dev/mapper/upper
	refused "would damage" rescue --force /dev/mapper/upper volume
	cmp volume "$VOLUMES/daryainoor-512"
}

partitions() {
	truncate -s 8M disk
	printf '%s\n' 2048,5120 8192,4096 12288,1024 | sfdisk -q disk
	attach -P disk
	cat "$VOLUMES/daryainoor-512" >"${loop}p1"
	refused "would damage" rescue --force "${loop}p1" "$loop"
	refused "would damage" rescue --force "${loop}p1" disk
	refused "too small" rescue --force "${loop}p1" "${loop}p3"
	refused "exists" rescue "${loop}p1" "${loop}p2"
	rescue --force "${loop}p1" "${loop}p2"
	cmp -n "$(stat -c %s data)" data "${loop}p2"
}

file_systems() {
	truncate -s 8M fs
	mke2fs -q -t ext4 fs
	attach fs
	mkdir mnt
	mount "$loop" mnt
	defer umount mnt
	cp "$VOLUMES/daryainoor-512" mnt/volume
	refused "would damage" rescue --force mnt/volume "$loop"
	refused "stored inside" rescue "$loop" mnt/out
	refused "busy" rescue --force "$VOLUMES/daryainoor-512" "$loop"
	rescue mnt/volume mnt/out
	cmp data mnt/out
}

full_disk() {
	mkdir small
	mount -t tmpfs -o size=1M small small
	defer umount small
	refused "No space left on device.*from byte 1048576" \
		rescue "$VOLUMES/daryainoor-512" small/out
	head -c 1M data | cmp - small/out
}

# manual SECTION: run its commands, with someone there to type the passphrase.
manual() {
	# shellcheck source=/dev/null
	. "/share/$1" < <(yes "$(<passphrase)")
}

recovery() {
	local plaintext=$VOLUMES/ext4.plaintext

	attach -r "$VOLUMES/ext4"
	export VOLUME=$loop
	manual "Back up the header"
	manual "Read a volume without the module"
	cmp /mnt/COPYING "$SELFTESTS/../COPYING"
	umount /mnt
	truncate -s 100K plain.img
	manual "Finish an interrupted copy"
	cmp plain.img "$plaintext"
	manual "A damaged header or disk"
	cmp salvage.img "$plaintext"

	truncate -s 20M new
	attach new
	NEW=$loop manual "Move back to XTS by copying"
	cryptsetup open --key-file passphrase "$loop" new
	defer cryptsetup close new
	[[ $(dmsetup table new) = *" aes-xts-plain64 "* ]]
	cmp -n "$(stat -c %s "$plaintext")" "$plaintext" /dev/mapper/new
}

parts() {
	cp "$VOLUMES/daryainoor-512" longer
	truncate -s 8M longer
	VOLUME=longer manual "Part of a volume"
	zcat part.gz >part
	equal "$(stat -c %s part)" $((4 << 20))
	cmp -n 512K -i 1M:0 data part

	cp "$VOLUMES/key" volume.key
	VOLUME=$VOLUMES/plain-key-file manual "A volume with no header"
	cmp headerless.img data
}

shared_folder() {
	mkdir -m 777 /share/9p
	install -m 755 "$VOLUMES/daryainoor-4096" passphrase "$(command -v gemcrypt-rescue)" /share/9p
	head -c 5000 "$VOLUMES/daryainoor-4096" >/share/9p/cut
	cd /share/9p || return
	setpriv --reuid=65534 ./gemcrypt-rescue --key-file passphrase daryainoor-4096 - | cmp - "$WORK/data"
	refused "truncated or damaged" rescue cut out
}

in_place() {
	insmod "${MODULE:?}"
	truncate -s 4M in-place sealed
	attach in-place
	cryptsetup luksFormat -q --cipher 'capi:daryainoor(aes)-plain64' --key-size 256 --offset 4096 \
		--key-file passphrase "$loop"
	cryptsetup open --key-file passphrase "$loop" old
	dd if=data of=/dev/mapper/old bs=1M conv=fsync
	cryptsetup close old

	gemcrypt-volume format -q --key-file passphrase --pbkdf pbkdf2 --pbkdf-force-iterations 1000 \
		--offset 2048 sealed
	VOLUME=sealed manual "An authenticated volume"

	VOLUME=$loop manual "Move back to XTS in place"
	rmmod gemcrypt
	cryptsetup open --key-file passphrase "$loop" new
	defer cryptsetup close new
	cmp -n "$(stat -c %s data)" data /dev/mapper/new
}

check "there is no module" refused "not found" modprobe gemcrypt
check "bad sectors of 512 bytes" unreadable daryainoor-512 2051 2 1536 2559
check "bad sectors across two reads" unreadable daryainoor-512 4090 10 1045504 1050623
check "a bad part of a 4096-byte sector" unreadable daryainoor-4096 2067 1 4096 8191
check "loop devices and mappings of the volume" other_names_for_the_volume
check "partitions" partitions
check "mounted file systems" file_systems
check "a full disk" full_disk
check "a volume in a 9p share, read without root" shared_folder
check "the manual: reading a volume, and moving back to XTS" recovery
check "the manual: a range, and plain mode" parts
check "the manual: with the module, an authenticated volume and moving back in place" in_place
finish
