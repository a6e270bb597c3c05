#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Headers that do not match their device: old ones, shared ones, and those that format replaces.

# shellcheck source=selftests/volume/lib.sh
. "$(dirname "$0")/lib.sh"

# Open a new volume of 256 KiB, with room to grow, and keep its header in "old".
open_small() {
	new_device 3
	format --device-size 256K
	head -c 32K image >old
	locate 0
	DATA=$DATA_AT
	open
}

# grown OPTION...: a volume of 256 KiB is resized and filled, and then gets its old header back.
grown() {
	open_small
	resize "$@"
	store_everywhere
	close
	recorded >true-size
	[ "$MARK" = yes ] || drop_end_mark
	poke 0 <old
}

# It opens at its true size, and only the sectors that were spoiled are missing.
is_whole() {
	fails 4 "fail authentication" rescue --force --skip-unreadable "$DEV" out
	cmp out expected
	open
	equal "$(size)" "$(<true-size)"
	volume scrub --erase -q data
	whole
}

damaged_edges() {
	grown "$@"
	spoil 64 $(($(<true-size) / 4096 - 1))
	is_whole
}

# Version 1.2.0 left no mark, so only the first sector may be damaged.
damaged_first_sector() {
	MARK=no grown
	spoil 64
	is_whole
}

no_mark_and_room_left() {
	MARK=no grown --device-size 1M
	unchanged fails 6 "nothing says how far.*repair" open
	fails 4 "nothing gives the size" rescue --verify "$DEV"

	locate 256
	failing "$DATA_AT"
	fails 6 "size is unknown" repair
	disk 8 0
	fails 6 "Nothing gives the size.*a size of 1048576" repair
	open
	whole
}

unreadable_beyond_the_record() {
	MARK=no grown
	locate 64
	disk $((RECORD_AT / 512)) 200
	fails 6 "size is unknown" open
	fails 4 "nothing gives the size" rescue --verify "$DEV"
}

# Only the old mark shows that the resize did not finish.
unreadable_mark() {
	new_device 3
	disk 8 0
	format --device-size 256K
	open
	locate 64
	dd if=image of=mark bs=1 skip="$RECORD_AT" count="$RECORD_SIZE" status=none
	head -c 32K image >old
	resize
	close
	poke 0 <old
	poke "$RECORD_AT" <mark
	failing "$RECORD_AT"
	fails 6 "size is unknown" repair
	disk 8 0
	open
	equal "$(size)" $((256 << 10))
}

# hide_mark SECTORS SPOILED...: grow a volume of 64 sectors to SECTORS, and store nothing in the
# new part.  Then bring back its old header, and make the disk fail where its end mark is.
hide_mark() {
	open_small
	store_everywhere
	resize --device-size $(($1 * 4096))
	close
	poke 0 <old
	spoil "${@:2}"
	locate "$1"
	failing "$RECORD_AT"
	fails 4 "nothing gives the size" rescue --verify "$DEV"
}

# With its first new sector damaged, it looks like a resize that was cut short.
hidden_mark() {
	hide_mark 256 "$@"
	cp image before
	fails 6 "size is unknown" open
	fails 6 "size is unknown" repair
	fails 6 "size is unknown" reencrypt
	cmp image before
	disk 8 0
	open
	equal "$(size)" $((1 << 20))
}

hidden_mark_and_no_new_sector_passes() {
	hide_mark 72 {64..70}
	disk 8 0
	open
	equal "$(size)" $((72 << 12))
}

# The header says that a resize has begun.  The bad sector may be what stopped it.
hidden_mark_during_a_resize() {
	new_device 20
	format --device-size 16M
	locate 4100
	failing "$DATA_AT"
	open
	fails 1 "keeps its old size" resize --device-size 17M
	head -c 32K image >old
	disk 8 0
	resize --device-size 17M
	close
	poke 0 <old
	locate 4096
	poke "$DATA_AT" <<<tampered
	locate 4352
	failing "$RECORD_AT"
	fails 4 "nothing gives the size" rescue --verify "$DEV"
	says "cannot be read past" open
	equal "$(size)" $((16 << 20))
}

hidden_mark_past_a_damaged_sector() {
	grown --device-size 1M
	spoil 255
	locate 256
	failing "$RECORD_AT"
	fails 6 "size is unknown" repair
	disk 8 0
	is_whole
}

bad_sector_beside_the_end() {
	new_device 20
	disk 8 0
	format --device-size 16M
	locate 4096
	failing "$RECORD_AT"
	fails 4 "nothing gives the size" rescue --verify "$DEV"
	says "cannot be read past" open
	fails 1 "keeps its old size" resize
	close
	open
	equal "$(size)" $((16 << 20))
}

# It had written zeros, but for the first new sector, and had recorded nothing.
unfinished_resize_of_1_2() {
	open_small
	store_everywhere
	resize --device-size 1M
	close
	drop_end_mark
	poke 0 <old
	drop_end_mark
	says '^$' open
	equal "$(size)" $((256 << 10))
	resize
	whole
}

