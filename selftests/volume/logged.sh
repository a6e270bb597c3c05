#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Run each command that writes over dm-log-writes, for test_power_cuts.py.  /share gets NAME.img
# as it was before, NAME.log, and NAME.plaintext for what the volume holds when it is whole.

# shellcheck source=selftests/volume/lib.sh
. "$(dirname "$0")/lib.sh"

start_logging() {
	local log

	cp image "/share/$1.img"
	rm -f log
	truncate -s 24M log
	log=$(losetup --find --show log)
	defer losetup --detach "$log"
	dmsetup create logged --table "0 $(blockdev --getsz "$LOOP") log-writes $LOOP $log"
	defer dmsetup remove_all
	DEV=/dev/mapper/logged
}

stop_logging() {
	dmsetup remove --retry logged
	cp --sparse=always log "/share/$1.log"
	cp expected "/share/$1.plaintext"
}

# A volume that is full of data, on a device that has since been enlarged
prepare() {
	new_device 2
	format "$@"
	open
	store_everywhere
	close
	truncate -s 4M image
	losetup --set-capacity "$LOOP"
}

formatting() {
	new_device 2
	start_logging format
	format
	open
	head -c "$(size)" /dev/zero >expected
	close
	stop_logging format
}

# growing NAME OPTION...: the open has first to write the record.
growing() {
	prepare "${@:2}"
	drop_record
	start_logging "$1"
	open
	resize
	close
	stop_logging "$1"
}

erasing() {
	prepare
	poke $(((2 << 20) - 9000)) < <(head -c 8000 /dev/zero)
	truncate -s -12K expected
	truncate -s +12K expected
	start_logging erase
	open
	volume scrub --erase -q data
	close
	stop_logging erase
}

# The superblock is lost, and so is an unused block of a journal that has writes to replay.
repairing() {
	cut_off
	drop_record
	head -c 4096 /dev/zero | poke "$SUPERBLOCK"
	head -c 512 /dev/zero | poke $((JOURNAL + 20 * 4096))
	start_logging repair
	says "2 sectors from the journal.*empty journal.*superblock.*a size of" repair
	stop_logging repair
}

# Writes wait in the journal, whose two sections reencrypt then goes around several times.
reencrypting() {
	new_device 28
	format --device-size 600K
	truncate -s 2200K image
	losetup --set-capacity "$LOOP"
	open
	store_everywhere
	dd if=image of=journal bs=4K skip=257 count=50 status=none
	close
	poke "$JOURNAL" <journal
	start_logging reencrypt
	reencrypt
	stop_logging reencrypt
}

check format formatting
check resize growing resize
check "resize of nc1disk" growing nc1disk --cipher nc1disk
check "scrub --erase" erasing
check repair repairing
check reencrypt reencrypting
finish
