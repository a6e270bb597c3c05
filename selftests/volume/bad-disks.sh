#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# resize, scrub and repair on a disk that fails, and under kills.  None may make a volume worse.

# shellcheck source=selftests/volume/lib.sh
. "$(dirname "$0")/lib.sh"

# An open volume of 256 KiB that is full of data, on a device of that many MiB which can fail
small_volume() {
	new_device "$1"
	disk 8 0
	format --device-size 256K
	open
	store_everywhere
}

flip() {
	printf '%b' "\\x$(printf %x $(($(peek "$1" 1) ^ 1)))" | poke "$1"
}

bad_sector_in_the_new_part() {
	local at

	small_volume 12
	# Near the old end, far from it, and among the tags that are written last
	for at in "$(locate 70 && echo "$DATA_AT")" "$(locate 2400 && echo "$DATA_AT")" \
		"$(locate 600 && echo "$RECORD_AT")"; do
		failing "$at"
		fails 1 "data keeps its old size" resize
		equal "$(size)" $((256 << 10))
		whole
		close
		open
	done
	disk 8 0
	resize
	whole
}

# The reload is a child process, which strace counts apart.
any_write_of_resize_fails() {
	local call n

	small_volume 2
	close
	cp image before
	for call in pwrite64 fsync; do
		for ((n = 1; n <= 6; n++)); do
			cp before image
			open
			if under "$call:error=EIO:when=$n" -f "$VOLUME" resize "${KEY_FILE[@]}" data; then
				(($(size) > 256 << 10))
			fi
			whole
			close
			open
			whole
			resize
			whole
			close
		done
	done
}

full_file_system() {
	mkdir -p small
	mount -t tmpfs -o size=3M small small
	defer umount small
	new_file 1
	DEV=small/image
	truncate -s 8M "$DEV"
	fails 1 "No space left.*is unfinished" format
	truncate -s 0 "$DEV"
	truncate -s 8M "$DEV"
	format --device-size 256K
	open
	store_everywhere
	fails 1 "a write failed.*keeps its old size" resize
	store_everywhere
	whole
}

# The kernel has the last tags in its cache, and has yet to write them.
resize_beside_new_writes() {
	small_volume 3
	store_everywhere
	resize
	dd if=expected of=/dev/mapper/data bs=4K skip=63 seek=63 oflag=direct conv=fsync status=none
	close
	open
	whole
}

resize_and_suspend() {
	small_volume 3
	mkfifo later
	defer rm later
	fails 5 "data is suspended" "$VOLUME" resize --key-file later data &
	exec 3>later
	cryptsetup luksSuspend data
	cat /share/passphrase >&3
	exec 3>&-
	wait $!
	says "Suspended" dmsetup info -c -o suspended data
	close
	open
	resize
	whole
}

# With -f the kill may hit the child, while the volume is suspended.
killed_resize_closes() {
	local n frozen=0

	small_volume 2
	close
	cp image before
	for ((n = 1; ; n++)); do
		cp before image
		open
		under "ioctl:signal=KILL:when=$n" -f -P /dev/mapper/control \
			"$VOLUME" resize "${KEY_FILE[@]}" data && break
		close
		open
		whole
		close
	done
	close
	for ((n = 1; n <= 4; n++)); do
		cp before image
		open
		under "pwrite64:signal=KILL:when=$n" -f "$VOLUME" resize "${KEY_FILE[@]}" data || true
		[[ $(dmsetup info -c -o suspended data_dif) != *Suspended* ]] || frozen=$((frozen + 1))
		((frozen % 2)) && resize
		close
		open
		whole
		close
	done
	((frozen > 1)) || fail "only $frozen kills hit the suspended device"
}

cached_tags() {
	small_volume 2
	volume scrub data
	locate 5
	DEV=image zero "$RECORD_AT" "$RECORD_SIZE"
	fails 6 "^bytes 20480 to 24575: bad tag" volume scrub data
}

