#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The format on the disk.  PATCHED is the patched cryptsetup.  Arguments: NAME_SECTORSIZE for each
# image that the host is to compare with the model.

# shellcheck source=selftests/volume/lib.sh
. "$(dirname "$0")/lib.sh"

image() {
	new_file 4
	format --cipher "${1%_*}" --sector-size "${1#*_}" --volume-key-file /share/key --offset 640
	volume open --volume-key-file /share/key "$DEV" data
	store
	volume close data
	cp "$DEV" "/share/$1.img"
}

# All that is not drawn at random
describe() {
	local device=$1

	shift
	cryptsetup luksDump --dump-json-metadata "$@" "$device" |
		python3 -c 'import json, sys; print(json.dumps({**json.load(sys.stdin), "tokens": 0},
			indent=1))' | grep -Ev '"(salt|digest)":'
	od -An -tx1 -j 1M -N 48 "$device"
	dmsetup info --columns --noheadings -o name,attr,uuid | sed -E 's/[0-9a-f]{32}/UUID/' | sort
	dmsetup table | sed -E 's/cryptsetup:[^ ]+//; s/[0-9]+:[0-9]+//' | sort
}

# same_as_patched OPTION...
same_as_patched() {
	local theirs

	new_device 4
	"$PATCHED" luksFormat -q "${CHEAP[@]}" "${KEY_FILE[@]}" --offset 2048 --key-size 256 \
		--cipher aes-kcxaes-random --integrity aead --sector-size 4096 "$@" "$DEV"
	"$PATCHED" open --persistent --perf-no_write_workqueue "${KEY_FILE[@]}" "$@" "$DEV" data
	theirs=$(describe "$DEV" "$@")
	store
	volume close data
	open "$@"
	stored
	volume close data

	format "$@"
	open "$@"
	diff <(echo "$theirs") <(describe "$DEV" "$@")
	cmp -n 8192 /dev/zero /dev/mapper/data
	store
	"$PATCHED" close "$@" data
	"$PATCHED" open "${KEY_FILE[@]}" "$@" "$DEV" data
	stored
	dd if=/dev/mapper/data of=/dev/null bs=1M
	volume close data
	nothing_mapped
}

stock_opens_nc1disk() {
	new_file 2
	format --cipher nc1disk
	cryptsetup open "${KEY_FILE[@]}" "$DEV" data
	store
	cryptsetup close data
	open
	stored
}

argon2() {
	new_file 2
	volume format -q "${KEY_FILE[@]}" --offset 2048 --label "my disk" --iter-time 1 \
		--pbkdf-memory 64 --pbkdf-parallel 1 "$DEV"
	says "Label:.*my disk.*no subsystem.*argon2id.*Memory: +(32|64).*Threads: +1" \
		cryptsetup luksDump "$DEV"
	open
}

part_of_a_key_file() {
	new_file 2
	format --keyfile-offset 2 --keyfile-size 3
	cryptsetup open --test-passphrase "${KEY_FILE[@]}" --keyfile-offset 2 -l 3 "$DEV"
	tail -c +3 /share/passphrase | head -c 3 | volume open --key-file - "$DEV" data
}

for name; do
	check "$name" image "$name"
done
check "the same as the patched cryptsetup's, and each opens the other's" same_as_patched
check "the same with a detached header" same_as_patched --header "$WORK/header"
check "stock cryptsetup opens nc1disk" stock_opens_nc1disk
check "the default PBKDF, its costs and a label" argon2
check "part of a key file" part_of_a_key_file
finish
