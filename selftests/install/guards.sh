#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Usage: guards.sh any-kernel|debian-kernel
#
# In a guest: which volumes stop a removal, and which stop an initramfs that lacks the module.
# $VOLUMES holds what make-volumes.sh wrote, and $GEMCRYPT_QUERY is that program. The tests that
# need a kernel of Debian's also need /dev/vda and /dev/vdb, the halves of one Btrfs.
# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"

packaging/assemble.sh packaging/dkms/may-remove.sh >"$WORK/may-remove"
packaging/assemble.sh packaging/lib/initramfs-modules.sh >"$WORK/functions.sh"
cd "$WORK" || exit
modprobe -a aesni_intel loop dm-crypt
KEY=$(printf 'c0ffee%02d' {1..8})
OURS='capi:daryainoor(aes)-plain64'

call() {
	sh -euc '. ./functions.sh; "$@"' sh "$@"
}

# put FILE TEXT: replace a file until the test ends.
put() {
	defer rm -f "$1"
	printf '%s' "$2" >"$1"
}

# guards REMOVAL INITRAMFS: each must refuse for just these volumes, or for "" consent.
guards() {
	verdict "$1" "the volumes" sh may-remove
	verdict "$2" "cannot unlock" call gemcrypt_initramfs_modules 0.0
}

verdict() {
	local status=0

	"${@:3}" >said 2>&1 || status=$?
	equal "$status $(sed -n "s/.*$2: //p" said)" "$((${#1} > 0)) $1"
}

# map NAME DEVICE [CIPHER]
map() {
	dmsetup create "$1" --table "0 $(blockdev --getsz "$2") crypt ${3-$OURS} $KEY 0 $2 0"
	defer dmsetup remove --deferred "$1"
	dmsetup mknodes
}

# disk FILE: attach a new file, as $DISK.
disk() {
	truncate -s 16M "$1"
	DISK=$(losetup --find --show "$1")
	defer rm "$1"
	defer losetup --detach "$DISK"
}

volume() {
	disk "$1.img"
	map "$1" "$DISK" "${2-$OURS}"
}

# attach PLACE ARGUMENT...
attach() {
	mkdir -p "$1"
	mount "${@:2}" "$1"
	defer umount --lazy "$1"
}

