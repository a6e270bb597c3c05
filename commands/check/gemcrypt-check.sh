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

# This lies in build/ beside gemcrypt-query, or is installed in PREFIX/sbin.
here=$(dirname "$(readlink -f "$0")")
GEMCRYPT_QUERY=$here/gemcrypt-query
[ -e "$GEMCRYPT_QUERY" ] || GEMCRYPT_QUERY=${here%/*}/libexec/gemcrypt-tools/gemcrypt-query

. packaging/lib/initramfs-modules.sh
. commands/check/report.sh
. commands/check/volumes.sh
. commands/check/sector-size.sh
. commands/check/damage.sh
. commands/check/gemcrypttab.sh
. commands/check/fstab.sh
. commands/check/module-settings.sh
. commands/check/needed-modules.sh
. commands/check/signature.sh
. commands/check/running-kernel.sh
. commands/check/initramfs.sh
. commands/check/fscrypt.sh
. commands/check/installed-kernels.sh
. commands/check/root-and-resume.sh
. commands/check/swap.sh

usage() {
	cat <<EOF
Usage: gemcrypt-check [--quiet] [--json] [VOLUME]...
Check that every installed kernel can open gemcrypt's volumes after a reboot,
and that no volume is set up in an unsafe way. Run it as root.

  VOLUME      a LUKS image or detached header to check as well
  --quiet     print only the problems, and warnings on standard error
  --json      print the findings as JSON
  -h, --help  print this
  --version

Exit status: 0 no problem, 1 problems found, 2 the check could not run.
EOF
}

while [ $# -gt 0 ]; do
	case $1 in
	--quiet) quiet=true ;;
	--json) json=true ;;
	--list-options) usage | grep -o -- '--[a-z]*' | sort -u; exit 0 ;;
	-h | --help) usage; exit 0 ;;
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

# This is for unpacking, and for what other programs want in a file. An initramfs may hold key
# files, so it lies in memory.
work=$(mktemp -d -p /dev/shm) || die "cannot make a directory in /dev/shm"
trap 'rm -rf "$work"' EXIT
trap 'exit 2' HUP INT PIPE TERM

: >"$work/findings"

# The volumes come first, since they decide which modules matter.
check_volumes "$@"
check_health
check_table
check_fstab
settings=$(machine_settings)
check_running_kernel
check_af_alg
check_installed_kernels
check_root_and_resume
check_swap
! $json || gemcrypt_query findings <"$work/findings" || exit 2
exit $verdict
