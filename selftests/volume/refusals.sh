#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What could destroy data, or leave a mapping behind.  KILL_STEP=1 tries a kill at every step.

# shellcheck source=selftests/volume/lib.sh
. "$(dirname "$0")/lib.sh"

KILL_STEP=${KILL_STEP:-3}

asking() {
	volume format "${CHEAP[@]}" --offset 2048 "$DEV"
}

unconfirmed() {
	fails 1 "holds ext4, labelled 'photos'.*nothing was changed" asking <<<yes
	fails 1 "nothing was changed" asking <<<$'YES!\npassphrase'
	fails 1 "nothing was changed" asking </dev/null
	fails 1 "passphrase is empty" asking <<<$'YES\n'
}

bad_requests() {
	fails 1 "cannot read a key" format --key-file absent
	fails 1 "cannot read a key" format --volume-key-file /share/passphrase
	fails 1 "costs do not suit" format --pbkdf-force-iterations 1
	fails 1 "cannot make a" format --offset 128
	fails 4 "too small" format --offset 4096
	fails 4 "too small" format --offset 4000
	fails 1 "would overwrite the key" format --key-file "$DEV"
	fails 1 "names the device itself" format --header "$DEV"
	fails 1 "cannot create" format --header absent/header
	fails 4 "room for a volume of only" format --device-size 1G
	fails 1 "does not go with nc1disk" format --cipher nc1disk --device-size 8K
	fails 4 "no valid LUKS2 header" format --resume
	nothing_mapped
}

over_a_file_system() {
	new_file 2
	mkfs.ext4 -q -O ^has_journal -L photos "$DEV"
	unchanged "$1"
}

unsuitable_devices() {
	new_device 2 --sector-size 4096
	fails 1 "at least 4096" format --sector-size 512
	blockdev --setro "$DEV"
	defer blockdev --setrw "$DEV"
	fails 4 "is read-only" format
	DEV=/dev/null fails 4 "neither a block device nor a file" format
	DEV=absent fails 4 "No such file" format
	cmp -n 2M "$DEV" /dev/zero
}

in_use() {
	new_device 2
	mkfs.ext4 -q -O ^has_journal "$DEV"
	mount -r "$DEV" /mnt
	defer umount /mnt
	unchanged fails 5 "is in use" format
	DEV=image unchanged fails 5 "in use by a loop device" format
	umount /mnt

	format
	open
	store
	fails 5 "is in use" format
	fails 5 "is in use" volume open "${KEY_FILE[@]}" "$DEV" again
	fails 5 "exists already" open
	fails 5 "is in use, and stays open" volume close data </dev/mapper/data
	stored
	volume close /dev/mapper/data
	fails 4 "not open" volume close data
	fails 4 inactive volume status data
}

# The second copy of a GPT lies at the very end.
old_signatures() {
	new_file 4
	sfdisk -q "$DEV" <<<"label: gpt"
	format
	equal "$(wipefs --noheadings -O TYPE "$DEV" | sort -u)" crypto_LUKS
}

# The signal comes after the header, which is the sixth write.
cut_short() {
	local status=0

	new_file 24
	under "pwrite64:signal=$1:when=9" -P "$DEV" \
		"$VOLUME" format -q "${CHEAP[@]}" "${KEY_FILE[@]}" --offset 2048 "$DEV" 2>log || status=$?
	equal "$(kill -l "$status")" "$1"
	[ "$1" = KILL ] || says "interrupted: .* is unfinished" cat log
	nothing_mapped
	fails 4 "was cut short.*format --resume" open
	says "was cut short" open --readonly
}

failing_disk() {
	new_device 4
	dmsetup create failing <<<"0 6144 linear $DEV 0"$'\n'"6144 128 error"$'\n'"6272 1920 zero"
	DEV=/dev/mapper/failing
	fails 1 "is unfinished" format
	fails 4 "was cut short" open
	dmsetup remove failing
	nothing_mapped
}

