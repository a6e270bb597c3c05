#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# The hook for initramfs-tools that adds what opens the "initramfs" lines of /etc/gemcrypttab.
set -e
[ "${1-}" != prereqs ] || exec echo cryptroot-unlock

# shellcheck source=/dev/null
. /usr/share/initramfs-tools/hook-functions
. packaging/lib/gemcrypttab.sh

ASKPASS=/lib/cryptsetup/askpass
PROGRAM=@PREFIX@/sbin/gemcrypt-volume

fail() {
	echo "gemcrypt: refusing to make an initramfs that cannot open its volumes: $*" >&2
	exit 1
}

rows=$(gemcrypt_table initramfs) || fail "cannot read $GEMCRYPTTAB"
if [ -z "$rows" ]; then
	rm -f "${DESTDIR:?}/scripts/local-premount/gemcrypt-volume"
	exit 0
fi

gemcrypt_each "$rows" gemcrypt_try_line >&2 || fail "a line of $GEMCRYPTTAB is wrong"
[ -x $ASKPASS ] || fail "$ASKPASS is missing; install the package cryptsetup"
copy_exec $ASKPASS
copy_exec $PROGRAM /usr/sbin || fail "cannot copy $PROGRAM"
# glibc loads this when one of Argon2's threads ends.
copy_libgcc "$(ldd $PROGRAM | sed -n 's|.*=> \(.*\)/libc\.so.*|\1|p')"

UNLOCK=${DESTDIR:?}/bin/cryptroot-unlock
[ ! -e "$UNLOCK" ] || mv "$UNLOCK" "$UNLOCK.stock"
cp @PREFIX@/libexec/gemcrypt-tools/cryptroot-unlock "$UNLOCK"

# gemcrypt-check looks for the first. open-volumes.sh reads the second, and so needs no parser.
gemcrypt_as_table "$rows" >"${DESTDIR:?}/etc/gemcrypttab"
printf '%s\n' "$rows" >"$DESTDIR/conf/gemcrypt-volumes"
while read -r name _ _ options header _; do
	for option in $(gemcrypt_needs_dracut "$options"); do
		echo "gemcrypt: volume $name: initramfs-tools ignores the option '$option'" >&2
	done
	! gemcrypt_header_is_file "$header" || copy_file header "$header" || [ $? = 1 ] ||
		fail "cannot copy $header"
done <"$DESTDIR/conf/gemcrypt-volumes"
