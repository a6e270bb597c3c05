#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What depends on the release of the kernel or of libcryptsetup.

# shellcheck source=selftests/volume/lib.sh
. "$(dirname "$0")/lib.sh"

PROGRAM=(with-libcryptsetup "$VOLUME")

# These two answer the manual's prompts, and keep its keyslots cheap.
gemcrypt-volume() {
	case $1 in
	format) volume "$@" "${CHEAP[@]}" <<<$'YES\nfirst' ;;
	*) volume "$@" <<<first ;;
	esac
}

cryptsetup() {
	case $1 in
	luksAddKey) command cryptsetup "$@" "${CHEAP[@]}" <<<$'first\nsecond' ;;
	luksChangeKey) command cryptsetup "$@" "${CHEAP[@]}" <<<$'first\nthird' ;;
	*) command cryptsetup "$@" ;;
	esac
}

from_manual() {
	new_device 20
	defer umount /mnt
	manual "Making a volume" >status
	says "data is active and is in use.*aes-kcxaes-random.*journal: +yes.*device: +$DEV
.*sector size: 4096.*offset: +32768 sectors.*size: +$(blockdev --getsz /dev/mapper/data) sectors
.*read/write" cat status
	cp /share/data /mnt
	dd if=/dev/mapper/data of=/dev/null bs=1M iflag=direct
	manual "Closing it"
	nothing_mapped

	manual "Passphrases and the header"
	says 'cipher: aes-kcxaes-random.*integrity: aead.*Cipher: +aes-xts-plain64
.Cipher key: 512' cryptsetup luksDump "$DEV"
	fails 2 "no keyslot" volume open "$DEV" data <<<first
	nothing_mapped
	volume open "$DEV" data <<<second
	volume close data

	dd if=/dev/zero of="$DEV" bs=64K count=1 conv=fsync
	fails 4 "no valid LUKS2 header" volume open "$DEV" data <<<third
	volume open --header data.header "$DEV" data <<<third
	volume close data
	cryptsetup luksHeaderRestore -q "$DEV" --header-backup-file data.header
	volume open --readonly "$DEV" data <<<third
	mount -r /dev/mapper/data /mnt
	cmp /share/data /mnt/data
	manual "Closing it"
}

# The host compares the image with the model.
beside_stock_cryptsetup() {
	new_file 2
	format --volume-key-file /share/key
	unchanged refused "" cryptsetup open "${KEY_FILE[@]}" "$DEV" data
	nothing_mapped

	cryptsetup token add --key-description test "$DEV"
	keyctl padd user test @s </share/passphrase
	"${VOLUME%/*}/gemcrypt-rescue" --verify "$DEV" </dev/null
	volume open "$DEV" data </dev/null
	store
	cryptsetup close data
	nothing_mapped
	cp "$DEV" /share/kcxaes_4096.img
}

without_module() {
	new_file 2
	hide_module
	format
	fails 1 "module is missing" open
	new_device 2
	unchanged fails 1 "module is missing" format
	nothing_mapped
}

# growing.sh and scrub-and-repair.sh go further.
upkeep() {
	filled 3 --device-size 1M
	open
	resize
	whole
	DATA=$(($(blockdev --getsize64 "$DEV") - $(size)))
	close
	spoil 5
	head -c 8192 /dev/zero | poke "$SUPERBLOCK"
	repair
	volume inspect "$DEV"
	open
	says "bytes 20480 to 24575: bad tag" volume scrub --erase -q data
	whole
}

mirror() {
	local left

	modprobe raid1
	filled 5
	left=$DEV
	volume open "${KEY_FILE[@]}" "$left" left
	truncate -s 5M right
	DEV=right format
	volume open "${KEY_FILE[@]}" right right
	defer dmsetup remove_all
	defer mdadm --stop /dev/md0
	manual "A mirror that heals itself"
	mdadm --wait /dev/md0 || true
	dd if=expected of=/dev/md0 bs=1M count=1 oflag=direct conv=fsync
	fails 5 "in use" volume scrub --erase -q left
	mdadm --stop /dev/md0
	volume close left

	cp expected written
	spoil 300
	volume open "${KEY_FILE[@]}" "$left" left
	fails 4 "1232895: bad tag.*member of an md array" volume scrub --erase -q left
	mdadm --assemble /dev/md0 /dev/mapper/{left,right}
	mdadm --action check /dev/md0
	mdadm --wait /dev/md0 || true
	volume scrub left
	cmp -n 1M -i 1M:0 /dev/mapper/left written
}

spoil_last_sector() {
	volume close left
	DEV=left poke $(((5 << 20) - 100)) <<<tampered
	volume open "${KEY_FILE[@]}" left left
}

