#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The volumes of authenticated-before.sh, after the power cut and the host's tampering.
# /share/sums gets the SHA-256 of each file that shared/writer.py synced.

# shellcheck source=selftests/shared/cryptsetup.sh
. "$(dirname "$0")/../shared/cryptsetup.sh"

recovers() {
	cryptsetup open "$2" vault
	defer cryptsetup close vault
	mkdir -p "/tmp/mnt/$1"
	mount /dev/mapper/vault "/tmp/mnt/$1"
	(cd /tmp/mnt && sha256sum "$1"/synced-*) >>/share/sums
	umount /dev/mapper/vault
	e2fsck -fn /dev/mapper/vault
	# A sector torn from its tag would be unreadable.
	dd if=/dev/mapper/vault of=/dev/null bs=1M iflag=direct
}

refuses_tampering() {
	new_device 6
	cat "/share/$1.header" "/share/$1.img" >"$DEV"
	TYPED=third cryptsetup open "$DEV" vault
	only_tampered_sectors_fail /dev/mapper/vault /share/random
}

golden() {
	new_device 2
	xz -dc "$SELFTESTS/golden/authenticated/$1.img.xz" >"$DEV"
	TYPED=golden cryptsetup open "$DEV" vault
	seq -f %015.0f 0 511 | cmp - <(read_sector /dev/mapper/vault 0; read_sector /dev/mapper/vault 1)
}

check "nc1disk: it survives a power cut" recovers nc1disk /dev/vda
check "hmac: it survives a power cut" recovers hmac /dev/vdb
for kind in nc1disk hmac; do
	check "$kind: changed data, tags and IVs, and a moved sector, are refused" \
		refuses_tampering $kind
	check "$kind: the golden volume opens" golden $kind
done
finish
