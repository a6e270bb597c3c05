#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Usage: check-running.sh any-kernel|debian-kernel
#
# In a guest: what gemcrypt-check says of the running kernel and of volumes. Modules, AF_ALG, swap
# and hibernation need the newest kernel of Debian's. The guest has no /boot, which is a problem of
# its own, so the exit status is tested elsewhere.
# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"

cd "$WORK" || exit
modprobe -a aesni_intel loop dm-crypt dm-integrity
KEY=$(printf 'c0ffee%02d' {1..8})
CHEAP=(-q --key-file "$VOLUMES/passphrase" --pbkdf pbkdf2 --pbkdf-force-iterations 1000)

run_check() {
	gemcrypt-check "$@" >report 2>&1 || equal $? 1
}

says() {
	grep -Eq -- "$1" report || fail "no '$1' in: $(<report)"
}

never_says() {
	! grep -Eq -- "$1" report || fail "'$1' in: $(<report)"
}

module_missing() {
	mkdir empty
	mount --bind empty "/lib/modules/$(uname -r)/updates"
	defer umount "/lib/modules/$(uname -r)/updates"
	run_check
	says "running kernel: the module is missing"
	never_says "AF_ALG is restricted"
}

back_end() {
	run_check
	says "not loaded yet"
	[ ! -d /sys/module/gemcrypt ]
	modprobe gemcrypt impl=generic
	run_check
	says "^ok .*back end generic"
	rmmod gemcrypt
	modprobe gemcrypt
	run_check
	says "^ok .*back end $(</sys/module/gemcrypt/parameters/impl)$"
	never_says "back end generic"
}

af_alg() {
	refused "no module, or AF_ALG is restricted" kcapi-example seal "$VOLUMES/key" </dev/null
	run_check
	says "^note .*AF_ALG is restricted"
	never_says "module is missing"
	defer sysctl crypto.af_alg_restrict="$(sysctl -n crypto.af_alg_restrict)"
	eval "$(grep -o 'modprobe af_alg .*' report)"
	kcapi-example seal "$VOLUMES/key" </dev/null >sealed
	run_check
	says "^ok .*AF_ALG is not restricted"
}

# aead NAME CIPHER TAG_SIZE: open a volume with that many bytes beside each sector.
aead() {
	local loop

	if [ ! -e "/dev/mapper/tags$3" ]; then
		truncate -s 4M "tags$3"
		loop=$(losetup --find --show "tags$3")
		defer losetup -d "$loop"
		dmsetup create "tags$3" --table "0 8 integrity $loop 0 $3 D 0"
	fi
	dmsetup create "$1" --table "0 8 crypt $2 $KEY 0 /dev/mapper/tags$3 0 1 integrity:$3:aead"
}

iv_modes() {
	local name tag

	defer dmsetup remove_all
	python3 -c 'from model.aead import ALGORITHMS as all
for name in all: print(name, all[name].tag_size)' >algorithms
	while read -r name tag; do
		aead "bad-$name" "capi:$name(aes)-plain64" "$tag"
	done <algorithms
	aead good 'capi:kc-xaes(aes)-random' 72
	aead foreign 'capi:gcm(aes)-plain64' 16
	run_check
	while read -r name _; do
		says "^PROBLEM  volume bad-$name: .*repeats a nonce"
	done <algorithms
	says "^ok +volume good: "
	never_says "volume foreign|c0ffee"
}

luks1_keyslot() {
	local loop

	truncate -s 4M luks1
	loop=$(losetup --find --show luks1)
	defer losetup -d "$loop"
	cryptsetup luksFormat "${CHEAP[@]}" --type luks1 --cipher aes-kohinoor-plain64 --key-slot 3 \
		"$loop"
	run_check
	says "^PROBLEM  $loop: keyslot 3 uses aes-kohinoor-plain64"
	says "fix: .*new LUKS2 volume"
}

set_keyslot_cipher() {
	PYTHONPATH=$SELFTESTS python3 -c "from shared import luks
luks.edit('luks2', 'keyslots.0.area.encryption', '$1')"
}

# This cryptsetup is too old to write such a keyslot, so only the header claims that it is one.
luks2_keyslot() {
	local fix

	cp "$VOLUMES/daryainoor-512" luks2
	set_keyslot_cipher aes-daryainoor-plain64
	run_check luks2
	says "^PROBLEM  luks2: keyslot 0 uses aes-daryainoor-plain64"
	never_says "keyslot 5"
	set_keyslot_cipher aes-xts-plain64
	read -r -a fix < <(grep -o 'cryptsetup luksConvertKey.*' report)
	"${fix[@]}" "${CHEAP[@]}"
	cryptsetup luksDump luks2 >report
	says "Cipher key: 512 bits"
}

