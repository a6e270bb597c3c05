#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The size record, format --device-size and --resume, and resize.

# shellcheck source=selftests/volume/lib.sh
. "$(dirname "$0")/lib.sh"

PROGRAM=(with-libcryptsetup "$VOLUME")

gemcrypt-volume() {
	[ "$1" != format ] || set -- "$@" "${CHEAP[@]}" --offset 2048
	volume "$@" -q "${KEY_FILE[@]}"
}

# enlarge MEBIBYTES: the new part holds rubbish, as on a disk that has been used.
enlarge() {
	head -c "$1M" /dev/urandom >>image
	[ "$DEV" = "$WORK/image" ] || losetup --set-capacity "$DEV"
}

# inspects STATUS PATTERN OPTION...
inspects() {
	fails "$1" "$2" volume inspect "${@:3}" "$DEV"
}

# Close it, and see that rescue and two more opens find the same size and data.
stays() {
	local before

	before=$(size)
	whole
	close
	rescue "$@" "$DEV" - | cmp - padded
	open "$@"
	close
	open "$@"
	equal "$(size)" "$before"
	whole
}

from_manual() {
	local job

	new_file 12
	SIZE=4M manual "Start small on a large disk"
	open
	equal "$(size)" $((4 << 20))
	mkfs.ext4 -q -b 4096 -O ^has_journal /dev/mapper/data
	mount /dev/mapper/data /mnt
	defer umount /mnt
	truncate -s 14M image
	# It goes on until it is told to stop, so it spans both commands.
	until [ -e stop ]; do
		fio --name=busy --directory=/mnt --size=512K --rw=randwrite --direct=1 --fsync=16 \
			--verify=crc32c --verify_fatal=1 --verify_state_save=0 --loops=2 >fio.log
		touch started
	done &
	job=$!
	defer rm stop started
	until [ -e started ]; do
		kill -0 "$job"
		sleep 0.2
	done
	manual "Grow a volume"
	says "all $(size) bytes pass" volume scrub data
	touch stop
	wait "$job"
	(($(size) > 12 << 20 && $(stat -f -c '%b * %S' /mnt) > 11 << 20))
	equal "$(recorded)" "$(size)"
	umount /mnt
	e2fsck -fn /dev/mapper/data
	nothing_but_data
}

nothing_but_data() {
	equal "$(dmsetup ls | cut -f 1 | grep -vx disk | sort | xargs)" "data data_dif"
}

# The host gives the images to version 1.1.0's rescue.
step_by_step() {
	new_file 5
	format --sector-size "$1" --device-size 256K
	open
	store_everywhere
	stays
	cp "$DEV" "/share/part-$1.img"
	cp expected "/share/part-$1.plaintext"

	fails 1 "cannot shrink" resize --device-size 128KiB
	fails 4 "room for a volume of only" resize --device-size 1T
	fails 2 "no keyslot" resize --key-file /share/key
	says "already" resize --device-size 512S
	resize --device-size 512k
	equal "$(size)" $((512 << 10))
	stays
	enlarge 1
	resize
	says "all that its device has room for" resize
	stays
	close
	cp "$DEV" "/share/grown-$1.img"
	cp padded "/share/grown-$1.plaintext"
}

enlarged_device() {
	new_file 2
	format
	[ "$1" = with-record ] || drop_record
	cp "$DEV" /share/new.img
	rescue "$DEV" - >/share/new.plaintext
	cp /share/new.plaintext expected
	enlarge 1
	[ "$1" = with-record ] || inspects 6 "about to grow"
	open
	equal "$(size) $(recorded)" "$(stat -c '%s %s' expected)"
	stays
	inspects 0 "it has $(size) bytes"
}

# Version 1.1.0 opened it twice after its device was enlarged.
grown_already() {
	new_file 2
	format --header header --offset 0
	defer rm header
	SUPERBLOCK=0 drop_record header
	open --header header
	store_everywhere
	close
	truncate -s 3M image
	DEV=header unchanged says "has been enlarged.*resize" \
		volume open "${KEY_FILE[@]}" --header header image data
	close
	inspects 6 "have grown" --header header
	says "may have grown.*scrub" open --header header
	inspects 6 "have grown" --header header
	fails 4 "detached header: give --header" resize
	fails 6 "scrub --erase" resize --header header
	volume scrub --erase -q data
	resize --header header
	equal "$(recorded header)" "$(size)"
	stays --header header
}