# as_usr ARGUMENT...: mount a file system as /usr, with the real one's directories on it.
as_usr() {
	local directory

	attach new-usr "$@"
	mount --make-private new-usr
	for directory in /usr/*/; do
		attach "new-usr${directory#/usr}" --rbind "$directory"
	done
	attach /usr --rbind new-usr
}

nothing_of_ours() {
	volume other aes-xts-plain64
	guards "" ""
	put /etc/crypttab "# old $HOME_DISK none luks
		xts $XTS_DISK none cipher=$OURS
		one $WORK/luks1 none luks #,header=$WORK/root
		other /dev/absent none luks
		swap $HOME_DISK /dev/urandom swap,cipher=aes-xts-plain64"
	guards "" ""
	! grep warning said
}

open_by_hand() {
	volume 'my data'
	mke2fs -q '/dev/mapper/my data'
	attach data '/dev/mapper/my data'
	guards "my data" ""
	GEMCRYPT_FORCE_REMOVE=1 sh may-remove
}

closed_in_crypttab() {
	put /etc/crypttab "home $HOME_DISK none luks,discard"$'\n'
	guards home home
}

spellings() {
	local header=$WORK/pci-0000:00:1f.2

	cp detached.header "$header"
	cp detached.header 'a b,c'
	disk stick.img
	mke2fs -q -L stick "$DISK"
	attach stick "$DISK"
	cp detached.header stick/header
	put /etc/crypttab "
		two-fields $HOME_DISK
		uuid	UUID=$UUID	-	luks	# a comment
		quoted UUID=\"$UUID\" none luks
		crlf $HOME_DISK none luks,noauto"$'\r'"
		with\\040blank $WORK/root none
		colons /dev/absent none header=$header,luks
		debian /dev/absent none luks,header=$WORK/a\\040b\\054c
		on-device /dev/absent none header=/header:LABEL=stick
		plain /dev/absent none cipher=aes-kohinoor-plain64,size=256
		comma /dev/absent /dev/urandom swap,cipher=capi:authenc(hmac(sha256)\\,kohinoor(aes))-random
		no-newline $HOME_DISK none luks"
	equal "$(call gemcrypt_inventory | cut -f 1-3 | tr '\t\n' ':;')" "$(
		printf '%s:closed:boot;' two-fields uuid quoted
		printf 'crlf:closed:request;'
		printf '%s:closed:boot;' 'with blank' colons debian on-device plain comma no-newline)"
}

opened_at_boot() {
	put /etc/crypttab "$(printf "%s $HOME_DISK none %s\n" manual noauto nofail nofail \
		again noauto,auto early noauto,initramfs attach x-initrd.attach,noauto mounted noauto \
		lazy noauto)"
	put /etc/fstab "/dev/mapper/mounted /home ext4 defaults 0 2
		/dev/mapper/lazy /srv ext4 noauto 0 2"
	guards "manual nofail again early attach mounted lazy" "nofail again early attach mounted"
}

our_unit() {
	put /etc/gemcrypttab $'data UUID=absent none nofail\nspare /dev/absent none noauto\n'
	guards "data spare" data
}

# Only the first usable line of a name is ever opened.
named_twice() {
	put /etc/gemcrypttab $'data /dev/absent none noauto\ndata /dev/absent none initramfs\n'
	guards data ""
	equal "$(call gemcrypt_table initramfs boot)" ""
	put /etc/gemcrypttab $'data typo\ndata /dev/absent none initramfs\ndata /dev/other none initramfs'
	guards data data
	equal "$(call gemcrypt_table initramfs boot | cut -f 1,2)" $'data\t/dev/absent'
	put /etc/gemcrypttab 'data typo none initramfs'
	guards data ""
}

no_answer() {
	local question

	put /etc/crypttab "xts $XTS_DISK none luks"
	put /etc/gemcrypttab "# only a comment"
	guards "" ""
	for question in table header below; do
		put query $'#!/bin/sh\n'"[ \$1 != $question ] && exec $GEMCRYPT_QUERY \"\$@\""
		chmod +x query
		GEMCRYPT_QUERY=./query refused "no telling.*FORCE_REMOVE" sh may-remove
		GEMCRYPT_QUERY=./query refused "no telling" call gemcrypt_initramfs_modules 0.0
	done
	sed -i 's/below/cipher/' query
	GEMCRYPT_QUERY=./query guards xts xts
	GEMCRYPT_QUERY=/absent refused "no telling" sh may-remove
	GEMCRYPT_QUERY=/absent GEMCRYPT_FORCE_REMOVE=1 sh may-remove
}

command_line() {
	put cmdline "quiet rd.luks.uuid=luks-$UUID rd.luks.name=$UUID=sys cryptdevice=$HOME_DISK:arch"
	mount --bind cmdline /proc/cmdline
	defer umount /proc/cmdline
	guards "luks-$UUID sys arch" "luks-$UUID sys arch"
}

# This cryptsetup is too old to write such a keyslot, so only the header claims that it is one.
only_a_keyslot() {
	cp xts slot
	python3 -c "from shared import luks
luks.edit('slot', 'keyslots.0.area.encryption', 'aes-daryainoor-plain64')"
	put /etc/crypttab "slot $WORK/slot"
	guards slot slot
}

cannot_inspect() {
	mkfifo fifo
	put /etc/crypttab "usb UUID=0 none luks,cipher=$OURS
		pipe $HOME_DISK none header=$WORK/fifo
		away $HOME_DISK none header=/header:LABEL=absent
		noise $WORK/functions.sh
		malformed"
	guards "" ""
	equal "$(sed -n 's/.*warning: .* volume \(.*\) needs.*/\1/p' said | xargs)" "usb pipe away noise"
}

every_algorithm() {
	local name specs=()

	# shellcheck disable=SC2013 # a name is one word
	for name in $(sed -En 's/^(GEM|AEAD)\("([^"]*)".*/\2/p' \
		"$SELFTESTS/../include/gemcrypt/algorithms.h"); do
		specs+=("$name(aes)-random" "aes-$name-plain64" "capi:authenc(hmac(sha256),$name(aes))-null")
	done
	. ./functions.sh
	for name in "${specs[@]:?}"; do
		gemcrypt_is_ours "$name" || fail "$name is not recognised"
	done
	for name in aes-xts-plain64 'capi:gcm(aes)-random' 'capi:authenc(hmac(sha256),xts(aes))-random' \
		xchacha12,aes-adiantum-plain64; do
		! gemcrypt_is_ours "$name" || fail "$name is taken for ours"
	done
}

resume() {
	volume swap
	mkswap -q /dev/mapper/swap
	guards swap ""
	mountpoint -x /dev/mapper/swap >/sys/power/resume
	defer sh -c 'echo 0:0 >/sys/power/resume'
	guards swap swap
}

# Like LVM on one volume, with a file on that as a loop device, and a second cipher on top.
stacked() {
	volume bottom
	volume unrelated
	dmsetup create middle --table '0 32768 linear /dev/mapper/bottom 0'
	defer dmsetup remove --deferred middle
	dmsetup mknodes
	mke2fs -q /dev/mapper/middle
	attach outer /dev/mapper/middle
	disk "$WORK/outer/file"
	map top "$DISK" aes-xts-plain64
	mke2fs -q /dev/mapper/top
	as_usr /dev/mapper/top
	guards "bottom unrelated" bottom
}

second_btrfs_device() {
	cp --sparse=always /dev/vdb half
	map second /dev/vdb
	dd if=half of=/dev/mapper/second bs=1M conv=fsync status=none
	volume unrelated
	as_usr -o device=/dev/mapper/second /dev/vda
	guards "second unrelated" second
}

