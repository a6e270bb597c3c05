#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Usage: setup.sh install TREE VERSION
#        setup.sh uninstall
#
# What the Debian packages do, for "make dkms-install" and "make dkms-uninstall". TREE holds the
# files to install. They are listed in a manifest, so that any version can remove any other.
set -eu
here=$(dirname "$0")
# shellcheck source=packaging/initramfs/functions.sh
. "$here/../initramfs/functions.sh"

PATH=$PATH:/usr/sbin:/sbin
MANIFEST=/usr/share/gemcrypt/manifest

die() {
	echo "gemcrypt: $*" >&2
	exit 1
}

kernels_with_headers() {
	for kernel in $(gemcrypt_kernels); do
		[ ! -e "/lib/modules/$kernel/build/Makefile" ] || echo "$kernel"
	done
}

# Find out whether the new source compiles while the old modules are still in place.
trial_build() {
	trial=$(mktemp -d)
	trap 'rm -rf "$trial"' EXIT
	for kernel in $(kernels_with_headers); do
		cp -R "$1" "$trial/$kernel"
		make -s -j"$(nproc)" -C "/lib/modules/$kernel/build" M="$trial/$kernel" modules ||
			die "this source does not build for Linux $kernel; nothing was changed"
	done
}

remove_files() {
	version=$(sed -n 's|^/usr/src/gemcrypt-\(.*\)/dkms.conf$|\1|p' $MANIFEST)
	if [ -n "$(dkms status -m gemcrypt -v "$version")" ]; then
		dkms remove -m gemcrypt -v "$version" --all
	fi
	# Children sort after their directory. Directories not named for us belong to others.
	sort -r $MANIFEST | while read -r path; do
		if [ ! -d "$path" ]; then
			rm -f "$path"
		elif [ "${path#*gemcrypt}" != "$path" ]; then
			rmdir "$path" || true
		fi
	done
}

install_all() {
	[ -n "$(kernels_with_headers)" ] ||
		die "no kernel has its headers; on Debian, install linux-headers-$(uname -r)"
	if [ -e $MANIFEST ]; then
		trial_build "$1/usr/src/gemcrypt-$2"
		remove_files
	fi
	mkdir -p "${MANIFEST%/*}"
	(echo $MANIFEST && cd "$1" && find . -mindepth 1 | cut -c 2-) >$MANIFEST
	(cd "$1" && find . -type f -printf '%m %P\n') | while read -r mode path; do
		install -D -m "$mode" "$1/$path" "/$path"
	done
	dkms add -m gemcrypt -v "$2"
	"$here/build-all.sh" "$2"
	echo "gemcrypt $2 is installed. Run gemcrypt-check before you reboot."
}

uninstall_all() {
	[ -e $MANIFEST ] || die "there is nothing from 'make dkms-install' to remove"
	"$here/may-remove.sh"
	remove_files
	for kernel in $(gemcrypt_kernels); do
		if gemcrypt_initramfs "$kernel" >/dev/null; then
			sh -c "$(gemcrypt_initramfs_command "$kernel")"
		fi
	done
}

[ "$(id -u)" = 0 ] || die "run this as root"
command -v dkms >/dev/null || die "DKMS is not installed; on Debian, install dkms"
if dpkg-query -S /usr/share/gemcrypt/functions.sh >/dev/null 2>&1; then
	die "the package gemcrypt-dkms is installed; upgrade or remove it with apt"
fi
umask 022
# The make that called us must not pass its variables to Kbuild.
unset MAKEFLAGS MFLAGS MAKELEVEL

case $1 in
install) install_all "$2" "$3" ;;
uninstall) uninstall_all ;;
esac