cannot_record() {
	new_file 2
	format
	python3 -c 'import sys; from shared import luks
luks.edit(sys.argv[1], "tokens", {n: {"type": "other", "keyslots": []} for n in range(32)})' "$DEV"
	says "cannot record the volume's size.*No space" open
	store
	close
	enlarge 1
	open
	fails 1 "cannot record" resize
	stored
	close

	# Loading a header mends its second copy, unless the library is told not to.
	cp image backup
	dd if=/dev/zero of=backup bs=16K seek=1 count=1 conv=notrunc
	DEV=backup unchanged volume open "${KEY_FILE[@]}" --header backup image data
	rm backup
}

# As if a resize was killed after its last write, and before it recorded the size
resize_after_an_unrecorded_one() {
	new_file 3
	format --device-size 64K
	cp image before
	open
	store_everywhere
	dmsetup table data >old-table
	resize --device-size 128K
	dd if=before of=image bs=32K count=1 conv=notrunc
	cryptsetup luksDump -q --dump-volume-key --volume-key-file key "${KEY_FILE[@]}" image
	sed "s/:32:[^ ]*/$(xxd -p -c 32 key)/" old-table | dmsetup reload data
	rm key
	dmsetup resume data
	fails 1 "give --device-size 131072 or more" resize --device-size 96K
	strace -o trace -e trace=pwrite64 "$VOLUME" resize "${KEY_FILE[@]}" --device-size 256K data
	locate 32
	says ", 131072, $DATA_AT\) = 131072$" grep pwrite64 trace
	stays
}

old_header() {
	new_file 6
	format --device-size 512K
	rm -f backup
	cryptsetup luksHeaderBackup "$DEV" --header-backup-file backup
	open
	store_everywhere
	resize --device-size 3M
	close
	cryptsetup luksHeaderRestore -q "$DEV" --header-backup-file backup
	says "data past the 524288 bytes.*reading 3145728" rescue --verify "$DEV"
	says "data past the 524288 bytes.*all 3145728 are opened.*repair" open
	stays
	close
	says "a size of 3145728 bytes.*which has 524288" repair
	says '^$' open
}

flipped_size() {
	new_file 4
	format
	drop_record
	open
	store_everywhere
	close
	drop_record
	printf '\x04' | poke $((SUPERBLOCK + 17))
	rescue "$DEV" - | cmp - expected
	says "data past" open
	whole
	equal "$(size) $(recorded)" "$(stat -c '%s %s' expected)"
}

format_with_hmac() {
	cryptsetup luksFormat -q "${CHEAP[@]}" "${KEY_FILE[@]}" --offset 2048 --key-size 256 \
		--sector-size 4096 --cipher 'daryainoor(aes)-random' --integrity hmac-sha256 "$DEV"
}

# by_cryptsetup COMMAND...: the command formats a volume, and cryptsetup opens it.
by_cryptsetup() {
	new_device 5
	"$@"
	cryptsetup open "${KEY_FILE[@]}" "$DEV" data
	store_everywhere
	inspects 0 "it has $(size) bytes"
	enlarge 2
	inspects 6 "about to grow"
	fails 1 "does not go with" resize --device-size 5M
	# cryptsetup goes by the superblock, so that must not change before the sectors are there.
	fails 1 "keeps its old size" under pwrite64:error=EIO "$VOLUME" resize "${KEY_FILE[@]}" data
	equal "$(peek $((SUPERBLOCK + 16)) 8)" $(($(size) / 512))
	resize
	(($(size) > $(stat -c %s expected)))
	inspects 0 "it has $(size) bytes"
	cryptsetup close data
	cryptsetup open "${KEY_FILE[@]}" "$DEV" data
	whole
	volume scrub data
	cryptsetup close data
	rescue "$DEV" - | cmp - padded
}

# The disk fails a little over 20 MiB in, and the header notes that those are done.
format_resumes() {
	new_device 24
	disk 45000 8
	fails 1 "write failed.*format --resume" format --device-size 22M
	disk 45000 0
	fails 1 "begun with other options" format --resume --sector-size 512
	says "going on from byte 20971520" manual "Finish a format"
	says "had finished" format --resume
	open
	: >expected
	equal "$(size)" $((22 << 20))
	whole
}

