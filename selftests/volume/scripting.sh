#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What scripts and monitoring systems use.  The host puts ansible-playbook and jq in PATH.

# shellcheck source=selftests/volume/lib.sh
. "$(dirname "$0")/lib.sh"

PATH=${VOLUME%/*}:$PATH
UUID=0b0075ed-9e3c-4a41-8d5c-6c1f2a7d0009
fake_journal

# has JQ_EXPRESSION COMMAND...: whatever its status, it prints strict JSON of which that is true.
has() {
	"${@:2}" --json >json || true
	python3 -c 'import json; json.loads(open("json", encoding="utf-8").read())'
	jq -e "$1" json || fail "not $1: $(<json)"
}

describing() {
	new_device 3
	format --uuid "${UUID^^}" --key-slot 5 --label $'a"\xff\n\xc3\xa9'
	local label='"a\"\ufffd\n\u00e9"' other

	has ". == {name: \"data\", open: false}" volume status data
	has ".uuid == \"$UUID\" and .label == $label and .fix == null and .size == .capacity" \
		volume inspect "$DEV"
	has "map([.name, .open, .device, .label, .health]) == [[null, false, \"$DEV\", $label, \"unknown\"]]" \
		volume list
	open --perf-no_read_workqueue --integrity-no-journal
	says "UUID: +$UUID.  flags: +no_read_workqueue no_write_workqueue no_journal.  health: +good" \
		volume status data
	has ".size == $(size) and .offset == 1048576 and .device == \"$DEV\" and .failures == 0 and
		.flags == [\"no_read_workqueue\", \"no_write_workqueue\", \"no_journal\"] and
		.last_scrub == null" volume status data

	truncate -s 3M wide foreign
	cryptsetup luksFormat -q "${CHEAP[@]}" "${KEY_FILE[@]}" --offset 2048 foreign
	cryptsetup luksFormat -q "${CHEAP[@]}" "${KEY_FILE[@]}" --offset 2048 --key-size 256 \
		--cipher 'capi:daryainoor(aes)-plain64' wide
	other=$(losetup --find --show foreign)
	defer losetup --detach "$other"
	cryptsetup open "${KEY_FILE[@]}" wide wide
	# None of our business: it cannot be read, and libdevmapper dislikes it
	dmsetup --manglename none create odd --uuid 'CRYPT-LUKS2-an odd*one' --table "0 8 error"
	defer dmsetup --manglename none remove odd
	has 'map([.name, .health]) | sort == [["data", "good"], ["wide", null]]' volume list
	says "not listed.NAME +HEALTH .*data +good +$UUID +$DEV +aes-kcxaes-random +a\"..." \
		volume list
	equal "$(volume list | sed -n '1s/ .*//p')" NAME
	equal "$(volume list | wc -l)" 3
	volume scrub -q --all
}

twice() {
	new_device 3
	format
	says "closed already" volume close --if-open data
	open --if-closed &
	open --if-closed
	wait $!
	says "open already" volume open --if-closed "$DEV" data </dev/null
	fails 5 "not read-only" open --if-closed --readonly
	cp image copy
	DEV=copy fails 5 "exists already" open --if-closed
	says '^$' volume close --if-open data
	dmsetup create data --table "0 8 error"
	fails 5 "exists already" open --if-closed
	fails 4 "not a LUKS2 volume" volume close --if-open data
}

# After a deferred close, the kernel removes the devices in its own time.
soon_nothing_mapped() {
	timeout 60 sh -c 'while ls /sys/block | grep -q ^dm-; do sleep 0.1; done' || true
	nothing_mapped
}

as_cryptsetup_does() {
	new_device 3
	format --key-slot 5
	unchanged volume open --test-passphrase "${KEY_FILE[@]}" --key-slot 5 "$DEV"
	fails 2 "no keyslot 4" open --test-passphrase --key-slot 4
	fails 2 "wrong passphrase" volume open --test-passphrase "$DEV" <<<wrong
	nothing_mapped

	says "Flags:[[:space:]]+no-write-workqueue" cryptsetup luksDump "$DEV"
	open --persistent --perf-same_cpu_crypt
	close
	says "Flags:[[:space:]]+same-cpu-crypt" cryptsetup luksDump "$DEV"
	open
	has '.flags == ["same_cpu_crypt"]' volume status data
	close
	fails 1 "needs libcryptsetup 2.8" open --persistent --perf-high_priority
	nothing_mapped
	says "same-cpu-crypt" cryptsetup luksDump "$DEV"
	open --persistent
	has '.flags == []' volume status data

	exec 5</dev/mapper/data
	volume close --deferred data
	equal "$(dmsetup ls | wc -l)" 2
	fails 5 "closes once it is not in use" open --if-closed
	exec 5<&-
	soon_nothing_mapped
	open
	volume close --deferred data
	soon_nothing_mapped
}

debugging() {
	new_device 3
	format --debug --volume-key-file /share/key 2>log
	under add_key:error=ENOSYS "$VOLUME" open --debug "${KEY_FILE[@]}" "$DEV" data 2>>log
	rescue --debug --verify "$DEV" 2>>log
	grep -q "^# dm reload" log
	grep -q "^# Trying to open LUKS2 keyslot 0" log
	dmsetup table --showkeys data | grep -q "$(od -An -tx1 -N 8 /share/key | tr -d ' ')"
	refused "" grep -ai -e horse -e "$(od -An -tx1 -N 4 /share/key | tr -d ' ')" log
}

