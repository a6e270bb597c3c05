#!/bin/busybox sh
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
#
# A guest's first process.  guest.py puts it in the initramfs, beside /modules, /mounts and /lab.
# If it fails the kernel panics, which the host notices.
set -e
mount -t devtmpfs dev /dev
exec </dev/null >/dev/console 2>&1

for module in /modules/*.ko; do
	# A driver for hardware that this CPU lacks refuses to load.
	insmod "$module" 2>/dev/null || true
done

# attach PLACE ARGUMENT...: mount something at PLACE in the new root.
attach() {
	local place="/root$1"
	shift
	mkdir -p "$place"
	mount "$@" "$place"
}

# disk DEVICE PLACE: mount an ext4 disk, once it has been probed.
disk() {
	until [ -b "$1" ]; do sleep 0.1; done
	attach "$2" -t ext4 -o noatime,noinit_itable "$1"
}

system() {
	attach /dev -t devtmpfs dev
	attach /proc -t proc proc
	attach /sys -t sysfs sys
	attach /run -t tmpfs run
	attach /tmp -t tmpfs tmp
}

# shellcheck source=/dev/null
. /mounts
ln -s /proc/self/fd /dev/fd
ln -s fd/0 /dev/stdin
ln -s fd/1 /dev/stdout
ln -s fd/2 /dev/stderr
mkdir -p /dev/shm /root/mnt /root/run/cryptsetup /root/run/lock
cp -a /lab/. /root/run/lab/
cp /bin/busybox /root/run/lab/
exec switch_root /root /bin/sh /run/lab/main