# The same, but it did finish, and the only data in the new part cannot be read.
hidden_data_and_no_mark() {
	open_small
	resize --device-size 1M
	dd if=/dev/urandom of=/dev/mapper/data bs=4K seek=150 count=1 oflag=direct status=none
	close
	drop_end_mark
	poke 0 <old
	spoil 64
	locate 150
	failing "$DATA_AT"
	fails 4 "nothing gives the size" rescue --verify "$DEV"
	cp image before
	fails 6 "repair" reencrypt
	cmp image before
	says "cannot be read past" open
	close
	disk 8 0
	fails 6 "Nothing gives the size.*a size of 1048576" repair
}

shared_header() {
	local name

	new_file 3
	rm -f header
	format --header header --device-size 256K
	open --header header
	store_everywhere
	close
	cp image twin
	cp image earlier
	truncate -s 4M image

	for name in image twin; do
		volume open "${KEY_FILE[@]}" --header header "$name" "$name"
	done
	for name in image twin; do
		volume resize -q "${KEY_FILE[@]}" --header header "$name"
		volume scrub "$name"
		volume close "$name"
	done
	says "data past" open --header header
	(($(size) > 5 << 19))
	resize --header header
	close

	DEV=earlier
	says "copy from before the resize" open --header header
	equal "$(size)" $((256 << 10))
	whole
	close
	rescue --header header earlier - | cmp - expected
	DEV=header unchanged says "in order" volume repair -q "${KEY_FILE[@]}" --header header earlier
}

header_in_use() {
	filled 2
	truncate -s 2M other
	rm -f header
	open
	DEV=other fails 5 "in use" format --header "$LOOP"
	DEV=other fails 5 "in use" format --header image
	cp image clone
	DEV=clone format
	whole
	close

	format --header header --offset 0
	open --header header
	cp header before
	DEV=other fails 5 "header of a volume that is open" format --header header
	DEV=header fails 5 "header of a volume that is open" format
	cmp header before
	close
	DEV=other format --header header
}

interrupted_format() {
	fails 137 "" under "pwrite64:signal=KILL:when=$1" -P "$DEV" \
		"$VOLUME" format -q "${CHEAP[@]}" "${KEY_FILE[@]}" --offset 2048 "${@:2}" "$DEV"
}

relabelled() {
	new_file 4
	interrupted_format 8
	cryptsetup config --label mine --subsystem theirs "$DEV"
	fails 4 "was cut short" open
	fails 6 "only partly formatted" volume inspect "$DEV"
	fails 6 "format --resume" repair
	fails 4 "was cut short" rescue --verify "$DEV"
	format --resume
	says "mine.*theirs" cryptsetup luksDump "$DEV"
	open
	: >expected
	whole
}

same_key() {
	filled 4 --volume-key-file /share/key
	cp image before
	: >expected
	format --volume-key-file /share/key --device-size 256K
	says '^$' open
	equal "$(size)" $((256 << 10))
	resize
	whole
	close

	cp before image
	fails 143 "has no header yet" under pwrite64:signal=TERM:when=1 -P "$DEV" \
		"$VOLUME" format -q "${CHEAP[@]}" "${KEY_FILE[@]}" --offset 2048 \
		--volume-key-file /share/key "$DEV"
	cp before image
	interrupted_format 9 --volume-key-file /share/key
	format --resume
	open
	whole
}

unbound_keyslot() {
	filled 2
	drop_record
	printf unbound >other
	cryptsetup luksAddKey -q --unbound --key-size 256 --key-slot 1 "${CHEAP[@]}" "$DEV" other
	unchanged fails 2 "no keyslot 1 for the volume's key" \
		volume attach data "$DEV" "$WORK/other" key-slot=1,headless

	keyctl new_session
	cryptsetup token import "$DEV" \
		<<<'{"type": "luks2-keyring", "keyslots": ["1"], "key_description": "unbound"}'
	keyctl padd user unbound @s <other
	volume open "$DEV" data <<<"" && fail "it opened"
	refused "" "${VOLUME%/*}/gemcrypt-rescue" --verify "$DEV" </dev/null
	nothing_mapped
}

MARK=yes
check "an old header, and damage at both ends of the new part" damaged_edges
check "the same on a device with room left" damaged_edges --device-size 1M
check "an old header and a damaged sector, with no end mark" damaged_first_sector
check "a size that nothing gives is never guessed in silence" no_mark_and_room_left
check "nor is one that cannot be read" unreadable_beyond_the_record
check "an end mark that cannot be read does not count as gone" unreadable_mark
check "nor does it keep a volume shut that has not grown" bad_sector_beside_the_end
check "nor does it make a finished resize look unfinished" hidden_mark 64
check "the same with a damaged last sector" hidden_mark 64 255
check "the same with no new sector left" hidden_mark_and_no_new_sector_passes
check "the same with a header from during the resize" hidden_mark_during_a_resize
check "nor does it let repair guess a smaller size" hidden_mark_past_a_damaged_sector
check "a resize that version 1.2.0 left unfinished" unfinished_resize_of_1_2
check "data that cannot be read does not make a resize look unfinished" hidden_data_and_no_mark
check "copies that share a header keep their own sizes" shared_header
check "format leaves a header that is in use alone" header_in_use
check "a new label does not hide an unfinished format" relabelled
check "formatting with the same key brings no data back" same_key
check "an unbound keyslot opens nothing" unbound_keyslot
finish