# To say that there is no header would invite a format.
unreadable_header() {
	local action

	new_device 2
	format
	dmsetup create failing <<<"0 2048 error"$'\n'"2048 2048 linear $DEV 2048"
	DEV=/dev/mapper/failing
	for action in open repair reencrypt; do
		fails 4 "cannot read the header of $DEV: Input/output error" "$action"
	done
	fails 4 "cannot read the header of absent: No such file" open --header absent
	says "cannot read the header of /dev/.*, so it is not listed" volume list
	fails 1 "what it holds is not known.*nothing was changed" asking <<<no
	fails 1 "an old signature may be left.*cannot write to $DEV" format
}

wrong_keys() {
	new_file 2
	format --volume-key-file /share/key
	unchanged fails 2 "no keyslot" open --key-file /share/key
	unchanged fails 2 "not the volume key" volume open --volume-key-file /share/data "$DEV" data
	nothing_mapped
	cryptsetup erase -q "$DEV"
	fails 2 "has no keyslot" open
	volume open --volume-key-file /share/key "$DEV" data
	says "crypt capi:kcxaes.aes.-random :32:logon:" dmsetup table --showkeys data
	equal "$(grep -c cryptsetup: /proc/keys)" 0
}

wrong_header() {
	new_file 3
	format --header old --offset 0
	equal "$(stat -c %a old)" 600
	format --header new --offset 0
	fails 4 "does not fit the data" open --header old
	nothing_mapped
	open --header new
	store
	volume close data
	open --header new
	stored
	volume close data

	new_file 3
	unchanged fails 4 "not this header's device" open --header new
}

header_on_a_device() {
	local header

	new_device 1
	header=$DEV
	DEV=$WORK/second
	truncate -s 2M "$DEV"
	fails 4 "too small for the header" format --header "$header" --offset 0
	format --header "$header"
	open --header "$header"
}

# Only the damaged sector is lost, even if it is the first that open looks at.
tampering() {
	local size

	new_file 2
	format
	open
	store
	size=$(blockdev --getsize64 /dev/mapper/data)
	dd if=/dev/zero of=/dev/mapper/data bs=8K seek=1 count=$((size / 8192 - 1)) oflag=direct
	volume close data
	printf tampered | dd of="$DEV" bs=1 seek=$((2 * 1024 * 1024 - size + 100)) conv=notrunc
	open --header "$DEV"
	fails 1 "Input/output error|Invalid or incomplete" \
		dd if=/dev/mapper/data of=/dev/null bs=4K count=1 iflag=direct
	dd if=/dev/mapper/data bs=4K skip=1 count=1 iflag=direct | cmp -i 0:4096 -n 4096 - /share/data
}

truncated() {
	new_file 3
	format
	truncate -s 2M "$DEV"
	unchanged fails 1 "has room for only.*gemcrypt-rescue" open
	unchanged fails 1 "has room for only" repair
	nothing_mapped
}

read_only() {
	new_device 2
	format
	open
	store
	volume close data
	open --readonly
	says "mode: +readonly" volume status data
	volume scrub data
	fails 1 "not permitted|Read-only" store
	volume close data

	DEV=$(losetup --find --show --read-only "$DEV")
	defer losetup --detach "$DEV"
	fails 4 "give --readonly" open
	unchanged open --readonly
	unchanged volume scrub data
	stored
}

others_volumes() {
	new_device 2
	cryptsetup luksFormat -q "${CHEAP[@]}" "${KEY_FILE[@]}" --offset 2048 "$DEV"
	fails 4 "uses aes-xts-plain64.*open it with cryptsetup" open
	cryptsetup open "${KEY_FILE[@]}" "$DEV" data
	fails 4 "is not a LUKS2 volume with" volume close data
	cryptsetup close data

	format --cipher xaes
	python3 -c 'import sys; from shared import luks
luks.edit(sys.argv[1], "config.requirements", {"mandatory": ["something-new"]})' "$DEV"
	fails 4 "requires a LUKS2 feature" open
	python3 -c 'import sys; from shared import luks
luks.edit(sys.argv[1], "segments.0.encryption", "aes-xaes-plain64")' "$DEV"
	fails 4 "repeats nonces" open
}