# The superblocks of these lie near the end.
other_arrays() {
	local metadata name

	modprobe -a raid1 dm-raid
	defer dmsetup remove_all
	for name in left right; do
		rm -f "$name"
		truncate -s 5M "$name"
		DEV=$name format
		volume open "${KEY_FILE[@]}" "$name" "$name"
	done
	for metadata in 0.90 1.0; do
		mdadm --create /dev/md0 --run --level 1 --raid-devices 2 --metadata "$metadata" \
			--assume-clean --bitmap none /dev/mapper/{left,right}
		mdadm --stop /dev/md0
		spoil_last_sector
		fails 4 "member of an md array" volume scrub --erase -q left
		dd if=/dev/zero of=/dev/mapper/left bs=4K oflag=direct status=none || true
		mdadm --zero-superblock /dev/mapper/right
	done

	vgcreate --physicalextentsize 256K group /dev/mapper/{left,right}
	spoil_last_sector
	says "erased 4096 bytes" volume scrub --erase -q left
	lvcreate --type raid1 --size 1M --zero n --name mirror group
	vgchange --activate n group
	spoil_last_sector
	fails 4 "leg of LVM's RAID" volume scrub --erase -q left
}

moving() {
	modprobe dm-mirror
	new_device 14
	NEW=$DEV
	truncate -s 14M old
	DEV=old format
	DEV=old open
	vgcreate --physicalextentsize 256K group /dev/mapper/data
	lvcreate --size 1M --zero n --name files group
	mkfs.ext4 -q /dev/mapper/group-files
	mount /dev/mapper/group-files /mnt
	defer umount /mnt
	cp /share/data /mnt
	# shellcheck disable=SC2317 # the manual calls it
	gemcrypt-volume() {
		case $1 in format) DEV=$NEW format ;; open) volume "$@" "${KEY_FILE[@]}" ;; *) volume "$@" ;; esac
	}
	manual "Move a mounted volume"
	fails 4 inactive volume status data
	dd if=/mnt/data iflag=direct bs=4K status=none | cmp - /share/data
}

# Each kernel has its own way to log a read that fails.
failed_reads() {
	filled 2
	spoil 20
	open
	says "health: +unknown.*failures: +unknown" volume status data
	fake_journal
	says "health: +good.*failures: +none" volume status data
	refused "" dd if=/dev/mapper/data bs=4K skip=20 count=1 iflag=direct
	says "health: +damaged.*failures: +at least 1 " volume status data
	close
	open
	says "failures: +none" volume status data
	refused "" dd if=/dev/mapper/data bs=4K skip=20 count=1 iflag=direct
	dd if=expected of=/dev/mapper/data bs=1M oflag=direct status=none
	volume scrub data
	says "health: +good.*failures: +at least 1 " volume status data
}

# Each has the same process IDs, and an IPC namespace in which no udev could answer.
containers() {
	local name

	mkdir -p /run/udev
	touch /run/udev/control
	defer rm /run/udev/control
	defer dmsetup --noudevsync remove_all
	for name in one two; do
		truncate -s 3M "$name"
		timeout 300 unshare --ipc --pid --fork --mount-proc sh -ec "
			$VOLUME format -q ${CHEAP[*]} ${KEY_FILE[*]} --offset 2048 --device-size 64K $name
			$VOLUME open ${KEY_FILE[*]} $name $name
			$VOLUME resize ${KEY_FILE[*]} --device-size 128K $name
			touch $name.done" &
	done
	wait
	for name in one two; do
		test -e "$name.done"
		equal "$(blockdev --getsize64 "/dev/mapper/$name")" 131072
	done
}

# cryptsetup leaves this on Linux 5.11 and later.
newer_superblock() {
	filled 2
	printf '\x05' | poke $((SUPERBLOCK + 8))
	printf '\x18' | poke $((SUPERBLOCK + 24))
	[[ $(uname -r) != 5.10.* ]] || fails 6 "too new for this kernel.*repair" open
	repair
	open
	whole
}

golden() {
	local image

	new_file 1
	for image in "$SELFTESTS"/golden/volume/*.img.xz; do
		xz -dc "$image" >"$DEV"
		volume open "$DEV" data <<<golden
		seq -f %015.0f 0 511 | cmp - /dev/mapper/data
		volume close data
	done
}

export LVM_SYSTEM_DIR=$WORK
echo "activation { udev_sync = 0 udev_rules = 0 monitoring = 0 polling_interval = 0 }" >lvm.conf
keyctl new_session >/dev/null
check "the manual's commands" from_manual
check "stock cryptsetup cannot open a volume, but can add a token and close it" \
	beside_stock_cryptsetup
check "without the module nothing is written or left mapped" without_module
check "resize, repair, inspect and scrub" upkeep
check "a mirror heals itself, and is never erased" mirror
check "no other kind of array is erased either" other_arrays
check "pvmove takes a mounted volume to a new key" moving
check "reads that fail are counted" failed_reads
check "two containers work at once" containers
check "after repair, this kernel takes the superblock" newer_superblock
check "the golden volumes open" golden
finish