# The disk returns the right tag again by the time that the user has said YES.
erase_asks_the_disk_twice() {
	small_volume 2
	volume scrub data
	locate 5
	flip "$RECORD_AT"
	mkfifo later
	defer rm later
	volume scrub --erase data <later >log 2>&1 &
	exec 3>later
	timeout 300 sh -c 'until grep -q YES log; do sleep 0.1; done'
	flip "$RECORD_AT"
	echo YES >&3
	wait $! && fail "it exited with 0"
	says "bad tag.*erased 0 bytes.*another answer" cat log
	whole
}

erase_needs_its_list_and_a_sound_disk() {
	small_volume 2
	volume scrub data
	locate 5
	flip "$DATA_AT"
	# shellcheck disable=SC2016 # that shell expands it
	fails 1 "cannot write the report" sh -c '"$0" scrub --erase -q data >/dev/full' "$VOLUME"
	fails 1 "cannot write to /dev/(dm-0|mapper/disk):" \
		under pwrite64:error=EIO -P /dev/dm-0 -P "$DEV" "$VOLUME" scrub --erase -q data
	fails 6 "bytes 20480 to 24575: bad tag" volume scrub data
}

# A new table would believe either, and a suspend would write to the journal.
damage_under_an_open_volume() {
	small_volume 2
	close
	open
	flip $((SUPERBLOCK + 9))
	fails 6 "wrong layout.*cannot be checked" volume scrub data
	fails 6 "wrong layout" resize
	flip $((SUPERBLOCK + 9))
	whole

	flip $((JOURNAL + 511))
	fails 6 "damaged journal.*repair" resize
	fails 6 "damaged journal.*cannot be checked" volume scrub --erase -q data
	whole

	store_everywhere
	failing $((JOURNAL + 8192))
	fails 6 "journal that cannot be read" volume scrub data
	whole
}

shortened_journal() {
	local option

	small_volume 40
	close
	for option in --batch-mode --integrity-no-journal; do
		open "$option"
		flip $((SUPERBLOCK + 12))
		fails 6 "wrong layout" volume scrub data
		flip $((SUPERBLOCK + 12))
		volume scrub data
		close
	done
}

end_of_the_superblock() {
	small_volume 2
	close
	failing $((SUPERBLOCK + 1536))
	fails 6 "superblock that cannot be read" open
	fails 6 "superblock that cannot be read" volume inspect "$DEV"
	fails 1 "a dm-integrity superblock.*cannot write to" repair
	rescue "$DEV" - | cmp - expected
}

bad_samples() {
	filled 2 --device-size 256K
	# shellcheck disable=SC2046 # a list of numbers
	locate 0 && DATA=$DATA_AT spoil $(seq 0 62)
	says "in order" repair
	open
	dd if=/dev/mapper/data bs=4K skip=63 iflag=direct status=none | cmp - expected 0 $((63 * 4096))
}

dead_disk() {
	small_volume 2
	close
	locate 0
	disk $((RECORD_AT / 512)) 32
	fails 6 "no sector of $DEV can be read" open
	fails 6 "last sector cannot be read" volume inspect "$DEV"
}

check "a bad sector in the new part leaves the volume as it was" bad_sector_in_the_new_part
check "so does any other write that fails" any_write_of_resize_fails
check "so does a full file system" full_file_system
check "the kernel's cached tags do not undo a resize" resize_beside_new_writes
check "resize leaves a suspended volume suspended" resize_and_suspend
check "after any kill of resize, the volume closes" killed_resize_closes
check "scrub reads the tags from the disk" cached_tags
check "a sector is erased only if it fails twice" erase_asks_the_disk_twice
check "nothing is erased without a list, or where the disk takes no write" \
	erase_needs_its_list_and_a_sound_disk
check "a superblock or journal that was damaged meanwhile is not reloaded" \
	damage_under_an_open_volume
check "nor is one that gives too short a journal" shortened_journal
check "the end of the superblock cannot be read" end_of_the_superblock
check "one good sector shows that the key fits" bad_samples
check "a disk that cannot be read is not taken for a wrong key" dead_disk
finish
