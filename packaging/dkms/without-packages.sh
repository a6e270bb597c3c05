#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Usage: without-packages.sh install TREE | uninstall
#
# What the Debian packages do, for "make dkms-install" and "make dkms-uninstall". TREE holds the
# files to install. They are listed in a manifest, so that any version can remove any other.
set -eu

. packaging/lib/previous-module.sh

PATH=$PATH:/usr/sbin:/sbin
MANIFEST=/usr/share/gemcrypt/manifest
tree=${2-}
source=/usr/src/gemcrypt-$(cat VERSION)

die() {
	echo "gemcrypt: $*" >&2
	exit 1
}

kernels_with_headers() {
	for kernel in $(gemcrypt_kernels); do
		[ ! -e "/lib/modules/$kernel/build/Makefile" ] || echo "$kernel"
	done
}

# Find out whether the new source compiles while DKMS still has the old one for new kernels.
trial_build() {
	for kernel in $(kernels_with_headers); do
		! gemcrypt_needs_no_build "$kernel" 2>/dev/null || continue
		cp -R "$tree$source" "$work/$kernel"
		# shellcheck disable=SC2046 # it prints one word or none
		make -s -j"$(nproc)" -C "/lib/modules/$kernel/build" M="$work/$kernel" \
			$(packaging/kernel-toolchain.sh "/lib/modules/$kernel/build") modules ||
			die "this source does not build for Linux $kernel; nothing was changed"
	done
}

# Remove the paths on standard input.
remove_files() {
	# Children sort after their directory. Directories not named for us belong to others.
	LC_ALL=C sort -r | while read -r path; do
		if [ ! -d "$path" ]; then
			rm -f "$path"
		elif [ "${path#*gemcrypt}" != "$path" ]; then
			rmdir "$path" || true
		fi
	done
}

# Put each file beside its place, so that a full disk cannot leave half of a hook.
copy_files() {
	while read -r path; do
		mkdir -p "${path%/*}" && cp -P --preserve=mode "$tree$path" "$path.gemcrypt~" || return
	done <"$work/files"
}

install_all() {
	[ -n "$(kernels_with_headers)" ] ||
		die "no kernel has its headers; on Debian, install linux-headers-$(uname -r)"
	work=$(mktemp -d)
	trap 'rm -rf "$work"' EXIT
	find "$tree" -mindepth 1 -fprintf "$tree$MANIFEST" '/%P\n'
	find "$tree" ! -type d -printf '/%P\n' >"$work/files"
	: >"$work/obsolete"
	if [ -e $MANIFEST ]; then
		trial_build
		grep -vxFf "$tree$MANIFEST" $MANIFEST >"$work/obsolete" || true
	fi

	if ! { copy_files && gemcrypt_retire; }; then
		sed 's/$/.gemcrypt~/' "$work/files" | remove_files
		die "the installation failed; each kernel that had a module still has one"
	fi
	while read -r path; do
		mv "$path.gemcrypt~" "$path"
	done <"$work/files"
	remove_files <"$work/obsolete"
	"$source/packaging/dkms/build-all.sh"
	echo "gemcrypt $(cat VERSION) is installed. Run gemcrypt-check before you reboot."
}

uninstall_all() {
	[ -e $MANIFEST ] || die "there is nothing from 'make dkms-install' to remove"
	# Only the guard that is installed is sure to suit the gemcrypt-query that is installed.
	[ "${GEMCRYPT_FORCE_REMOVE-}" = 1 ] || "$(grep '/may-remove\.sh$' $MANIFEST)"
	gemcrypt_unregister
	remove_files <$MANIFEST
	gemcrypt_clean_up
}

[ "$(id -u)" = 0 ] || die "run this as root"
command -v dkms >/dev/null || die "DKMS is not installed; on Debian, install dkms"
if dpkg-query -S /usr/share/gemcrypt/functions.sh >/dev/null 2>&1; then
	die "the package gemcrypt-dkms is installed; upgrade or remove it with apt"
elif rpm -q gemcrypt-dkms >/dev/null 2>&1; then
	die "the package gemcrypt-dkms is installed; upgrade or remove it with rpm"
fi
umask 022
# The make that called us must not pass its variables to Kbuild.
unset MAKEFLAGS MFLAGS MAKELEVEL

case $1 in
install) install_all ;;
uninstall) uninstall_all ;;
esac
