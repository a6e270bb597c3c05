#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Torn and damaged journals, a repair that is cut short, and undoing one.

# shellcheck source=selftests/volume/lib.sh
. "$(dirname "$0")/lib.sh"

# rescued STATUS LETTERS: as holds, for gemcrypt-rescue
rescued() {
	local status=0

	rescue --skip-unreadable "$DEV" - >out || status=$?
	equal "$status $(letters out)" "$1 $2"
}

# As crashed, but the kernel had also copied all four writes to their places.
crashed_late() {
	crashed
	dd if=after of=before bs=4K skip=357 seek=357 conv=notrunc status=none
	cp before image
}

# What luksSuspend and luksResume do
nap() {
	dmsetup suspend data
	dmsetup suspend data_dif
	dmsetup resume data_dif
	dmsetup resume data
}

# D's entry is the fourth section's first.
wrong_sector_number() {
	local byte

	crashed_late
	# Another sector of the volume, the middle of one, and one past the device's end
	for byte in '0 \x50' '0 \x11' '4 \x01'; do
		printf '%b' "${byte#* }" | poke $((JOURNAL + 3 * SECTION + ${byte% *}))
		unchanged fails 6 "damaged journal" open
		rescued 4 ADC
		fails 6 "bytes 8192 to 12287: the journal has other data.*unknown sectors" repair
		holds ADC
	done
}

bad_copy_of_a_good_sector() {
	crashed_late
	poke $((JOURNAL + 3 * SECTION + 4096)) <<<flipped
	rescued 0 ADC
	unchanged fails 6 "an entry fails its tag" open
	repair
	holds ADC
}

# C's block is lost, and its entry now names the sector that D overwrote.
lost_block_seems_overwritten() {
	crashed
	zero $((JOURNAL + 2 * SECTION + 4096))
	printf '\x10' | poke $((JOURNAL + 2 * SECTION))
	rescued 4 AD-
	fails 6 "unknown sectors" repair
	holds AD-
}

# Its list shows which sector D was for, so A and C are not in doubt.
lost_block() {
	crashed
	zero $((JOURNAL + 3 * SECTION + 4096))
	rescued 4 ABC
	fails 6 "bytes 8192 to 12287: the last write is lost.The tags" repair
	holds ABC
}

only_list_lost() {
	new_file 52
	format --device-size 64K
	open
	put 1 A
	cp image before
	close
	cp before image
	zero "$JOURNAL" 4096
	rescued 4 ---
	fails 6 "unknown sectors" repair
}

# After a suspend, the sections that were written come before the empty ones.
list_lost_after_a_suspend() {
	new_file 67
	format --device-size 64K
	open
	put 1 A
	nap
	put 2 B
	put 2 D
	put 3 C
	cp image crashed
	close
	dd if=crashed of=image bs=4K skip=257 seek=257 count=125 conv=notrunc status=none
	zero $((JOURNAL + 2 * SECTION))
	fails 6 "unknown sectors" repair
	holds ADC
}

# The list arrives, and the last sector of the block does not.
torn_after_a_suspend() {
	local last=$(((JOURNAL + SECTION + 8192) / 512 - 1))

	new_file 52
	format --device-size 64K
	open
	put 2 A
	nap
	cp image earlier
	put 2 B
	cp image before
	close
	cp before image
	holds -B-
	dd if=earlier of=before bs=512 skip="$last" seek="$last" count=1 conv=notrunc status=none
	cp before image
	rescued 0 -A-
	holds -A-
}

# Each read fails in turn, once or twice running.  B must never replace D.
failed_reads() {
	local n when

	crashed_late
	zero $((JOURNAL + 3 * SECTION))
	cp image before
	strace -o trace -P image -e trace=pread64 "$VOLUME" repair -q "${KEY_FILE[@]}" image || true
	grep -n ", $((DATA + 8192))) " trace >reads
	while IFS=: read -r n _; do
		for when in "$n" "$n..$((n + 1))"; do
			cp before image
			refused "" under "pread64:error=EIO:when=$when" -P image \
				"$VOLUME" repair -q "${KEY_FILE[@]}" image
			repair || equal $? 6
			holds ADC
		done
	done <reads
}

