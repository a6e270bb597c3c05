#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Opens a copy of each golden volume, and checks what is in it.

# shellcheck source=selftests/stress/volumes.sh
. "$(dirname "$0")/../stress/volumes.sh"
# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"

opens() {
	local name=$1 algorithm bits sector header key loop

	IFS=_ read -r algorithm bits sector header <<<"$name"
	key=$(printf %s "$algorithm" | sha256sum)
	xz -dc "$SELFTESTS/golden/$name.img.xz" >"$WORK/$name"
	loop=$(losetup --find --show "$WORK/$name")
	if [ -n "$header" ]; then
		printf golden | cryptsetup open --key-file - "$loop" "$name"
	else
		open_volume "$name" "$algorithm" "${key:0:bits/4}" "$loop" 0 8 "$sector"
	fi
	cmp "$WORK/data" "/dev/mapper/$name"
}

defer losetup --detach-all
defer close_volumes
seq -f %015.0f 0 511 >"$WORK/data"
for image in "$SELFTESTS"/golden/*.img.xz; do
	image=${image##*/}
	check "${image%%.*}" opens "${image%%.*}"
done
finish
