#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Do as a user would with each /share/cuts/NAME-NUMBER, an image after a power cut: see that it
# opens as rescue reads it, run the command again, and see that the volume is then whole.

# shellcheck source=selftests/volume/lib.sh
. "$(dirname "$0")/lib.sh"

after_cut() {
	local name=${1##*/}

	name=${name%-*}
	new_file 1
	cp "$1" image
	cp "/share/$name.plaintext" expected
	case $name in
	format)
		if cryptsetup isLuks image; then format --resume; else format; fi
		open
		;;
	resize | nc1disk)
		open
		equal "$(size)" "$(<"$1.size")"
		[ "$name" = nc1disk ] || whole
		resize || { volume scrub --erase -q data && resize; }
		(($(size) > 2 << 20))
		;;
	erase)
		open
		volume scrub --erase -q data
		;;
	repair)
		repair || equal $? 6
		open
		;;
	reencrypt)
		reencrypt
		open
		;;
	esac
	whole
}

for image in /share/cuts/*[0-9]; do
	check "${image##*/}" after_cut "$image"
done
finish
