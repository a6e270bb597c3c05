#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Usage: reencrypt.sh CRYPTSETUP...
#
# What of reencrypt takes a kernel.  None of those programs may open a volume that is half done.

# shellcheck source=selftests/volume/lib.sh
. "$(dirname "$0")/lib.sh"

from_manual() {
	filled 3
	cryptsetup luksHeaderBackup "$DEV" --header-backup-file old.header
	open
	fails 5 "in use" reencrypt
	close
	printf typed >typed
	cryptsetup luksChangeKey "${CHEAP[@]}" "${KEY_FILE[@]}" "$DEV" typed
	PATH=${VOLUME%/*}:$PATH manual "Change the key" <<<$'typed\nYES'
	fails 4 "does not fit" open --header old.header
	open --key-file typed
	whole
	close
	open --key-file typed --header new.header
	whole
}

writes_in_the_journal() {
	cut_off
	reencrypt
	open
	whole
}

an_old_volume() {
	filled 3 --cipher nc1disk
	drop_record
	reencrypt
	cryptsetup open "${KEY_FILE[@]}" "$DEV" data
	whole
}

a_shared_header() {
	new_file 3
	rm -f header
	format --header header
	cp image copy
	DEV=copy open --header header
	unchanged fails 5 "header of a volume that is open" reencrypt --header header
}

bad_sectors() {
	filled 3
	spoil 7
	disk $((DATA / 512 + 81)) 1
	fails 6 "bytes 28672 to 32767: bad tag.bytes 40960 to 45055: disk error" reencrypt
	disk 8 0
	open
	fails 6 "bytes 28672 to 32767: bad tag.bytes 40960 to 45055: bad tag" volume scrub data
	volume scrub --erase -q data
	dd if=/dev/zero of=expected bs=4K seek=10 count=1 conv=notrunc status=none
	whole
}

# The old key must outlive a disk that has stopped reading.
a_dying_disk() {
	filled 3
	disk $((DATA / 512 + 800)) 2400
	fails 1 "seems to be failing" reencrypt
	disk 8 0
	fails 4 "reencryption .* is unfinished" open
	reencrypt
	open
	whole
}

others_keep_out() {
	local program

	new_device 3
	xz -dc "$SELFTESTS/golden/reencrypt/half_done.img.xz" >half-done
	dd if=half-done of="$DEV" status=none
	for program; do
		unchanged refused "[Uu]nmet LUKS2 requirements" "$program" open "$DEV" data <<<golden
		unchanged refused "[Uu]nmet LUKS2 requirements" "$program" config --label mine "$DEV"
	done
	nothing_mapped
}

check "the manual's commands" from_manual
check "writes that are only in the journal are kept" writes_in_the_journal
check "a volume with no size record, which cryptsetup opens" an_old_volume
check "a header that an open copy uses is left alone" a_shared_header
check "damage stays damage" bad_sectors
check "it stops when much cannot be read" a_dying_disk
check "cryptsetup refuses a volume that is half done" others_keep_out "$@"
finish
