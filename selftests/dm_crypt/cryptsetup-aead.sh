#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Authenticated LUKS2 volumes.  Arguments: the AEADs' names.

# shellcheck source=selftests/shared/cryptsetup.sh
. "$(dirname "$0")/../shared/cryptsetup.sh"

format() {
	cryptsetup luksFormat --cipher "aes-$1-random" --key-size 256 --integrity aead "${@:2}" "$DEV"
}

# The volume is open.  It holds files, takes a new passphrase, and notices tampering.
lifecycle() {
	shows "cipher: +aes-$1-random.*integrity: +aead" cryptsetup status vault
	make_files
	cryptsetup close vault
	equal "$(dmsetup ls)" "No devices found"

	TYPED=$'passphrase\nsecond' cryptsetup luksAddKey "$DEV"
	TYPED=$'passphrase\nthird' cryptsetup luksChangeKey "$DEV"
	keyslots_are_xts
	refused "No key available" cryptsetup open "$DEV" vault
	TYPED=second cryptsetup open --test-passphrase "$DEV"
	TYPED=third cryptsetup open "$DEV" vault
	check_files
	cat /dev/mapper/vault >/dev/null
	cryptsetup close vault

	dd if=/dev/zero of="$DEV" bs=1M seek=7 count=1 conv=notrunc
	TYPED=third cryptsetup open "$DEV" vault
	refused "Input/output error|Invalid or incomplete" dd if=/dev/mapper/vault of=/dev/null bs=1M
}

from_manual() {
	new_device 12
	manual "An authenticated volume"
	lifecycle kcxaes
}

with_small_sectors() {
	new_device 12
	format "$1" --sector-size 512
	cryptsetup open "$DEV" vault
	lifecycle "$1"
}

# Write the second sector of a volume and no other, for the host to compare with the model.
one_sector() {
	new_device 5
	format "$1" --sector-size 4096 --integrity-no-wipe --volume-key-file /share/key
	cryptsetup open --integrity-no-journal "$DEV" vault
	dd if=/share/random of=/dev/mapper/vault bs=4096 seek=1 count=1 oflag=direct
	cryptsetup close vault
	dd if="$DEV" of="/share/$1.img" bs=1M skip=3
}

other_iv_modes() {
	local name iv

	new_device 5
	for name; do
		refused "only as aes-$name-random" format "$name" --cipher "aes-$name-plain64"
	done
	for iv in plain plain64be essiv:sha256 benbi null eboiv plain64-random; do
		refused "only as" format xaes --cipher "aes-xaes-$iv"
	done
	for name in aes-xaes 'xaes(aes)-plain64' 'capi:xaes(aes)-plain64'; do
		refused "only as" format xaes --cipher "$name"
	done
	untouched
}

other_parameters() {
	new_device 5
	refused "256-bit key" format kcxaes --key-size 512
	refused "aead integrity" format kcxaes --integrity hmac-sha256
	refused "aead integrity" cryptsetup luksFormat --cipher aes-kcxaes-random "$DEV"
	refused "only as" format xaes --cipher serpent-xaes-random
	refused "not available" format kc-xaes
	untouched
}

stock_cannot_open() {
	local before

	new_device 5
	format kcxaes
	before=$(cksum <"$DEV")
	refused "" stock open "$DEV" vault
	equal "$(cksum <"$DEV")" "$before"
}

# Stock cryptsetup needs AF_ALG to format with an AEAD.
allow_af_alg() {
	if restricted; then
		sysctl crypto.af_alg_restrict=0
		defer sysctl crypto.af_alg_restrict=1
	fi
}

# nc1disk_from FORMATTER OPENER: also saves the volume's tables, less their devices and keys.
nc1disk_from() {
	local format=("$1" luksFormat --cipher 'nc1disk(aes)-random' --integrity aead --key-size 256)

	# 2.6 defaults to smaller sectors than the release that is patched.
	case $(stock --version) in
	"cryptsetup 2.6."*) format+=(--sector-size 4096) ;;
	esac
	new_device 8
	if restricted; then
		refused "not available" "${format[@]}" "$DEV"
	fi
	allow_af_alg
	"${format[@]}" "$DEV"
	keyslots_are_xts
	"$1" open "$DEV" vault
	make_files
	"$1" close vault
	"$2" open "$DEV" vault
	check_files
	dmsetup table | sed -E 's/ :[^ ]+//; s/ [0-9]+:[0-9]+//' >"$WORK/tables-$1"
	"$2" close vault
	run_deferred 1 || true
}

