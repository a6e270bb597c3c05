# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
#
# Swap on an authenticated volume, which deadlocks when memory runs out if dm-crypt hands its writes
# to a workqueue. gemcrypt-volume's format turns that off, but cryptsetup's does not.

check_under_swap() {
	local table

	table=$(dmsetup table --target crypt -- "$1" 2>/dev/null)
	matches '* integrity:*' "$table" && ! matches '* no_write_workqueue*' "$table" || return 0
	problem "volume $1 holds swap, and can hang the machine when memory runs out" \
		"open it once with --persistent --perf-no_write_workqueue; or add no-write-workqueue to its options in gemcrypttab or crypttab, then run: $(initramfs_command all)"
}

check_swap_area() {
	local names

	names=$(gemcrypt_query below "$(printf %b "$1")") || exit 2
	gemcrypt_each "$names" check_under_swap
}

# /proc/swaps writes a space as \040, which printf's %b takes as \0040.
check_swap() {
	gemcrypt_each "$(sed '1d; s/[ \t].*//; s/\\/&0/g' /proc/swaps 2>/dev/null)" check_swap_area
}