external_journal() {
	volume journal
	volume unrelated
	mke2fs -q -O journal_dev -b 4096 /dev/mapper/journal
	disk usr.img
	mke2fs -q -t ext4 -b 4096 -J device=/dev/mapper/journal "$DISK"
	as_usr "$DISK"
	guards "journal unrelated" journal
}

overlay() {
	volume lower
	mke2fs -q /dev/mapper/lower
	attach lower /dev/mapper/lower
	attach /usr -t overlay -o lowerdir=/usr:lower overlay
	guards lower lower
}

# boots BUILDER VOLUMES: it must refuse to make an image for just these, or for "" consent.
boots() {
	verdict "$2" "cannot unlock" call gemcrypt_can_boot "$1"
}

running_system() {
	local volume=${GEMCRYPT_QUERY%/*}/gemcrypt-volume uuid line

	disk sealed.img
	"$volume" format -q --key-file /etc/passwd --offset 2048 --pbkdf pbkdf2 \
		--pbkdf-force-iterations 1000 "$DISK"
	"$volume" open --key-file /etc/passwd "$DISK" system
	defer "$volume" close --deferred system
	uuid=$(cryptsetup luksUUID "$DISK")
	boots dracut ""
	mke2fs -q /dev/mapper/system
	as_usr /dev/mapper/system
	put /etc/fstab "/dev/mapper/system /usr ext4 defaults"

	for line in "" "system UUID=$uuid" "system UUID=0$uuid none initramfs" \
		"system $HOME_DISK none initramfs" "sytsem UUID=$uuid none initramfs" \
		"system UUID=$uuid none initramfs,header=/absent"; do
		put /etc/gemcrypttab "$line"
		boots initramfs-tools system
		boots dracut system
	done
	put /etc/crypttab "system UUID=$uuid none luks"
	boots dracut system
	rm /etc/gemcrypttab
	PATH=$PATH:${volume%/*} refused "PROBLEM  volume system holds /, /usr" gemcrypt-check

	mkdir chroot
	attach chroot -t tmpfs none
	for line in /*; do
		if [ -L "$line" ]; then
			cp -P "$line" chroot
		elif [[ $line =~ ^/(usr|etc|proc|sys|dev)$ ]]; then
			attach "chroot$line" --rbind --make-rslave "$line"
		fi
	done
	cp functions.sh "$GEMCRYPT_QUERY" chroot
	GEMCRYPT_QUERY=/gemcrypt-query chroot chroot sh -euc \
		'. /functions.sh; gemcrypt_open_volumes | grep system; gemcrypt_can_boot dracut'

	put /etc/gemcrypttab "system UUID=$uuid none initramfs"
	boots initramfs-tools ""
	put /etc/gemcrypttab "renamed $DISK none initramfs"
	put /etc/fstab "LABEL=usr /usr ext4 defaults"
	boots dracut ""
}

running_system_by_cryptsetup() {
	local UUID

	disk wide.img
	dd if="$VOLUMES/daryainoor-512" of="$DISK" status=none
	UUID=$(cryptsetup luksUUID "$DISK")
	cryptsetup open --key-file "$VOLUMES/passphrase" "$DISK" system
	defer cryptsetup close --deferred system
	mke2fs -qF /dev/mapper/system
	as_usr /dev/mapper/system
	boots initramfs-tools system
	boots dracut ""
	put /etc/crypttab "system UUID=0$UUID none luks"
	boots dracut system
	put /etc/crypttab "system UUID=$UUID none luks"
	boots initramfs-tools ""
	rm /etc/crypttab
	put cmdline "cryptopts=source=UUID=$UUID,target=system,luks"
	mount --bind cmdline /proc/cmdline
	defer umount /proc/cmdline
	boots initramfs-tools ""
}

if [ "$1" = debian-kernel ]; then
	modprobe -a btrfs overlay
	check "the resume device counts" resume
	check "/usr on a Btrfs whose second device is ours" second_btrfs_device
	check "/usr on an overlay" overlay
	finish
fi

cp "$VOLUMES"/{root,xts,luks1,detached.header} .
HOME_DISK=$(losetup --find --show root)
XTS_DISK=$(losetup --find --show xts)
UUID=$(cryptsetup luksUUID root)

check "volumes of other ciphers stop nothing" nothing_of_ours
check "a volume opened by hand stops only a removal" open_by_hand
check "a closed volume in crypttab stops both" closed_in_crypttab
check "crypttab is read as systemd and Debian read it" spellings
check "only a volume opened at boot stops an initramfs" opened_at_boot
check "gemcrypttab counts, even with its disks absent" our_unit
check "the guard and the hooks agree on a name that appears twice" named_twice
check "a question that gets no answer stops both" no_answer
check "the kernel's command line counts" command_line
check "a keyslot of ours counts" only_a_keyslot
check "what cannot be inspected gets a warning" cannot_inspect
check "every algorithm is recognised" every_algorithm
check "/usr on a stack of devices" stacked
check "/usr with its journal on a volume" external_journal
check "no image is made that would not open the running system" running_system
check "the same for a volume that cryptsetup opens" running_system_by_cryptsetup
finish