nc1disk_as_stock() {
	nc1disk_from stock cryptsetup
	nc1disk_from cryptsetup stock
	grep 'capi:nc1disk(aes)-random .* integrity:32:aead' "$WORK/tables-stock"
	diff "$WORK/tables-stock" "$WORK/tables-cryptsetup"
}

unsafe_volume() {
	new_device 12
	allow_af_alg
	stock luksFormat --cipher aes-xaes-plain64 --key-size 256 --integrity aead "$DEV"
	stock open "$DEV" vault
	make_files
	stock close vault
	refused "only read-only" cryptsetup open "$DEV" vault
	cryptsetup open --readonly "$DEV" vault
	check_files
}

volume() {
	gemcrypt-volume "$@" --key-file "$WORK/passphrase"
}

# recorded OPTION...: DEV, as gemcrypt-volume formats it.
recorded() {
	printf passphrase >"$WORK/passphrase"
	new_device 4
	volume format -q --pbkdf pbkdf2 --pbkdf-force-iterations 1000 --offset 2048 "$@" "$DEV"
}

# left_alone REASON OPTION...: it does not open, and nothing is written.
left_alone() {
	local before

	before=$(cksum <"$DEV")
	refused "$1.*gemcrypt-volume" cryptsetup open "${@:2}" "$DEV" vault
	equal "$(cksum <"$DEV")" "$before"
	equal "$(dmsetup ls)" "No devices found"
}

opens_whole() {
	cryptsetup open "$DEV" vault
	dd if=/dev/mapper/vault of=/dev/null bs=1M iflag=direct
	cryptsetup close vault
}

smaller_than_its_device() {
	recorded --device-size 64K
	left_alone differs
	left_alone differs --readonly
}

# The kernel grows a volume in steps of 4096 bytes.
enlarged() {
	recorded "$@"
	truncate -s +3584 "$DEV"
	opens_whole
	truncate -s +512 "$DEV"
	left_alone differs
}

old_header() {
	recorded
	cryptsetup luksHeaderBackup --header-backup-file "$WORK/old" "$DEV"
	truncate -s +64K "$DEV"
	volume open "$DEV" vault
	volume resize vault
	cryptsetup close vault
	opens_whole
	cryptsetup luksHeaderRestore --header-backup-file "$WORK/old" "$DEV"
	left_alone differs
}

# edit_record SED_SCRIPT
edit_record() {
	local id

	id=$(cryptsetup luksDump "$DEV" | awk '/: gemcrypt-size/ { print $1 + 0 }')
	cryptsetup token export --token-id "$id" "$DEV" | sed -E "$1" >"$WORK/token"
	cryptsetup token import --token-id "$id" --token-replace --json-file "$WORK/token" "$DEV"
}

unfinished() {
	recorded
	cryptsetup config --subsystem gemcrypt-unfinished "$DEV"
	left_alone interrupted
	cryptsetup config --label other "$DEV"
	opens_whole
	edit_record 's/("size":("[0-9]+").*"filled":)"0"/\1\2/'
	left_alone interrupted
	edit_record 's/"filled"/"unknown"/'
	left_alone differs
}

without_module() {
	new_device 5
	rmmod gemcrypt
	mkdir -p /run/modprobe.d
	echo "blacklist gemcrypt" >/run/modprobe.d/absent.conf
	defer rm /run/modprobe.d/absent.conf
	if restricted; then
		refused "reload ioctl .*failed" format kcxaes
	else
		refused "not available" format kcxaes
		untouched
	fi
}

check "the manual's kcxaes volume" from_manual
for name in xaes ctxplus nc4 cauc1plus nc1; do
	check "$name volume with 512-byte sectors" with_small_sectors "$name"
done
for name; do
	check "$name writes a sector" one_sector "$name"
done
check "other IV modes are refused" other_iv_modes "$@"
check "other keys, ciphers and integrity modes are refused" other_parameters
check "stock cryptsetup fails to open a volume, and changes nothing" stock_cannot_open
check "nc1disk volumes are the same as stock cryptsetup's" nc1disk_as_stock
check "a volume with repeating nonces opens only read-only" unsafe_volume
check "a volume that is smaller than its device is refused" smaller_than_its_device
check "a volume with room to grow is refused" enlarged
check "so is nc1disk with small sectors" enlarged --cipher nc1disk --sector-size 512
check "a grown volume opens, but not with its old header" old_header
check "an unfinished format is refused, and so is a damaged record" unfinished
check "formatting fails without the module" without_module
finish
