#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# dm-crypt under stress.  It needs two CPUs, a blank /dev/vda of 512 MiB, gemcrypt loaded, this
# directory's programs in $PATH, and $SEED.

# shellcheck source=selftests/stress/volumes.sh
. "$(dirname "$0")/volumes.sh"
# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"

BOTH_FLAGS=(no_read_workqueue no_write_workqueue)
MOST_USED=(kohinoor daryainoor kc-xaes)

# add_volume ALGORITHM SIZE_KIB SECTOR_SIZE [FLAG...]: a volume on a part of the disk that no
# other has used.  Its path is left in $volume.
add_volume() {
	local start

	start=$(<"$WORK/next")
	echo $((start + $2 * 6 / 5 / 4 * 4 + 3072)) >"$WORK/next"
	new_volume "$1-$start" "$1" "$(seeded_key "$start")" /dev/vda "$start" "${@:2}"
	volume=/dev/mapper/$1-$start
}

# add_jobs ALGORITHM SECTOR_SIZE [FLAG...]: a volume, and two jobs for fio on it.  One mixes
# direct reads and writes; the other's writes begin and end in the middle of sectors.
add_jobs() {
	add_volume "$1" 512 "${@:2}"
	cat >>"$WORK/jobs" <<-EOF
		[direct $*]
		filename=$volume
		size=384k
		direct=1
		ioengine=libaio
		iodepth=8
		rw=randrw
		rwmixwrite=70
		bsrange=$2-32k
		iomem_align=$2
		verify_backlog=8

		[unaligned $*]
		filename=$volume
		offset=384k
		size=128k
		rw=write
		bsrange=100-9000
		bs_unaligned=1
		fsync=4

	EOF
}

# Runs the jobs all at once, while a process on each CPU watches its vector registers.
run_jobs() {
	local cpu watchers=() watcher

	for cpu in 0 1; do
		taskset -c "$cpu" nice -n 10 watch_registers $((SEED + cpu)) &
		watchers+=($!)
		defer kill $!
	done
	defer rm "$WORK/jobs"
	fio --thread --verify=crc32c --verify_fatal=1 --verify_state_save=0 --randseed="$SEED" \
		--disk_util=0 --gtod_reduce=1 --group_reporting "$WORK/jobs"
	for watcher in "${watchers[@]}"; do
		kill "$watcher"
		wait "$watcher"
	done
}

fio_with_every_flag() {
	local sector

	defer close_volumes
	for sector in 512 4096; do
		add_jobs "$1" "$sector"
		add_jobs "$1" "$sector" no_read_workqueue
		add_jobs "$1" "$sector" no_write_workqueue
		add_jobs "$1" "$sector" "${BOTH_FLAGS[@]}"
	done
	run_jobs
}

fio_on_the_rest() {
	defer close_volumes
	add_jobs kohinoor 1024 "${BOTH_FLAGS[@]}"
	add_jobs daryainoor 2048 "${BOTH_FLAGS[@]}"
	add_jobs xaes 1024 "${BOTH_FLAGS[@]}"
	add_jobs ctxplus 512
	add_jobs ctxplus 4096 "${BOTH_FLAGS[@]}"
	add_jobs cauc1plus 4096 "${BOTH_FLAGS[@]}"
	add_jobs nc1disk 512 "${BOTH_FLAGS[@]}"
	add_jobs nc4 4096
	add_jobs nc4 512 "${BOTH_FLAGS[@]}"
	run_jobs
}

# With no workqueue, the encryption runs on the writer's CPU while the other changes the page.
page_rewritten() {
	defer close_volumes
	add_volume "$1" 256 4096 no_write_workqueue
	rewrite_in_flight "$SEED" "$volume"
}

sectors_read() {
	local fields

	read -ra fields <"/sys/dev/block/$(stat -Lc %Hr:%Lr "$1")/stat"
	echo "${fields[2]}"
}

# Swap areas of equal priority are used in turn.  The AEAD has the flag that gemcrypt-volume stores,
# without which dm-crypt would deadlock.
swap_under_pressure() {
	local algorithm
	local -A before

	defer close_volumes
	defer swapoff -a
	for algorithm in "${MOST_USED[@]}"; do
		if [ "$algorithm" = kc-xaes ]; then
			add_volume "$algorithm" 16384 4096 no_write_workqueue
		else
			add_volume "$algorithm" 16384 4096
		fi
		mkswap -q "$volume"
		swapon -p 1 "$volume"
		before[$volume]=$(sectors_read "$volume")
	done
	echo 200 >/proc/sys/vm/swappiness
	overcommit "$SEED" 16
	for volume in "${!before[@]}"; do
		(($(sectors_read "$volume") > before[$volume] + 2048)) ||
			fail "less than 1 MiB came back from $volume"
	done
}

unload_in_use() {
	local impl key start=$((500 * 1024)) writer

	impl=$(</sys/module/gemcrypt/parameters/impl)
	key=$(seeded_key unload "$1")
	defer close_volumes
	dd if=/dev/zero of=/dev/vda bs=4K seek=$((start / 4)) count=1 oflag=direct
	head -c 1M /usr/bin/bash >"$WORK/data"
	open_volume busy "$1" "$key" /dev/vda "$start" 1024 4096
	dd if="$WORK/data" of=/dev/mapper/busy bs=16K oflag=direct &
	writer=$!
	while refused "in use" rmmod gemcrypt; kill -0 "$writer"; do :; done
	wait "$writer"

	close_volumes
	rmmod gemcrypt
	modprobe gemcrypt impl="$impl"
	equal "$(</sys/module/gemcrypt/parameters/impl)" "$impl"
	open_volume busy "$1" "$key" /dev/vda "$start" 1024 4096
	cmp "$WORK/data" /dev/mapper/busy
}

echo "# seed $SEED, back end $(</sys/module/gemcrypt/parameters/impl)"
echo 0 >"$WORK/next"
# This comes first because QEMU is very slow to reuse pages that have held code.
check "swap under memory pressure" swap_under_pressure
for name in "${MOST_USED[@]}"; do
	check "$name: fio, with each workqueue flag" fio_with_every_flag "$name"
done
check "fio on the other algorithms and sector sizes" fio_on_the_rest
for name in "${MOST_USED[@]}" ctxplus nc4 nc1disk; do
	check "$name: a page rewritten in flight" page_rewritten "$name"
done
for name in daryainoor kc-xaes; do
	check "$name: rmmod while in use" unload_in_use "$name"
done
finish