unreadable_writes() {
	local at

	crashed
	attach_loop
	# D's list, and its block
	for at in $((JOURNAL + 3 * SECTION)) $((JOURNAL + 3 * SECTION + 4096)); do
		failing "$at"
		fails 6 "cannot be read where its last writes may lie" repair
		cmp image before
	done
	rescued 4 ABC

	# The journal is sound, but the kernel could not replay it.
	disk $((DATA / 512 + 16)) 1
	fails 1 "cannot write to" repair
	disk 8 0
	repair
	holds ADC
}

# The kernel copies B over D, and gives up at C, before it has come to D again.
stopped_replay() {
	crashed_late
	attach_loop
	disk $((DATA / 512 + 24)) 1
	fails 1 "could not write to" open
	disk 8 0
	cp image before
	rescued 0 ADC
	holds ADC

	cp before image
	zero $((JOURNAL + 3 * SECTION + 4096))
	fails 6 "bytes 8192 to 12287: the last write is lost" repair
	holds ABC
}

# Version 1.2.0's resize could leave such a write, to a bad sector in the new part.
write_past_the_end() {
	new_device 52
	format --device-size 128K
	cryptsetup token export --token-id 31 "$DEV" | sed s/131072/65536/ >record.json
	open
	dd if=/dev/zero of=/dev/mapper/data bs=4K seek=20 count=1 conv=fsync status=none
	cp image before
	close
	cp before image
	drop_record
	locate 16
	zero "$RECORD_AT" "$RECORD_SIZE"
	cryptsetup token import --token-id 31 "$DEV" <record.json
	locate 20
	failing "$DATA_AT"
	fails 1 "could not write to" open
	repair
	holds ---
}

# killed_repair CALL N OPTION...: fail if it makes fewer such calls.
killed_repair() {
	local status=0

	under "$1:signal=KILL:when=$2" "$VOLUME" repair -q "${@:3}" image || status=$?
	[ "$status" = 137 ]
}

repair_again() {
	local call n

	crashed
	zero $((JOURNAL + 2 * SECTION))
	cp image before
	for call in pwrite64 fsync; do
		for ((n = 1; ; n++)); do
			rm -f undo
			cp before image
			killed_repair "$call" "$n" "${KEY_FILE[@]}" --undo-file undo || break
			rescued 4 -D-
			fails 6 "unknown sectors" repair --undo-file undo
			cp image repaired
			volume repair -q --undo undo image
			cmp image before
			cp repaired image
			holds -D-
		done
		((n > 4)) || fail "only $n calls"
	done
}

# E, in the first section, is newer than B and D in later ones.  It begins the ring's fourth
# lap, which has the same stamps as the empty sections that repair writes.
wrapped() {
	local n

	new_file 52
	format --device-size 64K
	open
	for n in {1..9}; do
		put 1 A
	done
	put 2 B
	put 3 C
	put 2 D
	put 2 E
	cp image crashed
	close
	dd if=crashed of=image bs=4K skip=257 seek=257 count=100 conv=notrunc status=none
	cp image before
}

lost_note() {
	local n

	wrapped
	for ((n = 1; ; n++)); do
		rm -f undo
		killed_repair pwrite64 "$n" "${KEY_FILE[@]}" --undo-file undo || break
		zero "$JOURNAL"
		repair || equal $? 6
		holds AEC
	done
	((n > 8)) || fail "only $n calls"
}

