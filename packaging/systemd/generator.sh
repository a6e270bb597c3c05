#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
#
# Usage: gemcrypt-volume-generator DIRECTORY
#
# systemd runs this at boot and at each daemon-reload. systemd's own generator knows what a line of
# crypttab must wait for, so it makes a unit of each line of /etc/gemcrypttab. That unit becomes a
# drop-in of gemcrypt-volume@NAME.service, and a second drop-in makes it run gemcrypt-volume.
#
# At boot there is no journal yet, and systemd leads the complaints to the kernel's log.
set -eu
export LC_ALL=C

. packaging/lib/gemcrypttab.sh

THEIRS=/lib/systemd/system-generators/systemd-cryptsetup-generator
OUT=$(cd "$1" && pwd)

# drop_in UNIT FILE: add standard input to a drop-in.
drop_in() {
	mkdir -p "$OUT/$1.d"
	cat >>"$OUT/$1.d/$2"
}

# depend UNIT SETTING
depend() {
	printf '[Unit]\n%s\n' "$2" | drop_in "$1" 40-gemcrypttab.conf
}

# Print their unit, but for what no drop-in can mend. systemd leaves quotes and backslashes bare,
# and would misread its own unit. It takes a file in /dev/shm for a device to wait for. And for
# "swap" or "tmp" it adds a command that erases the volume, which must not hang on being overridden.
their_settings() {
	sed -E '/^Exec|=dev-shm-/d
		/^[A-Za-z]+MountsFor=/ { s/[\"]/\\&/g; s/=(.*)/="\1"/ }' "$1"
}

# Print the arguments of their command, quoted. It has full paths for the device and the files.
their_arguments() {
	sed -En "s/[\\\"]/\\\\&/g; s/\\$/&&/g; s/ '([^ ]*)'/ \"\\1\"/g; s/^ExecStart=[^ ]* attach //p" "$1"
}

# our_settings THEIR_UNIT OPTIONS
our_settings() {
	local options=",$2"

	printf '%s\n' '[Unit]' 'Description=Authenticated volume %I' SourcePath=/etc/gemcrypttab \
		Documentation= 'Documentation=man:gemcrypttab(5) man:gemcrypt-volume(8)'
	# For _netdev, systemd counts on targets that may not be enabled.
	! grep -qx Before=remote-cryptsetup.target "$1" || echo Before=remote-fs.target
	! grep -qx After=remote-fs-pre.target "$1" ||
		printf '%s\n' After=network-online.target Wants=network-online.target
	printf '%s\n' '[Service]' ExecStart= "ExecStart=gemcrypt-volume attach -- $(their_arguments "$1")"
	if [ "${options#*,timeout=}" != "$options" ]; then
		options=${options#*,timeout=}
		printf '%s\n' "TimeoutStartSec=${options%%,*}"
	fi
}

# follow_link LINK SERVICE: whatever pulled their unit in must pull ours in.
follow_link() {
	local directory="${1%/*}" unit

	unit=${directory##*/} unit=${unit%.*}
	case $directory in
	*.requires) depend "$unit" "Requires=$2" ;;
	*) depend "$unit" "Wants=$2" ;;
	esac
	case $unit in
	# A mount waits for as long as the passphrase takes.
	*.device) depend "$unit" JobRunningTimeoutSec=infinity ;;
	# This target may not be enabled.
	remote-cryptsetup.target) depend remote-fs.target "Wants=$2" ;;
	esac
}

# generate NAME DEVICE KEY_FILE OPTIONS. systemd 252 stops at the first line that it dislikes, so it
# gets one at a time. The kernel's command line is about other volumes.
generate() {
	local units="$work/units" said unit service link

	rm -rf "$units"
	mkdir "$units"
	printf '%s\n' "$*" >"$work/line"
	if ! said=$(SYSTEMD_CRYPTTAB=$work/line SYSTEMD_PROC_CMDLINE='' SYSTEMD_LOG_TARGET=console \
		$THEIRS "$units" "$units" "$units" 2>&1); then
		printf '%s\n' "$GEMCRYPTTAB: systemd refuses the line of $1: $said" >&2
		return
	fi
	[ -z "$said" ] || printf '%s\n' "$said" >&2
	if ! unit=$(grep -lxF "SourcePath=$work/line" "$units"/systemd-cryptsetup@*.service); then
		echo "systemd-cryptsetup-generator did not read our table" >&2
		exit 1
	fi

	service=gemcrypt-volume@${unit##*@}
	their_settings "$unit" | drop_in "$service" gemcrypttab-systemd.conf
	our_settings "$unit" "$4" | drop_in "$service" gemcrypttab.conf
	for link in "$units"/*/"${unit##*/}"; do
		follow_link "$link" "$service"
	done
	# The rest stays as it is: mounts for keys and headers, and timeouts for devices.
	find "$units" -mindepth 1 \( -name 'systemd-cryptsetup@*' -o -type d -empty \) -delete
	cp -R "$units/." "$OUT"
}

gemcrypt_table_faults >&2
rows=$(gemcrypt_table initramfs boot request)
[ -n "$rows" ] || exit 0
if [ ! -x $THEIRS ]; then
	echo "$GEMCRYPTTAB needs $THEIRS; on Debian, install systemd-cryptsetup" >&2
	exit 1
fi
# Nothing else may be writable yet.
work=$OUT/.gemcrypt
mkdir "$work"
trap 'rm -rf "$work"' EXIT

printf '%s\n' "$rows" | while read -r name device key options _; do
	generate "$name" "$device" "$key" "$options"
done
