#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Usage: devices.sh OFFSET OFFSET
#
# In a guest with a stock kernel.  The fscrypt tool has made /dev/vda, and /dev/vdb has a directory
# under /share/key, where the offsets lie in a small and in a large file.  /share also has the
# program, and each section's commands from the manual.  The host checks the archives left there.

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"

cd "$WORK" || exit
cp /share/key .
modprobe -a aesni_intel loop dm-mod
export DEVICE=/dev/vda ROOT=/share/root KEY=key

gemcrypt-rescue-files() {
	LD_LIBRARY_PATH=/share/lib /share/gemcrypt-rescue-files "$@"
}

sudo() {
	"$@"
}

# follow SECTION PASSPHRASE
follow() {
	# shellcheck disable=SC1090 # the manual's commands
	. "/share/$1" <<<"$2"
}

manual() {
	follow "Read an fscrypt directory" first
	equal "$(getfattr --only-values -n trusted.note private/fifo)" "on a FIFO"
	follow "A home directory under a login password" password
	DEVICE=/dev/vdb follow "A directory made without the fscrypt tool" ""
	cp private.tar alice.tar keyed.tar /share
}

mounted() {
	mount /dev/vda /mnt
	defer umount /mnt
	refused "mounted for writing" gemcrypt-rescue-files /dev/vda /bob bob.tar <<<second
	mount -o remount,ro /mnt
	gemcrypt-rescue-files /dev/vda /bob bob.tar <<<second
	equal "$(tar -xOf bob.tar ./note)" "bob's secret"
}

# The file system's own writes pass by what an earlier reader left in the device's cache.
stale_cache() {
	mount /dev/vdb /mnt
	defer umount /mnt
	echo old >/mnt/plain/note
	mount -o remount,ro /mnt
	equal "$(gemcrypt-rescue-files /dev/vdb /plain - | tar -xO ./note)" old
	mount -o remount,rw /mnt
	echo new 1<>/mnt/plain/note
	mount -o remount,ro /mnt
	equal "$(gemcrypt-rescue-files /dev/vdb /plain - | tar -xO ./note)" new
}

# The new name is only in the journal.
crash() {
	mount /dev/vda /mnt
	mv /mnt/private /mnt/before
	mount -o remount,ro /mnt
	mount -o remount,rw /mnt
	mv /mnt/before /mnt/private
	xfs_io -x -c "shutdown -f" /mnt
	umount /mnt
	refused "e2fsck -fy" gemcrypt-rescue-files /dev/vda /before stale.tar <<<first
	follow "After a crash, or on a damaged disk" first
	cp repaired.tar /share
}

dying_disk() {
	local start=0 status=0 sector

	for sector in $(printf '%s\n' $(($1 / 512)) $(($2 / 512)) | sort -n); do
		echo "$start $((sector - start)) linear /dev/vdb $start"
		echo "$sector 8 error"
		start=$((sector + 8))
	done >table
	echo "$start $(($(blockdev --getsz /dev/vdb) - start)) linear /dev/vdb $start" >>table
	dmsetup create -r bad table
	defer dmsetup remove bad
	dmsetup mknodes
	gemcrypt-rescue-files --master-key-file key /dev/mapper/bad /private salvaged.tar 2>log ||
		status=$?
	cat log
	equal "$status" 4
	grep "/private/file: skipped: Input/output error" log
	grep "/private/size-3145729: bytes 1228800 to 1232895 became zeros" log
	tar -xOf keyed.tar ./size-3145729 >expected
	dd if=/dev/zero of=expected bs=4096 seek=300 count=1 conv=notrunc
	tar -xOf salvaged.tar ./size-3145729 | cmp - expected
	cp salvaged.tar /share
}

bad_outputs() {
	local save=(gemcrypt-rescue-files --master-key-file key /dev/vdb /private) loop

	mount -t tmpfs -o size=1M full /mnt
	refused "No space left" "${save[@]}" /mnt/out
	equal "$(ls /mnt)" out.partial
	umount /mnt

	loop=$(losetup --find --show /dev/vdb)
	defer losetup -d "$loop"
	"${save[@]}" - >"$loop" 2>log && fail "it wrote to its own device"
	grep "would damage /dev/vdb" log

	# A frozen file system looks clean.
	mount /dev/vdb /mnt
	defer umount /mnt
	fsfreeze -f /mnt
	defer fsfreeze -u /mnt
	refused "would be stored inside" "${save[@]}" /mnt/out
}

fat() {
	modprobe -a vfat nls_cp437 nls_ascii
	truncate -s 4M stick
	/run/lab/busybox mkdosfs stick
	mount -o loop,umask=022 stick /mnt
	defer umount /mnt
	gemcrypt-rescue-files /dev/vdb /plain /mnt/out 2>log || fail "$(<log)"
	grep "lets other users read it" log
	gemcrypt-rescue-files /dev/vdb /plain - | cmp - /mnt/out
}

f2fs() {
	truncate -s 64M flash
	mkfs.f2fs -q -O encrypt flash
	refused "flash holds f2fs" gemcrypt-rescue-files --list flash
}

check "the manual's commands" manual
check "a mount for writing is refused, and a read-only one is read" mounted
check "nothing stale comes from the page cache" stale_cache
check "a journal that needs replaying is refused, and the manual's repair works" crash
check "a dying disk loses only its bad blocks" dying_disk "$@"
check "an output that is full, or lies on the device" bad_outputs
check "an output on FAT, which has no modes" fat
check "f2fs is refused by name" f2fs
finish
