#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Usage: gemcrypt-volume-generator DIRECTORY
#
# systemd runs this at boot and at each daemon-reload. It turns each line of /etc/gemcrypttab into
# a drop-in for gemcrypt-volume@NAME.service. See gemcrypt-volume(8).
set -fu
export LC_ALL=C
TABLE=${GEMCRYPTTAB:-/etc/gemcrypttab}
OUT=$1

# At boot there is no journal yet, and systemd leads this to the kernel's log.
complain() {
	echo "gemcrypt-volume-generator: $TABLE, line $number: $*" >&2
}

# Print a word as a unit file needs it.
quoted() {
	printf '"%s"' "$(printf '%s\n' "$1" | sed 's/[\\"]/\\&/g; s/%/%%/g')"
}

argument() {
	arguments="$arguments $(quoted "$1" | sed 's/\$/$$/g')"
}

# Print the path of a device, which may be given as fstab would give it.
device_path() {
	case $1 in
	UUID=* | PARTUUID=* | LABEL=* | PARTLABEL=*)
		kind=$(printf %s "${1%%=*}" | tr '[:upper:]' '[:lower:]')
		printf '/dev/disk/by-%s/%s\n' "$kind" "$(printf %s "${1#*=}" | tr -d "\"'")"
		;;
	/*) printf '%s\n' "$1" ;;
	*) return 1 ;;
	esac
}

# wait_for PATH DEPENDENCY: print the settings that make the unit wait for a device or a file.
wait_for() {
	case $1 in
	/dev/shm/*) ;;
	/dev/*)
		unit=$(systemd-escape --path --suffix=device "$1")
		printf '%s=%s\nAfter=%s\n' "$2" "$unit" "$unit"
		;;
	/*) printf 'RequiresMountsFor=%s\n' "$(quoted "$1")" ;;
	esac
}

pull_in() {
	mkdir -p "$OUT/$1"
	ln -sf ../gemcrypt-volume@.service "$OUT/$1/$service"
}

read_options() {
	header='' timeout=infinity target=sysinit.target auto=true wait=true
	IFS=,
	for option in $1; do
		case $option in
		header=/*)
			header=${option#*=}
			argument "--$option"
			;;
		keyfile-offset=* | keyfile-size=* | tries=*) argument "--$option" ;;
		readonly | read-only) argument --readonly ;;
		timeout=0) ;;
		timeout=*) timeout=${option#*=} ;;
		noauto) auto=false ;;
		nofail) wait=false ;;
		_netdev) target=remote-fs.target ;;
		luks | none | defaults | - | '') ;;
		*) complain "ignoring the option '$option'" ;;
		esac
	done
	unset IFS
}

# generate NAME DEVICE KEY_FILE OPTIONS
generate() {
	instance=$(systemd-escape -- "$1")
	service=gemcrypt-volume@$instance.service
	arguments=''
	if [ -e "$OUT/$service.d" ]; then
		complain "$1 is named twice"
		return
	elif ! device=$(device_path "$2"); then
		complain "the device must be an absolute path, UUID=, PARTUUID=, LABEL= or PARTLABEL="
		return
	fi
	case $3 in
	'' | none | -) argument --ask-systemd ;;
	/*) argument "--key-file=$3" ;;
	*)
		complain "the key file must be an absolute path, or none"
		return
		;;
	esac
	read_options "$4"
	argument --
	argument "$device"
	argument "$1"

	mkdir -p "$OUT/$service.d" "$OUT/dev-mapper-$instance.device.d"
	{
		printf '[Unit]\nSourcePath=%s\n' "$TABLE"
		wait_for "$device" BindsTo
		wait_for "$header" Requires
		wait_for "$3" Requires
		if [ $target = remote-fs.target ]; then
			echo "Wants=network-online.target"
			echo "After=network-online.target remote-fs-pre.target"
		fi
		if $auto && $wait; then
			echo "Before=$target"
		fi
		printf '\n[Service]\nTimeoutStartSec=%s\n' "$timeout"
		printf 'ExecStart=\nExecStart=gemcrypt-volume open%s\n' "$arguments"
	} >"$OUT/$service.d/gemcrypttab.conf"

	if $auto; then
		pull_in $target.wants
	fi
	# A mount then opens the volume, and waits for as long as the passphrase takes.
	pull_in "dev-mapper-$instance.device.requires"
	printf '[Unit]\nJobRunningTimeoutSec=infinity\n' \
		>"$OUT/dev-mapper-$instance.device.d/40-gemcrypttab.conf"
}

[ -e "$TABLE" ] || exit 0
number=0
# The echo ends a last line that has no newline.
{ tr -d '\r' <"$TABLE" && echo; } | while read -r name source key options rest; do
	number=$((number + 1))
	case $name in '' | '#'*) continue ;; esac
	# A comment may follow the fields.
	case $key in '#'*) key='' options='' rest='' ;; esac
	case $options in '#'*) options='' rest='' ;; esac
	case $rest in '' | '#'*) ;; *) complain "ignoring '$rest'" ;; esac
	generate "$name" "$source" "$key" "$options"
done
