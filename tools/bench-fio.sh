#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Time fio over dm-crypt on a RAM disk of its own.  No other disk is touched.
set -eu -o pipefail
export LC_ALL=C PATH="$PATH:/usr/sbin:/sbin"

RUNTIME=${FIO_RUNTIME:-3s} # of each figure, in fio's units
MEBIBYTES=${FIO_MEBIBYTES:-256}
NAME=gemcrypt-bench-$$
DISK=/dev/ram0
ROW='%-22s %-10s %9s %9s %9s %9s\n'

die() {
	echo "bench-fio: $*" >&2
	exit 1
}

clean_up() {
	[ ! -e "/dev/mapper/$NAME" ] || dmsetup remove --retry "$NAME"
	# udev may still be probing the disk.
	udevadm settle 2>/dev/null || true
	rmmod brd
}

# measure CIPHER WORKQUEUES DEVICE
measure() {
	local figures

	# In fio's terse format, fields 7 and 48 are the KiB/s read and written.
	figures=$(fio --output-format=terse --terse-version=3 --thread --filename="$3" --direct=1 \
		--ioengine=psync --time_based --runtime="$RUNTIME" --stonewall \
		--name=fill --rw=write --bs=1m --time_based=0 --runtime=0 \
		--name=a --rw=randread --bs=4k --name=b --rw=randwrite --bs=4k \
		--name=c --rw=read --bs=1m --name=d --rw=write --bs=1m |
		awk -F';' '$1 == 3 && $3 != "fill" { printf "%.1f ", ($7 + $48) * 1024 / 1e6 }')
	# shellcheck disable=SC2059,SC2086 # a shared format, and four figures
	printf "$ROW" "$1" "$2" $figures
}

# encrypted LABEL CIPHER KEY_BYTES
encrypted() {
	local table

	table="0 $((MEBIBYTES * 2048)) crypt $2 $(od -An -vtx1 -N"$3" /dev/urandom | tr -d ' \n')"
	dmsetup create "$NAME" --table "$table 0 $DISK 0 1 sector_size:4096"
	measure "$1" on "/dev/mapper/$NAME"
	dmsetup remove --retry "$NAME"
	dmsetup create "$NAME" \
		--table "$table 0 $DISK 0 3 sector_size:4096 no_read_workqueue no_write_workqueue"
	measure "$1" off "/dev/mapper/$NAME"
	dmsetup remove --retry "$NAME"
}

[[ $MEBIBYTES =~ ^[1-9][0-9]*$ ]] || die "FIO_MEBIBYTES must be a positive number"
[ "$EUID" = 0 ] || die "run this as root"
for program in fio dmsetup; do
	command -v $program >/dev/null || die "$program is not installed"
done
[ -d /sys/module/gemcrypt ] || modprobe -q gemcrypt ||
	die "gemcrypt is not installed: run 'make install' first"
if [ -d /sys/module/brd ] || [ -e $DISK ]; then
	die "there are RAM disks already, which may hold data; if they do not, run 'rmmod brd'"
fi
modprobe brd rd_nr=1 rd_size=$((MEBIBYTES * 1024))
trap clean_up EXIT

echo "Linux $(uname -r), back end $(</sys/module/gemcrypt/parameters/impl)," \
	"$(awk -F': ' '/^model name/ { print $2; exit }' /proc/cpuinfo | grep . || uname -m)"
echo "MB/s with 4096-byte sectors and one request at a time; 4K is random, 1M is sequential"
# shellcheck disable=SC2059
printf "$ROW" cipher workqueues 4K-read 4K-write 1M-read 1M-write
measure none - $DISK
encrypted aes-xts-plain64 aes-xts-plain64 64
encrypted kohinoor 'capi:kohinoor(aes)-plain64' 32
encrypted daryainoor-128 'capi:daryainoor(aes)-plain64' 16
encrypted daryainoor-256 'capi:daryainoor(aes)-plain64' 32
