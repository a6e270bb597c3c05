#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The volumes that stock cryptsetup opens, from the manual's commands.
#
# This leaves a small volume of each kind in /share, for the host to check and tamper with, and
# file systems on /dev/vda and /dev/vdb, mounted at /tmp/mnt/KIND.

# shellcheck source=selftests/shared/cryptsetup.sh
. "$(dirname "$0")/../shared/cryptsetup.sh"

declare -A FORMAT=([nc1disk]="Formatting with nc1disk" [hmac]="Formatting with DaryaiNoor and HMAC")
declare -A DISK=([nc1disk]=/dev/vda [hmac]=/dev/vdb)
declare -A STATUS=(
	[nc1disk]='cipher: +nc1disk\(aes\)-random.*integrity: +aead'
	[hmac]='cipher: +daryainoor\(aes\)-random.*integrity: +hmac\(sha256\)'
)

gemcrypt-volume() {
	command gemcrypt-volume "$@" --batch-mode --pbkdf pbkdf2 --pbkdf-force-iterations 1000 \
		--offset 6144 <<<passphrase
}

formats() {
	DEV=${DISK[$1]}
	manual "${FORMAT[$1]}"
	manual "Using the volume"
	equal "$(dmsetup ls)" "No devices found"
	cryptsetup open "$DEV" vault
	defer cryptsetup close vault
	shows "${STATUS[$1]}" cryptsetup status vault
	e2fsck -fn /dev/mapper/vault
	dd if=/dev/mapper/vault of=/dev/null bs=1M iflag=direct
}

verifies() {
	fio --name=verify --filename=/dev/mapper/vault --size=2m --direct=1 --ioengine=libaio \
		--iodepth=8 --rw=randwrite --bsrange="$1-64k" --verify=crc32c --verify_state_save=0
}

# The host reads 4096-byte sectors, but cryptsetup 2.6 would give this volume smaller ones.
with_large_sectors() (
	# shellcheck disable=SC2317 # the manual calls it
	cryptsetup() { typing "$CRYPTSETUP" "$@" --sector-size 4096; }
	manual "$1"
)

# The data goes in before the keys change, and the host reads it afterwards.
holds_data() {
	new_device 6
	with_large_sectors "${FORMAT[$1]}"
	cryptsetup open "$DEV" vault
	verifies 4k
	dd if=/share/random of=/dev/mapper/vault bs=64K oflag=direct conv=fsync
	cryptsetup close vault

	cryptsetup luksHeaderBackup --header-backup-file "$WORK/$1.header" "$DEV"
	TYPED=$'passphrase\nsecond' cryptsetup luksAddKey "$DEV"
	TYPED=$'passphrase\nthird' cryptsetup luksChangeKey "$DEV"
	TYPED=second cryptsetup luksRemoveKey "$DEV"
	keyslots_are_xts
	refused "No key available" cryptsetup open "$DEV" vault
	TYPED=second refused "No key available" cryptsetup open "$DEV" vault
	TYPED=third cryptsetup luksDump --dump-volume-key --volume-key-file "/share/$1.key" "$DEV"
	dd if="$DEV" of="/share/$1.header" bs=1M count=3
	dd if="$DEV" of="/share/$1.img" bs=1M skip=3

	cryptsetup luksHeaderRestore --header-backup-file "$WORK/$1.header" "$DEV"
	cryptsetup open "$DEV" vault
	cmp -n "$(stat -c %s /share/random)" /share/random /dev/mapper/vault
}

small_sectors() {
	new_device 6
	gemcrypt-volume format --cipher nc1disk --sector-size 512 "$DEV"
	cryptsetup open "$DEV" vault
	equal "$(blockdev --getss /dev/mapper/vault)" 512
	verifies 512
}

limits() {
	DEV=${DISK[nc1disk]}
	refused "" cryptsetup open --allow-discards "$DEV" vault
	refused "integrity" cryptsetup reencrypt "$DEV"
	cryptsetup open "$DEV" vault
	defer cryptsetup close vault
	refused "not supported|Unsupported parameters" cryptsetup resize --size 2048 vault
}

# cryptsetup asks AF_ALG whether the cipher exists, and Linux 7.3 denies that it does.
cryptsetup_alone() {
	new_device 6
	if restricted; then
		refused "is not available" manual "Without gemcrypt-volume"
		untouched
	else
		manual "Without gemcrypt-volume"
		cryptsetup open "$DEV" vault
		shows "${STATUS[nc1disk]}" cryptsetup status vault
		dd if=/dev/mapper/vault of=/dev/null bs=1M iflag=direct
	fi
}

mounts() {
	cryptsetup open "${DISK[$1]}" "$1"
	mkdir -p "/tmp/mnt/$1"
	mount "/dev/mapper/$1" "/tmp/mnt/$1"
}

for kind in nc1disk hmac; do
	check "$kind: the manual formats it, and every sector reads" formats $kind
	check "$kind: it holds data through fio and changes of key" holds_data $kind
done
check "nc1disk: 512-byte sectors" small_sectors
check "discards, reencrypt and resize are refused" limits
check "nc1disk: cryptsetup formats it only where AF_ALG is open" cryptsetup_alone
for kind in nc1disk hmac; do
	check "$kind: it is mounted for the power cut" mounts $kind
done
finish
