#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
#
# gemcrypt-check: find out, before a reboot, whether this machine will still open its volumes.
# It changes nothing and loads no module. The build puts the sourced files in place of their
# lines, so that the installed command stands alone.
set -u
export LC_ALL=C PATH="$PATH:/usr/sbin:/sbin"

. packaging/initramfs/functions.sh
. commands/check/kernels.sh
. commands/check/running.sh
. commands/check/volumes.sh

usage() {
	cat <<EOF
Usage: gemcrypt-check [--quiet] [VOLUME]...
Check that every installed kernel can open KohiNoor, DaryaiNoor and XAES volumes
after a reboot, and that no volume is set up in an unsafe way. Run it as root.

  VOLUME     a LUKS image or detached header to check as well
  --quiet    print only the problems
  --help, --version

Exit status: 0 no problem, 1 problems found, 2 the check could not run.
EOF
}

die() {
	echo "gemcrypt-check: $*" >&2
	exit 2
}

ok() {
	$quiet || printf 'ok       %s\n' "$1"
}

# note FINDING FIX: worth knowing, but no danger to any volume.
note() {
	$quiet || printf 'note     %s\n         fix: %s\n' "$1" "$2"
}

# problem FINDING FIX
problem() {
	printf 'PROBLEM  %s\n         fix: %s\n' "$1" "$2"
	: >"$work/problem"	# a variable would not outlive a pipeline
}

quiet=false
while [ $# -gt 0 ]; do
	case $1 in
	--quiet) quiet=true ;;
	--help) usage; exit 0 ;;
	--version) echo "gemcrypt-check @VERSION@"; exit 0 ;;
	--) shift; break ;;
	-*) die "unknown option $1; try --help" ;;
	*) break ;;
	esac
	shift
done

[ "$(id -u)" = 0 ] || die "run this as root: it reads LUKS headers and the device-mapper tables"
command -v modinfo >/dev/null || die "modinfo is not installed; on Debian, install kmod"
for volume; do
	[ -r "$volume" ] || die "cannot read $volume"
done

# An initramfs may hold key files, so unpack it into memory.
work=$(mktemp -d -p /dev/shm) || die "cannot make a directory in /dev/shm"
trap 'rm -rf "$work"' EXIT
trap 'exit 2' HUP INT PIPE TERM

check_running_kernel
check_af_alg
check_installed_kernels
check_open_volumes
check_headers "$@"
[ ! -e "$work/problem" ]
