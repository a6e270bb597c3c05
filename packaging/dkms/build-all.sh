#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Have DKMS install the module for every kernel, and rebuild each initramfs. By itself DKMS sees
# only to the running kernel and the newest, which leaves nothing to fall back on. A kernel for
# which this fails keeps what it had, and running it again finishes the job.
set -eu

. packaging/lib/previous-module.sh

dkms_for() {
	dkms "$1" -m gemcrypt -v @VERSION@ -k "$kernel"
}

# rename_previous OLD NEW: change the start of the previous module's name.
rename_previous() {
	for file in "/lib/modules/$kernel/$GEMCRYPT_PREVIOUS/$1".ko*; do
		[ ! -e "$file" ] || mv "$file" "${file%/*}/$2.ko${file##*.ko}" || return
	done
}

modules() {
	find "/lib/modules/$kernel/" -name 'gemcrypt.ko*'
}

# DKMS does not notice when its copy is cut short by a full disk.
copy_module() {
	before=$(modules)
	GEMCRYPT_INSTALLING=1 dkms_for install || return
	copy=$(modules | grep -vxF "$before") || return 0
	dkms_for status | grep -qi diff || return 0
	echo "gemcrypt: $copy is damaged. Is the disk full?" >&2
	rm "$copy"
	dkms_for uninstall
	return 1
}

install_module() {
	dkms_for build || return
	# DKMS would not replace a module of the same version, or else would archive it as the
	# kernel's own, and put it back on removal.
	rename_previous gemcrypt aside && copy_module && return
	rename_previous aside gemcrypt
	depmod "$kernel"
	return 1
}

[ -n "$(dkms status -m gemcrypt -v @VERSION@)" ] || dkms add -m gemcrypt -v @VERSION@

trap 'rename_previous aside gemcrypt; exit 1' HUP INT TERM
failed=
for kernel in $(gemcrypt_kernels); do
	if gemcrypt_needs_no_build "$kernel"; then
		continue
	elif dkms_for status | grep -q ': installed'; then
		gemcrypt_take_over "$kernel" || failed="$failed $kernel"
	elif [ -e "/lib/modules/$kernel/build/Makefile" ]; then
		install_module && gemcrypt_take_over "$kernel" || failed="$failed $kernel"
	else
		echo "gemcrypt: Linux $kernel gets no new module until its headers are installed." >&2
	fi
done
gemcrypt_mention_the_rest
if [ -n "$failed" ]; then
	echo "gemcrypt: the installation failed for Linux$failed." >&2
	echo "gemcrypt: each kernel that had a module still has one. Mend the fault above," >&2
	echo "gemcrypt: and install again." >&2
	exit 1
fi