resuming() {
	local state

	filled 3 --uuid "$UUID"
	state=/var/lib/gemcrypt-volume/$UUID.scrub
	spoil 1 400
	open
	"$VOLUME" scrub --limit 64K data >first 2>&1 &
	until [ -s "$state" ]; do sleep 0.1; done
	has '.unfinished_scrub | .reached > 8192 and .bad_tag_bytes == 4096' volume status data
	kill $!
	wait $! || equal $? 143
	says "bytes 4096 to 8191: bad tag.*scrub --resume" cat first
	says "health: +damaged.*last scrub: +none.*scrub: +has reached byte" volume status data

	# It reports what it had found, and does not read that again.
	dd if=expected of=/dev/mapper/data bs=4K count=2 oflag=direct conv=fsync status=none
	cp "$state" stopped
	fails 6 "going on from byte.*bytes 4096 to 8191: .*bytes 1638400 to" volume scrub --resume data
	has '.last_scrub.bad_tag_bytes == 8192 and .unfinished_scrub == null' volume status data
	for edit in 's/"reached":/&1/' 's/.....$//' d; do
		sed "$edit" stopped >"$state"
		has '.damage == [{first: 1638400, last: 1642495, cause: "bad tag"}]' volume scrub --resume data
	done
	close
	has '.[0].health == "damaged"' volume list
	open
	volume scrub --erase -q data
	says "health: +good.*ended .*, and found no damage" volume status data

	mv "${state%/*}" saved
	touch "${state%/*}"
	defer rm "${state%/*}"
	says "cannot keep the scrub's state.*all [0-9]+ bytes pass" volume scrub data
}

naming_files() {
	local block

	filled 4 --sector-size 1024
	open
	mkdir -p tree/a
	cp /share/data tree/a/$'odd\n\xff'
	mkfs.ext4 -q -b 1024 -O ^has_journal -d tree /dev/mapper/data
	mount /dev/mapper/data /mnt
	defer umount /mnt
	ln /mnt/a/odd* /mnt/link
	sync
	block=$(debugfs -R "bmap link 4" /dev/mapper/data)
	dmsetup suspend data_dif
	poke $((DATA + block * 1024)) <<<tampered
	dmsetup resume data_dif
	fails 6 "bad tag.*hold part of /link" volume scrub data
	has '.damage[0].files | sort == ["/a/odd\n\ufffd", "/link"]' volume scrub data

	TEXTFILES=/share manual Prometheus
	says "gemcrypt_damaged.uuid=.*device=\"$DEV\". 1.*_failed_reads.uuid.*_seconds.uuid" \
		cat /share/gemcrypt.prom
}

playbook() {
	local play=(ansible-playbook -i "localhost," -c local /share/playbook.yml
		-e "ansible_become=false ansible_python_interpreter=/usr/bin/python3")

	new_device 24
	mkdir -p /srv
	defer umount /srv
	cat >gemcrypt-volume <<-END
		#!/bin/sh
		[ "\$1" != format ] || set -- "\$@" ${CHEAP[*]}
		exec "$VOLUME" "\$@"
	END
	chmod +x gemcrypt-volume
	export PATH=$WORK:$PATH LC_ALL=C.UTF-8 ANSIBLE_PIPELINING=1 HOME=$WORK
	says "changed=4 .*failed=0" "${play[@]}" -e "device=$DEV key=/share/passphrase"
	equal "$(findmnt -no SOURCE /srv)" /dev/mapper/data
	says "changed=0 .*failed=0" "${play[@]}" -e "device=$DEV key=/share/passphrase"
}

# completes WORD... EXPECTED
completes() {
	COMP_WORDS=("${@:1:$#-1}") COMP_CWORD=$(($# - 2))
	_gemcrypt "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
	equal "${COMPREPLY[*]}" "${!#}"
}

completing() {
	# shellcheck source=packaging/bash/completion.sh
	. "$SELFTESTS/../packaging/bash/completion.sh"
	filled 2
	open
	completes gemcrypt-volume re "resize repair reencrypt"
	completes gemcrypt-volume close --i --if-open
	completes gemcrypt-volume -q open --i "--if-closed --integrity-no-journal"
	completes gemcrypt-volume scrub "" data
	completes gemcrypt-volume resize --key-file "" ""
	completes gemcrypt-volume open "" ""
	completes gemcrypt-rescue --ver "--verify --version"
	completes gemcrypt-rescue "" ""
	completes gemcrypt-check --q --quiet
}

check "status, list and inspect, in JSON too" describing
check "open and close can run twice" twice
check "cryptsetup's options" as_cryptsetup_does
check "--debug shows no secret, even where the table has the key" debugging
check "a scrub goes on from where it was stopped" resuming
check "damaged files are named, and Prometheus hears of it" naming_files
check "the manual's playbook changes nothing the second time" playbook
check "bash completes options, actions and names" completing
finish
