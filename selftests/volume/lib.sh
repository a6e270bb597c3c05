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
# shellcheck disable=SC2034 # where format puts dm-integrity's superblock and journal
SUPERBLOCK=$((1 << 20)) JOURNAL=$((SUPERBLOCK + 4096))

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

close() {
	volume close data
}

resize() {
	volume resize -q "${KEY_FILE[@]}" "$@" data
}

repair() {
	volume repair -q "${KEY_FILE[@]}" "$@" "$DEV"
}

reencrypt() {
	volume reencrypt -q "${KEY_FILE[@]}" "$@" "$DEV"
}

rescue() {
	"${VOLUME%/*}/gemcrypt-rescue" "${KEY_FILE[@]}" "$@"
}

manual() {
	# shellcheck source=/dev/null
	. "/share/manual/$1"
}

# new_file MEBIBYTES: make DEV a blank file.
new_file() {
	DEV=$WORK/image
	rm -f "$DEV"
	truncate -s "$1M" "$DEV"
	defer dmsetup remove_all
}

# attach_loop [OPTION...]: set LOOP to a new loop device over the image.
attach_loop() {
	LOOP=$(losetup --find --show "$@" image)
	defer losetup --detach "$LOOP"
}

# new_device MEBIBYTES LOSETUP_OPTION...: make DEV a block device over such a file.
new_device() {
	new_file "$1"
	attach_loop "${@:2}"
	DEV=$LOOP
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

size() {
	blockdev --getsize64 /dev/mapper/data
}

# Fill the open volume with random data, which the file "expected" has too.
store_everywhere() {
	head -c "$(size)" /dev/urandom >expected
	dd if=expected of=/dev/mapper/data bs=1M oflag=direct conv=fsync status=none
}

# Every sector of the open volume can be read: it holds "expected", and after that zeros.
whole() {
	[ "$(stat -c %s expected)" -le "$(size)" ] || fail "it has only $(size) bytes"
	cp expected padded
	truncate -s "$(size)" padded
	dd if=/dev/mapper/data bs=1M iflag=direct status=none | cmp - padded
}

# poke OFFSET: write standard input there, on DEV.
poke() {
	dd of="$DEV" seek="$1" oflag=seek_bytes conv=notrunc,fsync status=none
}

# peek OFFSET BYTES: print a little-endian number on DEV.
peek() {
	echo $(($(dd if="$DEV" bs=4K skip=$(($1 / 4096)) count=1 iflag=nocache status=none |
		od -An -t "u$2" -j $(($1 % 4096)) -N "$2")))
}

# The size record, as the header's token has it
recorded() {
	cryptsetup token export --token-id 31 "${1:-$DEV}" | grep -oP '"size":"\K\d+'
}

# locate SECTOR: set RECORD_AT and DATA_AT to where it lies on DEV, and RECORD_SIZE.
locate() {
	local log2 entry section per_run records run

	log2=$(peek $((SUPERBLOCK + 28)) 1)
	RECORD_SIZE=$(peek $((SUPERBLOCK + 10)) 2)
	entry=$(((8 + (8 << log2) + RECORD_SIZE + 7) / 8 * 8))
	section=$(((8 + ((504 / entry) * 8 << log2)) * 512))
	per_run=$((32768 >> log2))
	records=$(((per_run * RECORD_SIZE + 4095) / 4096 * 4096))
	run=$((SUPERBLOCK + 4096 + $(peek $((SUPERBLOCK + 12)) 4) * section))
	run=$((run + ($1 / per_run) * (records + (16 << 20))))
	RECORD_AT=$((run + $1 % per_run * RECORD_SIZE))
	# shellcheck disable=SC2034 # for the caller
	DATA_AT=$((run + records + $1 % per_run * (512 << log2)))
}

# zero OFFSET [BYTES]
zero() {
	head -c "${2:-512}" /dev/zero | poke "$1"
}

# Make it a volume such as version 1.2.0 wrote.
drop_end_mark() {
	locate $(($(recorded "$@") >> 9 + $(peek $((SUPERBLOCK + 28)) 1)))
	zero "$RECORD_AT" "$RECORD_SIZE"
}

# Make it a volume such as version 1.1.0 wrote.
drop_record() {
	drop_end_mark "$@"
	cryptsetup token remove --token-id 31 "${1:-$DEV}"
}

# Open a new volume of that many MiB, full of random data, and set DATA to where that lies.
# With only one run of tags, the data ends with the device.
filled() {
	new_device "$1"
	format "${@:2}"
	open
	store_everywhere
	DATA=$(($(blockdev --getsize64 "$DEV") - $(size)))
	close
}

# Make a volume as a power cut leaves it: the journal has the only copy of what store wrote.
cut_off() {
	filled 3
	cp image before
	open
	store
	sync /dev/mapper/data
	dd if=/share/data of=expected conv=notrunc status=none
	dd if=image of=before bs=4K skip=257 seek=257 count=25 conv=notrunc status=none
	close
	dd if=before of="$DEV" bs=1M oflag=direct status=none
}

# spoil SECTOR...: change them on the disk, and make them zeros in "expected".
spoil() {
	local sector

	for sector; do
		poke $((DATA + sector * 4096 + 9)) <<<tampered
		dd if=/dev/zero of=expected bs=4K seek="$sector" count=1 conv=notrunc status=none
	done
}

# A section of this journal has 4 KiB that list its entries, and then 24 blocks.
SECTION=$((25 * 4096))

# put SECTOR LETTER: each of these takes a section, of which a journal has four.
put() {
	yes "$2" | dd of=/dev/mapper/data bs=4K seek="$1" count=1 iflag=fullblock oflag=direct \
		conv=fsync status=none || true
}

# Leave a crashed volume whose data is zeros, and whose journal has 1=A, 2=B, 3=C and 2=D.
crashed() {
	local n

	new_file 52
	format --device-size 64K
	cp image before
	open
	put 1 A
	put 2 B
	put 3 C
	put 2 D
	cp image crashed
	close
	cp image after
	dd if=crashed of=before bs=4K skip=257 seek=257 count=100 conv=notrunc status=none
	cp before image
	DATA=$((JOURNAL + 4 * SECTION + 72 * 4096))
	for n in 0 1 2 3; do
		equal "$(peek $((JOURNAL + n * SECTION)) 8)" $((n == 3 ? 16 : 8 * n + 8))
	done
}

# letters FILE: print what sectors 1 to 3 start with, where - is a zero.
letters() {
	local n

	for n in 1 2 3; do
		dd if="$1" bs=1 skip=$((n * 4096)) count=1 status=none
	done | tr '\0' -
}

# holds LETTERS: the volume opens and has these.  Then it is made as "before" again.
holds() {
	open
	says "all 65536 bytes pass" volume scrub data
	equal "$(letters /dev/mapper/data)" "$1"
	close
	cp before image
}

# disk START COUNT: make DEV a device over LOOP on which those sectors fail, or change which do.
disk() {
	local total end=$(($1 + $2))

	total=$(blockdev --getsz "$LOOP")
	{
		echo "0 $1 linear $LOOP 0"
		[ "$2" = 0 ] || echo "$1 $2 error"
		echo "$end $((total - end)) linear $LOOP $end"
	} >table
	if [ -e /dev/mapper/disk ]; then
		dmsetup reload disk table
		dmsetup resume disk
	else
		dmsetup create disk table
		defer dmsetup remove_all
	fi
	DEV=/dev/mapper/disk
}

# failing OFFSET: the 512 bytes there can be neither read nor written.
failing() {
	disk $(($1 / 512)) 1
}

# under FAULT COMMAND...: FAULT is strace's, such as pwrite64:error=EIO:when=3.
under() {
	strace -o /dev/null -e "trace=${1%%:*}" -e "inject=$1" "${@:2}"
}

# killed_at N COMMAND...: kill it at its Nth call to device-mapper.  Fail if it makes fewer.
killed_at() {
	local status=0

	strace -o /dev/null -P /dev/mapper/control -e trace=ioctl \
		-e "inject=ioctl:signal=KILL:when=$1" "${@:2}" || status=$?
	[ "$status" != 0 ] || return 1
	equal "$status" 137
}

# The guests have no journal, so show gemcrypt-volume the kernel's buffer as the journal would.
fake_journal() {
	mkdir -p "$WORK/bin"
	printf '#!/bin/sh\ndmesg --notime | sed "s/^gemcrypt-volume: //"\n' >"$WORK/bin/journalctl"
	chmod +x "$WORK/bin/journalctl"
	PATH=$WORK/bin:$PATH
}

hide_module() {
	rmmod gemcrypt 2>/dev/null || true
	mkdir -p /run/modprobe.d
	echo "blacklist gemcrypt" >/run/modprobe.d/absent.conf
	defer rm /run/modprobe.d/absent.conf
}
