#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# scrub and repair.

# shellcheck source=selftests/volume/lib.sh
. "$(dirname "$0")/lib.sh"

gemcrypt-volume() {
	[[ $1 != repair || $2 = --undo ]] || set -- "$@" "${KEY_FILE[@]}"
	volume "$@" <<<YES
}

lists_and_erases() {
	filled 3
	spoil 0 7 8 300
	disk $((DATA / 512 + 9 * 8 + 1)) 1
	open
	fails 6 "^bytes 0 to 4095: bad tag
bytes 28672 to 36863: bad tag
bytes 36864 to 40959: disk error
bytes 1228800 to 1232895: bad tag
.*16384 bytes have a bad tag, and the disk cannot read 4096$" manual "Find damage"
	fails 5 "in use" volume scrub --erase -q data </dev/mapper/data
	fails 1 "read as valid zeros.*nothing was changed" volume scrub --erase data <<<no
	fails 6 "bytes 0 to 4095: bad tag.*erased 16384 bytes" manual "Erase the bad sectors"
	disk 8 0
	says "all $(size) bytes pass" volume scrub data
	whole
	close
	open --readonly
	fails 4 "read-only" volume scrub --erase -q data
	fails 4 "not open" volume scrub other
}

every_other_sector() {
	filled 5 --sector-size 512
	python3 - "$DEV" "$DATA" <<-EOF
		import os, sys
		disk, expected = os.open(sys.argv[1], os.O_WRONLY), os.open("expected", os.O_WRONLY)
		for at in range(0, 1030 * 1024, 1024):
		    os.pwrite(disk, bytes(512), int(sys.argv[2]) + at)
		    os.pwrite(expected, bytes(512), at)
		os.fsync(disk)
	EOF
	open
	equal "$(volume scrub --erase -q data | wc -l)" 1030
	whole
}

wrong_key() {
	new_device 2
	format --cipher nc1disk --header first
	format --cipher nc1disk --header second
	defer rm first second
	cryptsetup open "${KEY_FILE[@]}" --header first "$DEV" data
	unchanged fails 4 "no sector of data passes" volume scrub --erase -q data
	fails 4 "is not the header of data" resize --header second
	fails 4 "does not fit the data" resize --header first
	close
	head -c 512 /dev/zero | poke "$JOURNAL"
	unchanged fails 4 "does not fit the data" repair --header first
}

finds_the_file() {
	local block

	filled 3
	open
	mkdir -p tree/photos
	cp /share/data tree/photos/cat.jpg
	mkfs.ext4 -q -O ^has_journal -d tree /dev/mapper/data
	block=$(debugfs -R "bmap /photos/cat.jpg 1" /dev/mapper/data)
	close
	spoil "$block"
	open
	fails 6 "hold part of /photos/cat.jpg" volume scrub data
}

# lost_superblock RECORD OPTION...
lost_superblock() {
	local before

	filled 3 "${@:2}"
	[ "$1" = with-record ] || drop_record
	says "in order|has none" repair
	[ "$1" = with-record ] || drop_record
	before=$(head -c "$DATA" "$DEV" | tail -c +$((SUPERBLOCK + 1)) | cksum)
	head -c 4096 /dev/zero | poke "$SUPERBLOCK"
	unchanged fails 6 "no dm-integrity superblock.*gemcrypt-volume repair" open
	fails 6 "no dm-integrity superblock" volume inspect "$DEV"
	unchanged fails 1 "will write:.*a dm-integrity superblock.*nothing was changed" \
		volume repair "${KEY_FILE[@]}" "$DEV" <<<no
	unchanged fails 1 "cannot create" repair --undo-file expected
	repair
	equal "$(head -c "$DATA" "$DEV" | tail -c +$((SUPERBLOCK + 1)) | cksum)" "$before"
	open
	equal "$(size) $(recorded)" "$(stat -c '%s %s' expected)"
	whole
}

# The kernel would replay the journal to the wrong places.
wrong_superblock() {
	filled 3
	printf '\x02' | poke $((SUPERBLOCK + 12))
	unchanged fails 6 "the wrong layout" open
	repair
	open
	whole
}

no_size_at_all() {
	filled 4 --device-size 1M
	drop_record
	head -c 4096 /dev/zero | poke "$SUPERBLOCK"
	fails 6 "Nothing gives the size.*a size of 1048576" repair
	open
	whole
	close
	drop_record
	printf '\x01' | poke $((SUPERBLOCK + 20))
	fails 1 "has room for only.*repair" open
	fails 6 "more than there is room for" repair
}

clean_journal() {
	filled 3
	head -c 512 /dev/zero | poke $((JOURNAL + 512))
	cp image damaged
	unchanged fails 6 "damaged journal.*gemcrypt-volume repair.*gemcrypt-rescue" open
	nothing_mapped
	rm -f repair.undo
	manual "Repair a volume that does not open"
	manual "Undo a repair"
	cmp image damaged
	repair
	open
	whole
}

damaged_journal() {
	crashed
	holds ADC

	echo "A block that no entry uses"
	zero $((JOURNAL + 2 * SECTION + 10 * 4096))
	says "3 sectors from the journal" repair
	holds ADC

	echo "The list with C: A is older, and D newer"
	zero $((JOURNAL + 2 * SECTION))
	fails 6 "bytes 4096 to 8191: the journal has other data.*unknown sectors" repair
	holds -D-

	echo "The same, but A's place fails its tag"
	zero $((JOURNAL + 2 * SECTION))
	zero $((DATA + 4096))
	fails 6 "unknown sectors" repair
	holds AD-

	echo "D's list, after all had reached its place: B must not come back"
	dd if=after of=image bs=4K skip=357 seek=357 count=100 conv=notrunc status=none
	zero $((JOURNAL + 3 * SECTION)) "$SECTION"
	fails 6 "bytes 8192 to 12287: the journal has other data" repair
	holds ADC

	echo "D's data, with its stamps intact, and its place failing too: B is all there is"
	poke $((JOURNAL + 3 * SECTION + 4096)) <<<flipped
	unchanged fails 6 "an entry fails its tag" open
	zero $((DATA + 2 * 4096))
	fails 6 "bytes 8192 to 12287: the last write is lost" repair
	holds -B-

	echo "All of it"
	zero "$SUPERBLOCK" $((4096 + 4 * SECTION))
	fails 6 "unknown sectors" repair
	holds ---
}

unreadable_journal() {
	crashed
	attach_loop
	disk $((JOURNAL / 512 + 100)) 1
	fails 6 "journal that cannot be read" open
	fails 1 "cannot write to" repair
	disk 8 0
	repair
	open
	says "all 65536 bytes pass" volume scrub data
	equal "$(dd if=/dev/mapper/data bs=1 skip=8192 count=1 status=none)" D
}

check "scrub tells a bad tag from a disk's error, and erases only the first" lists_and_erases
check "scrub erases a thousand ranges" every_other_sector
check "nothing is written under the wrong key" wrong_key
check "the manual finds the file" finds_the_file
check "a lost superblock" lost_superblock with-record
check "a lost superblock and no record" lost_superblock without-record --cipher nc1disk \
	--sector-size 512
check "a superblock that is plausible, but wrong" wrong_superblock
check "a volume whose size nothing gives" no_size_at_all
check "a damaged journal with nothing in it, and undoing its repair" clean_journal
check "what is replayed of a damaged journal" damaged_journal
check "a journal on a bad sector" unreadable_journal
finish
