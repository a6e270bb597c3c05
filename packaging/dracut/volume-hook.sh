#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The module for dracut that opens the "initramfs" lines of /etc/gemcrypttab, installed as
# module-setup.sh. Their units are made now, by the generator that makes them after the boot.

. packaging/lib/gemcrypttab.sh

check() {
	local rows

	# If there is no telling, install() must run, and stop dracut.
	! rows=$(gemcrypt_table initramfs) || [ -n "$rows" ]
}

depends() {
	echo dm systemd systemd-ask-password
	gemcrypt_table initramfs | cut -f 4 | tr , '\n' |
		sed -En 's/^(tpm2|fido2|pkcs11)-(device|uri)=.*/\1/p' | sed 's/tpm2/&-tss/'
}

gemcrypt_fail() {
	dfatal "gemcrypt: refusing to make an initramfs that cannot open its volumes: $*"
	exit 1	# dracut ignores what install() returns
}

# gemcrypt_keep_stock_away NAME DEVICE: the crypt module would try any LUKS device under the root,
# or with rd.auto any at all, unless a line of crypttab has its path or its UUID.
gemcrypt_keep_stock_away() {
	[[ $2 != /dev/* ]] || printf '%s %s none noauto\n' \
		"gemcrypt-has-$1-$(blkid -s UUID -o value "$2")" "$2" >>"${initdir:?}/etc/crypttab"
}

install() {
	local units=${systemdsystemunitdir:?} rows name device options header resume

	rows=$(gemcrypt_table initramfs) || gemcrypt_fail "cannot read $GEMCRYPTTAB"
	gemcrypt_each "$rows" gemcrypt_try_line >&2 || gemcrypt_fail "a line of $GEMCRYPTTAB is wrong"
	inst @PREFIX@/sbin/gemcrypt-volume /usr/sbin/gemcrypt-volume ||
		gemcrypt_fail "cannot copy gemcrypt-volume"
	inst_libdir_file 'libgcc_s.so*'	# glibc loads this when one of Argon2's threads ends
	inst_simple @PREFIX@/lib/systemd/system/gemcrypt-volume@.service "$units/gemcrypt-volume@.service"
	inst_simple @PREFIX@/lib/udev/rules.d/99-zz-gemcrypt-volume.rules \
		/etc/udev/rules.d/99-zz-gemcrypt-volume.rules
	inst_multiple -o "$units"/{cryptsetup-pre,cryptsetup,sysinit.target.wants/cryptsetup}.target

	gemcrypt_as_table "$rows" >"$initdir/etc/gemcrypttab"
	GEMCRYPTTAB=$initdir/etc/gemcrypttab RUNTIME_DIRECTORY=/run/systemd/cryptsetup \
		@PREFIX@/lib/systemd/system-generators/gemcrypt-volume-generator "$initdir$units" ||
		gemcrypt_fail "cannot make their units"
	while read -r name _ _ options header _; do
		# The unit has the device's path, as systemd spells it.
		device=$(sed -n 's/\\\\/\\/g; s/^ExecStart=.* -- "[^ ]*" "\([^ ]*\)".*/\1/p' \
			"$initdir$units/gemcrypt-volume@$(systemd-escape -- "$name").service.d/gemcrypttab.conf") ||
			gemcrypt_fail "$name has no unit"
		# dracut waits for each device in crypttab.
		[[ ,$options, == *,nofail,* ]] || gemcrypt_keep_stock_away "$name" "$device"
		! gemcrypt_header_is_file "$header" || inst_simple "$header" ||
			gemcrypt_fail "cannot copy $header"
	done <<<"$rows"

	inst_script "${moddir:?}/await-resume.sh" /usr/sbin/gemcrypt-await-resume
	mkdir -p "$initdir$units"/{gemcrypt-volume@,systemd-hibernate-resume{,@}}.service.d
	printf '[Service]\nExecStartPre=gemcrypt-await-resume\nStandardError=journal+console\n' \
		>"$initdir$units/gemcrypt-volume@.service.d/resume.conf"
	for resume in "$initdir$units"/systemd-hibernate-resume{,@}.service.d; do
		printf '[Unit]\nConditionPathExists=!/run/gemcrypt-no-resume\n' >"$resume/gemcrypt.conf"
	done
}