# Without a superblock, the layout is found by the stamps at the ends of the journal's sectors.
stamps_or_superblock() {
	local n

	crashed
	zero "$SUPERBLOCK"
	cp image before
	for ((n = 1; ; n++)); do
		rm -f undo
		killed_repair pwrite64 "$n" "${KEY_FILE[@]}" --undo-file undo || break
		(($(peek "$SUPERBLOCK" 4) || $(peek $((JOURNAL + SECTION - 4)) 4))) ||
			fail "call $n left neither"
		repair
		holds ADC
	done
	((n > 8)) || fail "only $n calls"
}

# lost_note_of_an_undo SET-UP LETTERS: the last write before each kill misses the first section,
# as it may in a power cut.  rescue must then give those letters, or report a loss.
lost_note_of_an_undo() {
	local n

	"$1"
	rm -f undo
	repair --undo-file undo
	cp image repaired
	cp image latest
	for ((n = 1; ; n++)); do
		cp latest earlier
		cp repaired image
		killed_repair pwrite64 "$n" --undo undo || break
		cp image latest
		dd if=earlier of=image bs=4K skip=257 seek=257 count=25 conv=notrunc status=none
		zero "$JOURNAL"
		rescue --skip-unreadable "$DEV" - >out || { equal $? 4 && continue; }
		equal "$(letters out)" "$2"
	done
	((n > 4)) || fail "only $n calls"
}

undo_again() {
	local n

	crashed
	zero $((JOURNAL + 2 * SECTION))
	cp image before
	rm -f undo
	fails 6 "" repair --undo-file undo
	cp image repaired
	for ((n = 1; ; n++)); do
		cp repaired image
		killed_repair pwrite64 "$n" --undo undo || break
		((n == 1)) || fails 6 "repair was cut short" open
		volume repair -q --undo undo image
		cmp image before
	done
	((n > 4)) || fail "only $n calls"
}

undo_refuses() {
	local option

	crashed
	zero $((JOURNAL + 2 * SECTION))
	rm -f undo
	fails 6 "" repair --undo-file undo
	cp image repaired
	unchanged fails 1 "nothing was changed" volume repair --undo undo image <<<no
	unchanged fails 4 "not an undo file" volume repair -q --undo /share/data image
	head -c -1 undo >short
	unchanged fails 1 "incomplete or damaged" volume repair -q --undo short image
	for option in --batch-mode --integrity-no-journal; do
		cp repaired image
		open "$option"
		put 5 E
		close
		unchanged fails 1 "has changed since" volume repair -q --undo undo image
	done

	# That file is from a repair that has finished, so another must not take it over.
	zero "$SUPERBLOCK"
	unchanged fails 1 "cannot create undo" repair --undo-file undo

	cp repaired image
	open --readonly
	close
	volume repair -q --undo undo image
	format
	unchanged fails 4 "not an undo file" volume repair -q --undo undo image
}

check "a flipped bit in an entry's sector number rolls nothing back" wrong_sector_number
check "a bad entry does not cost a sector that has reached its place" bad_copy_of_a_good_sector
check "a lost block costs only its own write" lost_block
check "a lost block that seems overwritten is still reported" lost_block_seems_overwritten
check "the loss of the only list is reported" only_list_lost
check "so is the loss of a list after a suspend" list_lost_after_a_suspend
check "a torn write after a suspend costs only itself" torn_after_a_suspend
check "a failed read never lets an older write in" failed_reads
check "repair gives up no write that it could not read or place" unreadable_writes
check "a replay that the disk stops leaves the newest write in the journal" stopped_replay
check "a write past the end does not keep a volume shut" write_past_the_end
check "a killed repair can be run again, remembers its loss, and can be undone" repair_again
check "if its note is then destroyed, no older write comes back" lost_note
check "nor does a killed undo then lose writes in silence" lost_note_of_an_undo crashed ADC
check "nor does it bring older ones back" lost_note_of_an_undo wrapped AEC
check "a killed repair leaves the layout to be found" stamps_or_superblock
check "a killed undo can be run again" undo_again
check "undo refuses a volume that has changed, and a wrong file" undo_refuses
finish