half_mapped() {
	new_file 2
	format
	dmsetup create data_dif --table "0 8 zero"
	fails 5 "cannot create /dev/mapper/data_dif" open
	fails 4 "not open" volume close data
	dmsetup remove data_dif

	open
	dmsetup remove data
	fails 5 "half open: run gemcrypt-volume close data" open
	volume close data
	nothing_mapped
	open
	dmsetup remove data
	volume close data_dif
	nothing_mapped
}

without() {
	local status=0

	case $1 in
	stderr) "${@:2}" 2>&- ;;
	all) "${@:2}" <&- >&- 2>&- ;;
	esac || status=$?
	[ "$status" != 0 ] || fail "it succeeded"
}

closed_streams() {
	new_file 2
	format
	unchanged without stderr asking <<<no
	unchanged without all asking
	unchanged without stderr open --key-file /share/key
	head -c 512 /dev/zero | poke "$JOURNAL"
	unchanged without all repair
	unchanged without stderr volume repair "${KEY_FILE[@]}" "$DEV" <<<no
	unchanged without stderr rescue --key-file /share/key "$DEV" -
	repair
	open
	without all volume status data
}

opened_twice() {
	local first second

	new_file 2
	format
	volume open "${KEY_FILE[@]}" "$DEV" one &
	first=$!
	second=0
	volume open "${KEY_FILE[@]}" "$DEV" two || second=$?
	wait "$first" && first=0 || first=$?
	[[ $first$second = @(05|50) ]] || fail "they exited with $first and $second"

	# The loop device knows only the name that is now gone.
	ln image link
	rm image
	DEV=./link
	fails 5 "in use by a loop device" open
	fails 5 "in use by a loop device" format
	fails 5 "in use by a loop device" repair
	DEV=$(losetup --find --show link)
	defer losetup --detach "$DEV"
	fails 5 "in use by a loop device" open
	rm link
}

killed() {
	local n

	new_device 2
	format
	for ((n = 2; ; n += KILL_STEP)); do
		killed_at "$n" "$VOLUME" open "${KEY_FILE[@]}" "$DEV" data || break
		close || equal $? 4
		nothing_mapped
	done
	close
	((n > 8)) || fail "only $n calls"
}

swapped_disk() {
	new_file 2
	volume format -q "${CHEAP[@]}" "${KEY_FILE[@]}" --offset 2048 "$DEV"
	python3 -c 'import sys; from shared import luks
luks.edit(sys.argv[1], "keyslots.0.area.encryption", "cipher_null-ecb")' "$DEV"
	unchanged fails 4 "keyslot 0 .* cipher_null" open
	unchanged fails 4 "keyslot 0 .* cipher_null" repair
	fails 1 "keyslot 0 is not encrypted" rescue --verify "$DEV"
}

write_protected() {
	cut_off
	blockdev --setro "$DEV"
	defer blockdev --setrw "$LOOP"
	unchanged fails 4 "write-protected.*must be replayed.*gemcrypt-rescue" open --readonly
	nothing_mapped
	rescue "$DEV" - | cmp - expected

	# There is nothing new in this journal, but the kernel writes it out all the same.
	blockdev --setrw "$DEV"
	open
	close
	dd if=before of=image bs=4K skip=257 seek=257 count=25 conv=notrunc
	DEV=$(losetup --find --show --read-only image)
	defer losetup --detach "$DEV"
	fails 1 "could not write to.*write-protected.*gemcrypt-rescue" open --readonly
	nothing_mapped
}

