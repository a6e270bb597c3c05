#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What "make demo" runs in its guest.
set -eu -o pipefail

[ -d /run/lab ] || {
	echo "This runs only in a guest: use 'make demo'." >&2
	exit 1
}

say() {
	printf '\n== %s\n' "$*"
}

show() {
	echo "\$ $*" >&2
	"$@"
}

driver() {
	echo "Driver: $(grep -m1 -oP "^driver +: \K$1-.*" /proc/crypto)"
}

# luks_volume NAME OPTION...
luks_volume() {
	local key=(--key-file passphrase)

	say "ext4 on a LUKS2 volume, encrypted with $1"
	truncate -s 16M "$1.img"
	# The cheap passphrase hash is for the emulator's sake.
	show cryptsetup luksFormat -q "${@:2}" --key-size 256 \
		--pbkdf pbkdf2 --pbkdf-force-iterations 1000 --offset 8256 \
		"${key[@]}" "$1.img"
	show cryptsetup open "${key[@]}" "$1.img" demo
	driver "$1"
	show mkfs.ext4 -q /dev/mapper/demo
	mount /dev/mapper/demo /mnt
	show cp secret.txt /mnt
	umount /mnt
	show cryptsetup close demo
	if grep -q "attack at dawn" "$1.img"; then
		echo "The plaintext is on the disk!"
		exit 1
	fi
	echo "The closed image holds no plaintext."
	show cryptsetup open "${key[@]}" "$1.img" demo
	mount /dev/mapper/demo /mnt
	show cmp secret.txt /mnt/secret.txt
	echo "Reopened: the file is intact."
	umount /mnt
	cryptsetup close demo
}

open_sealed() {
	dmsetup create tags --table "0 128 integrity $1 0 72 J 2 block_size:4096 fix_padding"
	dmsetup create data --table \
		"0 128 crypt capi:kc-xaes(aes)-random $(xxd -p -c32 key) 0 /dev/mapper/tags 0 2 integrity:72:aead sector_size:4096"
}

read_sector() {
	show dd if=/dev/mapper/data of=sector bs=4096 skip="$1" count=1 iflag=direct status=none
}

sealed_volume() {
	local disk sectors

	say "An authenticated volume: kc-xaes over dm-integrity"
	truncate -s 2M sealed.img
	disk=$(losetup --find --show sealed.img)
	show integritysetup format -q --tag-size 72 --sector-size 4096 --no-wipe "$disk" >/dev/null
	sectors=$(integritysetup dump "$disk" | awk '/provided_data/ { print $2 }')
	open_sealed "$disk"
	driver kc-xaes
	show dd if=secret.txt of=/dev/mapper/data bs=64K count=1 oflag=direct status=none
	dmsetup remove data tags
	echo "Closed.  Now someone overwrites 16 bytes of the second sector on the disk."
	# On a disk this small, the data is all at the end.
	printf 'not what it was!' | dd of=sealed.img bs=1 conv=notrunc status=none \
		seek=$((2 * 1024 * 1024 - sectors * 512 + 4096))
	open_sealed "$disk"
	read_sector 0
	cmp --bytes=4096 sector secret.txt
	echo "The first sector reads back as written."
	if read_sector 1; then
		echo "The tampered sector was accepted!"
		exit 1
	fi
	echo "The tampered sector is refused."
	dmsetup remove data tags
}

sealed_message() {
	say "A message sealed with kc-xaes through libkcapi"
	python3 - <<-'END'
		import os
		from shared import kcapi
		from model import aead
		key, nonce, message = os.urandom(32), os.urandom(24), b"attack at dawn"
		with kcapi.Handle("kc-xaes(aes)", 48) as handle:
		    handle.set_key(key)
		    sealed = handle.crypt("encrypt", nonce, b"", message, kcapi.SENDMSG)
		    print("nonce:     ", nonce.hex())
		    print("ciphertext:", sealed[:-48].hex())
		    print("tag:       ", sealed[-48:-32].hex())
		    print("commitment:", sealed[-32:].hex())
		    opened = handle.crypt("decrypt", nonce, b"", sealed, kcapi.SENDMSG)
		    print("opened:    ", opened.decode())
		assert opened == message and sealed == aead.seal("kc-xaes", key, nonce, b"", message)
		print("The reference model makes the same bytes.")
	END
}

cd /tmp
modprobe -a loop dm-crypt dm-integrity
echo demo >passphrase
head -c 32 /dev/urandom >key
seq -f "%g: attack at dawn" 20000 >secret.txt

say "Linux $(uname -r), with gemcrypt on the $(</sys/module/gemcrypt/parameters/impl) back end"
luks_volume daryainoor --cipher 'capi:daryainoor(aes)-plain64'
luks_volume kohinoor --cipher 'capi:kohinoor(aes)-plain64'
luks_volume nc1disk --cipher 'nc1disk(aes)-random' --integrity aead
sealed_volume
sealed_message
say "All of it worked."