resize_resumes() {
	local status=0

	new_file 22
	format --device-size 64K
	open
	store_everywhere
	under pwrite64:signal=TERM:when=1 "$VOLUME" resize "${KEY_FILE[@]}" data 2>log || status=$?
	equal "$status" 143
	says "interrupted: data keeps its old size" cat log
	nothing_but_data
	equal "$(size)" 65536
	stays
	fails 1 "written further than that before: give --device-size 12648448" \
		resize --device-size 10M
	says "going on from byte 12648448" resize
	whole
}

# Another program mapped the whole device, and wrote far past the record.
keeps_good_sectors() {
	new_file 3
	format --cipher nc1disk
	open
	store_everywhere
	close
	truncate -s 24M image
	cryptsetup open "${KEY_FILE[@]}" "$DEV" data
	cryptsetup close data
	inspects 6 "have grown"
	cryptsetup open "${KEY_FILE[@]}" "$DEV" data
	for file in /dev/mapper/data expected; do
		dd if=/share/data of="$file" bs=8K seek=$((($(stat -c %s expected) >> 13) + 40)) \
			conv=notrunc,fsync
	done
	cryptsetup close data
	fails 4 "data past" rescue --skip-unreadable "$DEV" salvage
	cmp -n "$(stat -c %s expected)" expected salvage
	rm salvage
	open
	resize
	whole
}

# So did dmsetup with KC-XAES, where no sample finds it.
keeps_a_lone_sector() {
	new_file 3
	format --device-size 64K --volume-key-file /share/key
	enlarge 12
	open
	store_everywhere
	dmsetup table data_dif | sed 's/^0 128 /0 24000 /' | dmsetup reload data_dif
	dmsetup resume data_dif
	dmsetup table data | sed "s/^0 128 /0 24000 /; s/:32:[^ ]*/$(xxd -p -c 32 /share/key)/" |
		dmsetup create longer
	for file in /dev/mapper/longer expected; do
		dd if=/share/data of="$file" bs=4K count=1 seek=2000 conv=notrunc,fsync
	done
	dmsetup remove longer
	resize
	whole
}

twice_and_killed() {
	local n

	new_file 3
	format --device-size 64K
	open
	store_everywhere
	mkfifo later
	defer rm later
	"$VOLUME" resize --key-file later --device-size 128K data &
	exec 3>later
	fails 5 "being resized already" resize
	fails 5 "in use" volume scrub --erase -q data
	cat /share/passphrase >&3
	exec 3>&-
	wait $!
	for ((n = 2; ; n += 3)); do
		killed_at "$n" "$VOLUME" resize "${KEY_FILE[@]}" data || break
		whole
	done
	(($(size) > 1 << 20))
	nothing_but_data
	stays
}

options() {
	new_file 2
	format
	says "WARNING: data has its journal off" open --integrity-no-journal --perf-same_cpu_crypt \
		--perf-submit_from_crypt_cpus --perf-no_read_workqueue --perf-no_write_workqueue \
		--perf-high_priority
	store
	enlarge 1
	resize
	says "journal: +no" volume status data
	says "same_cpu_crypt .*submit_from_crypt_cpus no_read_workqueue no_write_workqueue" \
		dmsetup table data
	close
	python3 -c 'import sys; from shared import luks
luks.edit(sys.argv[1], "config.flags", ["no-journal", "no-read-workqueue"])' "$DEV"
	says "journal off" open
	says " 3 no_read_workqueue " dmsetup table data
	stored
}

check "the manual's commands, with fio at work" from_manual
check "a volume grows step by step, and never shrinks" step_by_step 4096
check "the same with 512-byte sectors" step_by_step 512
check "an enlarged device leaves a volume of 1.1.0 as it was" enlarged_device without-record
check "an enlarged device leaves a new volume as it was" enlarged_device with-record
check "a volume that has grown already is mended" grown_already
check "open needs no record, and never writes to --header" cannot_record
check "resize goes on from one that was not recorded" resize_after_an_unrecorded_one
check "an old header truncates nothing" old_header
check "a flipped bit in the superblock's size truncates nothing" flipped_size
check "nc1disk, opened by cryptsetup" by_cryptsetup format --cipher nc1disk
check "DaryaiNoor with HMAC" by_cryptsetup format_with_hmac
check "format goes on where a failing disk stopped it" format_resumes
check "resize goes on where a signal stopped it" resize_resumes
check "resize keeps data that lies past the volume's end" keeps_good_sectors
check "resize keeps a lone sector of KC-XAES there" keeps_a_lone_sector
check "a second resize, and a killed one" twice_and_killed
check "cryptsetup's options for speed" options
finish