# The pool has room for 3 MiB.  The volume is a thin snapshot, which needs more for any write.
full_thin_pool() {
	local metadata data

	cut_off
	truncate -s 2M metadata
	truncate -s 3M pool
	defer rm metadata pool
	metadata=$(losetup --find --show metadata)
	data=$(losetup --find --show pool)
	defer losetup --detach "$metadata" "$data"
	defer dmsetup remove_all
	dmsetup create pool --table "0 6144 thin-pool $metadata $data 128 0 1 error_if_no_space"
	dmsetup message pool 0 create_thin 0
	dmsetup create origin --table "0 6144 thin /dev/mapper/pool 0"
	dd if="$DEV" of=/dev/mapper/origin bs=1M oflag=direct
	dmsetup remove origin
	dmsetup message pool 0 create_snap 1 0
	dmsetup create thin --table "0 6144 thin /dev/mapper/pool 1"
	DEV=/dev/mapper/thin
	fails 1 "could not write to.*full thin volume.*gemcrypt-rescue" open
	[ ! -e /dev/mapper/data_dif ]
	rescue "$DEV" - | cmp - expected
}

dies_while_open() {
	new_device 2
	disk 2048 0
	format
	open
	disk 2048 2040
	store || true
	sync /dev/mapper/data || true
	disk 2048 0
	fails 1 "every read of data fails.*gemcrypt-rescue" volume status data
	fails 1 "every read of data fails" volume scrub --erase -q data
	close
}

rescue_under_an_open_volume() {
	local status=0

	new_device 3
	format
	open
	for _ in first second; do
		store_everywhere
		cat "$DEV" >/dev/null
		rescue "$DEV" - | cmp - expected
	done
	close
	exec 3<"$DEV"
	cat "$DEV" >/dev/null
	DEV=image poke $(((3 << 20) - 100)) <<<damage
	fails 4 "fail authentication" rescue --verify "$DEV"

	# A pipe holds less than the volume, so rescue is still at work when the write comes.
	open
	store_everywhere
	for source in "$DEV" image; do
		rescue "$source" - 2>log | {
			head -c 1
			store
			sync /dev/mapper/data
			cat
		} >/dev/null || status=$?
		equal "$status" 4
		says "written to while it was read.*take a snapshot" cat log
	done
}

on_a_terminal() {
	new_file 2
	mkdir -p /dev/pts
	mount -t devpts devpts /dev/pts
	defer umount /dev/pts
	install -D -t /usr/lib/x86_64-linux-gnu/cryptsetup /share/libcryptsetup-token-test.so
	python3 "$SELFTESTS/volume/terminal.py" "$VOLUME" "$DEV"
	volume status data
}

check "format asks, and takes only YES" over_a_file_system unconfirmed
check "format writes nothing if it cannot finish" over_a_file_system bad_requests
check "format refuses unsuitable devices" unsuitable_devices
check "a device or volume in use is left alone" in_use
check "format erases old signatures" old_signatures
check "a format ended by SIGTERM says so" cut_short TERM
check "a format ended by SIGKILL says so" cut_short KILL
check "a format on a failing disk says so" failing_disk
check "a header that cannot be read is not taken for none" unreadable_header
check "a wrong key maps nothing, and the right one cannot be read back" wrong_keys
check "another volume's header maps nothing" wrong_header
check "a header on a block device" header_on_a_device
check "a sector that was tampered with cannot be read" tampering
check "a truncated image maps nothing" truncated
check "read-only volumes and devices" read_only
check "other kinds of volume are refused" others_volumes
check "half a mapping" half_mapped
check "closed standard streams lead no message onto the disk" closed_streams
check "an image is never open twice" opened_twice
check "close removes whatever a killed open has left" killed
check "a keyslot that takes any passphrase is refused" swapped_disk
check "a write-protected snapshot of a live volume" write_protected
check "a full thin pool" full_thin_pool
check "a disk that fails under an open volume" dies_while_open
check "rescue reads past the page cache, and notices writes" rescue_under_an_open_volume
check "prompts and progress on a terminal" on_a_terminal
finish
