# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# dm-crypt volumes for the scripts that run in a disposable guest.

if [ ! -d /run/lab ]; then
	echo "$0 overwrites disks, and runs only in the guests of 'make test-all'." >&2
	exit 4
fi

# The bytes that dm-integrity keeps for each sector: the IV, then the tag.  GEM has none.
tag_size() {
	awk -F '[ ,()"]+' -v name="$1" '$1 == "AEAD" && $2 == name { print $4 + $5 }' \
		"${BASH_SOURCE[0]%/*}/../../include/gemcrypt/algorithms.h"
}

# seeded_key WORD...: a key that depends on $SEED and the words.
seeded_key() {
	local sum

	sum=$(sha256sum <<<"$SEED $*")
	echo "${sum%% *}"
}

# open_volume NAME ALGORITHM KEY DEVICE START_KIB SIZE_KIB SECTOR_SIZE [DM_CRYPT_FLAG...]
#
# An AEAD goes over dm-integrity, which formats the place if it is blank.  That takes less than
# 3 MiB and a fifth of the size besides.
open_volume() {
	local name=$1 algorithm=$2 key=$3 device=$4 start=$(($5 * 2)) size=$(($6 * 2)) sector=$7
	local flags=("sector_size:$sector" "${@:8}") iv=plain64 tag

	tag=$(tag_size "$algorithm")
	if [ -n "$tag" ]; then
		dmsetup create "$name-tags" --table "0 $size integrity $device $start $tag J 4 \
			block_size:$sector fix_padding journal_sectors:1024 interleave_sectors:1024"
		device=/dev/mapper/$name-tags start=0 iv=random
		flags+=("integrity:$tag:aead")
	fi
	dmsetup create "$name" --table "0 $size crypt capi:$algorithm(aes)-$iv $key 0 \
		$device $start ${#flags[@]} ${flags[*]}"
}

# new_volume: the same, but on a blank place, and with every sector readable afterwards.
new_volume() {
	open_volume "$@"
	if [ -e "/dev/mapper/$1-tags" ]; then
		dd if=/dev/zero of="/dev/mapper/$1" bs=256K count=$(($6 / 256)) oflag=direct \
			status=none
	fi
}

close_volumes() {
	dmsetup remove_all
	[ "$(dmsetup ls)" = "No devices found" ]
}
