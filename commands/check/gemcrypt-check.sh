#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
#
# gemcrypt-check: find out, before a reboot, whether this machine will still open its volumes.
# It changes nothing and loads no module. The build puts the sourced files in place of their
# lines, so that the installed command stands alone.
set -u
export LC_ALL=C PATH="$PATH:/usr/sbin:/sbin"

# In place of a closed stream, a program that we run would find the disk that it has opened.
true 3>&2 || exec 2>/dev/null
{ true 3>&1; } 2>/dev/null || exec >/dev/null
{ true 3<&0; } 2>/dev/null || exec </dev/null

. packaging/initramfs/functions.sh
. commands/check/blocks.sh
. commands/check/early.sh
. commands/check/fscrypt.sh
. commands/check/growth.sh
. commands/check/images.sh
. commands/check/kernels.sh
. commands/check/running.sh
. commands/check/sectors.sh
. commands/check/settings.sh
. commands/check/signature.sh
. commands/check/table.sh
. commands/check/volumes.sh

usage() {
	cat <<EOF
Usage: gemcrypt-check [--quiet] [VOLUME]...
Check that every installed kernel can open gemcrypt's volumes after a reboot,
and that no volume is set up in an unsafe way. Run it as root.

  VOLUME     a LUKS image or detached header to check as well
  --quiet    print only the problems, and warnings on standard error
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

# report LEVEL FINDING FIX. What holds for several kernels is said once.
report() {
	grep -qsxF -- "$2" "$work/$1" && return
	printf '%s\n' "$2" >>"$work/$1"	# a variable would not outlive a pipeline
	printf '%-8s %s\n         fix: %s\n' "$@"
}

# Worth knowing, but no danger to any volume.
note() {
	$quiet || report note "$@"
}

# Something could not be inspected, or may become a problem.
warning() {
	report warning "$@" >&2
}

problem() {
	report PROBLEM "$@"
}

# Print a word as a command in a fix must have it.
quote() {
	case $1 in
	*[!A-Za-z0-9/._+:=@-]*) printf "'%s'" "$(printf '%s' "$1" | sed "s/'/'\\\\''/g")" ;;
	*) printf '%s' "$1" ;;
	esac
}

TAB=$GEMCRYPT_TAB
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

# The volumes come first, since they decide which modules matter.
check_volumes "$@"
check_table
machine_settings >"$work/settings"
check_running_kernel
check_af_alg
check_installed_kernels
check_early_volumes
[ ! -e "$work/PROBLEM" ]