growth() {
	truncate -s 2M roomy enlarged detached
	gemcrypt-volume format "${CHEAP[@]}" --offset 2048 --device-size 64K roomy
	gemcrypt-volume format "${CHEAP[@]}" --offset 2048 --cipher nc1disk enlarged
	gemcrypt-volume format "${CHEAP[@]}" --offset 2048 --cipher nc1disk --header header detached
	truncate -s 3M enlarged detached
	cryptsetup open --key-file "$VOLUMES/passphrase" --header header detached grown
	cryptsetup close grown
	echo "data $WORK/detached none luks,header=$WORK/header" >/etc/crypttab
	defer rm /etc/crypttab
	run_check roomy enlarged
	says "^ok +roomy: it has 65536 bytes"
	says "^PROBLEM +enlarged: .*about to grow"
	says "^PROBLEM +$WORK/detached: .*have grown by sectors that were never written"
}

# disk BYTES: make DISK a new device with sectors of that size.
disk() {
	DISK=$(mktemp -p "$WORK")
	truncate -s 2M "$DISK"
	DISK=$(losetup --find --show --sector-size "$1" "$DISK")
	defer losetup -d "$DISK"
}

# plain NAME CIPHER BYTES: open DISK with sectors of that size.
plain() {
	dmsetup create "$1" --table "0 512 crypt $2 $KEY 0 $DISK 0 1 sector_size:$3"
	defer dmsetup remove "$1"
}

large_sectors() {
	local wide='capi:daryainoor(aes)-plain64' torn=()
	local format=(cryptsetup luksFormat "${CHEAP[@]}" --offset 2048 --key-size 256)

	disk 512
	"${format[@]}" --cipher "$wide" --sector-size 4096 "$DISK"
	torn+=("$DISK")
	cryptsetup open --key-file "$VOLUMES/passphrase" "$DISK" twice
	defer cryptsetup close twice
	disk 512
	"${format[@]}" --cipher "$wide" --sector-size 4096 "$DISK"
	torn+=("$DISK")
	disk 512
	plain headerless aes-kohinoor-plain64 1024
	torn+=("$DISK")
	disk 512
	torn+=("$DISK")
	"${format[@]}" --cipher "$wide" --sector-size 4096 --header wide.header "$DISK"
	echo "data $DISK none luks,header=$WORK/wide.header" >/etc/crypttab
	defer rm /etc/crypttab

	# None of these can lose a sector.
	disk 512
	"${format[@]}" --cipher "$wide" "$DISK"
	disk 4096
	plain fits "$wide" 4096
	disk 512
	plain narrow aes-xts-plain64 4096
	disk 512
	"${format[@]}" --cipher 'daryainoor(aes)-random' --integrity hmac-sha256 --sector-size 4096 "$DISK"
	cryptsetup open --key-file "$VOLUMES/passphrase" "$DISK" journal
	defer cryptsetup close journal

	run_check
	equal "$(sed -n 's/^warning  \(.*\): .*sectors.*/\1/p' report | sort)" \
		"$(printf '%s\n' "${torn[@]}" | sort)"
	says "${torn[2]}: the volume's sectors have 1024 bytes and the disk's 512"
}

swap_and_resume() {
	disk 512
	plain swap 'capi:daryainoor(aes)-plain64' 4096
	mkswap /dev/mapper/swap
	swapon /dev/mapper/swap
	defer swapoff /dev/mapper/swap
	aead good 'capi:kc-xaes(aes)-random' 72
	aead foreign 'capi:gcm(aes)-plain64' 16
	defer dmsetup remove good foreign tags72 tags16
	dmsetup info -c --noheadings -o major,minor good >/sys/power/resume
	defer sh -c 'echo 0:0 >/sys/power/resume'
	run_check
	says "^ok +volume swap: "
	never_says "^warning .*sectors"
	says "^PROBLEM  the resume device lies over dm-integrity \(tags72\)"
	never_says "dm-integrity \(tags16"
}

# The swap is a file, with a space in its name.
authenticated_swap() {
	local volume=(gemcrypt-volume -q --key-file "$VOLUMES/passphrase")

	truncate -s 8M swapping
	"${volume[@]}" format --offset 2048 --pbkdf pbkdf2 --pbkdf-force-iterations 1000 swapping
	"${volume[@]}" open "${@:2}" swapping swapping
	defer gemcrypt-volume close swapping
	mkfs.ext4 -q /dev/mapper/swapping
	mount --mkdir /dev/mapper/swapping mounted
	defer umount mounted
	head -c 1M /dev/zero >"mounted/swap 1"
	mkswap "mounted/swap 1"
	swapon "mounted/swap 1"
	defer swapoff -a
	run_check
	"$1" "^PROBLEM  volume swapping holds swap"
}

headers() {
	{ head -c 16K /dev/zero; tail -c +16385 "$VOLUMES/daryainoor-512"; } >damaged
	cp damaged before
	echo "data /dev/sdz none luks,header=$VOLUMES/detached.header,discard" >/etc/crypttab
	run_check damaged "$VOLUMES/data"
	says "^ok +damaged: no keyslot depends"
	says "^ok +$VOLUMES/detached.header: no keyslot depends"
	says "^warning .*/data: cannot read a LUKS header"
	cmp damaged before
}

# blocks LINE MODULE: the line in modprobe.d stops what needs that module, or nothing if it is "-".
blocks() {
	local module loaded

	mkdir -p /etc/modprobe.d
	echo "$1" >/etc/modprobe.d/test.conf
	defer rm /etc/modprobe.d/test.conf
	# These are what the kernel asks for.
	for module in gemcrypt:crypto-daryainoor dm_crypt:dm-crypt dm_integrity:dm-integrity \
		authenc:crypto-authenc af_alg:net-pf-38 algif_aead:algif-aead \
		algif_skcipher:algif-skcipher; do
		[[ $2 = "${module%:*}" || $2 = - && ${1//-/_} = *"${module%:*}"* ]] || continue
		modprobe -qr algif_aead algif_skcipher "${module%:*}" dm_bufio || true
		modprobe -q "${module#*:}" || true
		loaded=$([ -d "/sys/module/${module%:*}" ] && echo - || echo "${module%:*}")
		equal "$loaded" "$2"
	done
}

# Enforcement cannot be undone, so this comes last.
refused_module() {
	local try_module=$SELFTESTS/../packaging/lib/try-module.sh

	modprobe -qr gemcrypt || true
	equal "$("$try_module" 2>&1)" ""
	[ ! -d /sys/module/gemcrypt ]
	echo 1 >/sys/module/module/parameters/sig_enforce
	"$try_module" 2>report
	says "Key was rejected"
	says "The kernel refused the module"
	run_check --quiet
	says "^PROBLEM .*the module is not signed"
	says "^PROBLEM  running kernel: it refuses the module"
	run_check
	never_says "loads on first use"
}

known_damage() {
	truncate -s 3M sealed
	DEV=$(losetup --find --show sealed)
	defer losetup --detach "$DEV"
	gemcrypt-volume format "${CHEAP[@]}" --offset 2048 "$DEV"
	gemcrypt-volume open --key-file "$VOLUMES/passphrase" "$DEV" data
	echo "/dev/mapper/data /srv ext4 defaults 0 0" >/etc/fstab
	defer rm /etc/fstab
	run_check
	says "^PROBLEM .*/srv needs /dev/mapper/data, which no table makes"
	never_says "is damaged"
	echo damage | dd of="$DEV" bs=1M seek=2 conv=fsync status=none
	gemcrypt-volume scrub data || equal $? 6
	run_check
	says "^PROBLEM  volume data is damaged"
	gemcrypt-volume close data
	run_check
	says "^PROBLEM  $DEV: its last scrub found damage"

	# open would refuse this journal.
	dd if=/dev/zero of="$DEV" bs=4K seek=258 count=1 conv=fsync status=none
	run_check
	says "^PROBLEM  $DEV: it has a damaged journal"
	refused "damaged journal" gemcrypt-volume open --key-file "$VOLUMES/passphrase" "$DEV" data
}

# /share/kmod has the tools of a release that leaves it to the kernel to decompress a module.
compression() {
	local kernel module

	kernel=$(uname -r)
	module=$(modinfo -n gemcrypt)
	modprobe gemcrypt	# for what it depends on
	rmmod gemcrypt
	# depmod takes long over all the kernel's modules.
	cp -a "/lib/modules/$kernel" modules
	rm modules/kernel
	mount --bind modules "/lib/modules/$kernel"
	defer umount "/lib/modules/$kernel"
	mkdir -p /boot
	cp /share/config "/boot/config-$kernel"
	touch "/boot/vmlinuz-$kernel"
	defer rm -r /boot
	xz --check=crc64 "$module"
	depmod
	modprobe gemcrypt
	rmmod gemcrypt
	run_check
	never_says "cannot decompress"

	PATH=/share/kmod:$PATH
	refused "" modprobe gemcrypt
	run_check
	says "^PROBLEM .*the kernel cannot decompress /.*/gemcrypt.ko.xz"
	eval "$(grep -o 'xz -d .*\.ko &&' report) true"
	modprobe gemcrypt
	rmmod gemcrypt
	run_check
	never_says "cannot decompress"
}

if [ "$1" = any-kernel ]; then
	check "the back end in use" back_end
	check "every AEAD without the random IV mode" iv_modes
	check "a LUKS2 keyslot under GEM, and its fix" luks2_keyslot
	check "a LUKS1 keyslot under GEM" luks1_keyslot
	check "wide-block sectors that are larger than the disk's" large_sectors
	check "images and detached headers" headers
	check "authenticated volumes whose devices were enlarged" growth
	check "known damage, and a mount that nothing opens" known_damage
	finish
fi

check "a missing module" module_missing
check "AF_ALG restricted, and its fix" af_alg
check "swap has no sectors to lose, and no place over dm-integrity" swap_and_resume
check "a new authenticated volume is fit for swap" authenticated_swap never_says
check "one that has dm-crypt's write workqueue is not" authenticated_swap says --persistent
modprobe -r dm_integrity dm_crypt
while read -r module line; do
	check "modprobe agrees about '$line'" blocks "$line" "$module"
done </share/lines
check "a module that the kernel cannot decompress" compression
check "a module that the kernel refuses" refused_module
finish
