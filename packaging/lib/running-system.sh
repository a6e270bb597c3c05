# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
#
# Whether the next boot can open the volumes that the running system lies on. The tables alone
# cannot tell: a line that is missing or mistyped looks like one for some other volume.

. packaging/lib/volumes.sh

# gemcrypt_cryptsetup_opens CIPHER: of our AEADs, an unpatched libcryptsetup can open only the one
# with the sizes that it assumes.
gemcrypt_cryptsetup_opens() {
	local answer

	answer=$(gemcrypt_query cipher "$1") || return
	case $answer in aead?nc1disk?* | wide* | other) return 0 ;; esac
	grep -qs kcxaes "$(ldd "$(command -v cryptsetup || echo "$gemcrypt_query_path")" |
		awk '/libcryptsetup/ { print $3 }')"
}

# gemcrypt_line_opens VOLUME CIPHER UUID NAME DEVICE HEADER TYPE CIPHER WHEN: print "yes" if this row
# of gemcrypt_named_volumes has the initramfs open that volume.
gemcrypt_line_opens() {
	local volume="$1" cipher="$2" uuid="$3" name="$4" device="$5" header="$6" type="$7" when="$9"

	[ -e "$device" ] || return 0
	# A header on a device that is not mounted cannot be looked at.
	if [ -e "$header" ] || ! gemcrypt_on_device "$header"; then
		[ "$(blkid -p -s UUID -o value "$header" 2>/dev/null | tr -d -)" = "$uuid" ] || return 0
	else
		[ "$name" = "$volume" ] || return 0
	fi
	[ "$name" = "$volume" ] || ! gemcrypt_in_fstab "$volume" || return 0
	if [ "$type" != gemcrypt ]; then
		# Both builders pick the root's lines out of crypttab by themselves.
		! gemcrypt_cryptsetup_opens "$cipher" || echo yes
	elif [ "$when" = initramfs ]; then
		echo yes
	fi
}

# gemcrypt_name_if_unopened BUILDER EARLY NAMED VOLUME CIPHER
gemcrypt_name_if_unopened() {
	local builder="$1" early="$2" named="$3" volume="$4" cipher="$5" uuid

	printf '%s\n' "$early" | grep -qxF -- "$volume" || return 0
	uuid=$(dmsetup info -c --noheadings -o uuid -- "$volume" | sed -n 's/^CRYPT-LUKS.-\([^-]*\)-.*/\1/p')
	# A volume with no header has nothing to be known by.
	[ -n "$uuid" ] || return 0
	[ -z "$(gemcrypt_each "$named" gemcrypt_line_opens "$volume" "$cipher" "$uuid")" ] || return 0
	# dracut needs no line for what cryptsetup opens, but obeys one that is there.
	if [ "$builder" = dracut ] && gemcrypt_cryptsetup_opens "$cipher" &&
		! printf '%s\n' "$named" | cut -f 1 | grep -qxF -- "$volume"; then
		return 0
	fi
	printf '%s\n' "$volume"
}

# gemcrypt_unopened BUILDER: print the name of each open volume of ours that holds /, /usr or the
# resume device, and that a new initramfs would not open.
gemcrypt_unopened() {
	local open early named

	# In a chroot, the image is for another system than the one that is running.
	[ / -ef /proc/1/root ] || return 0
	open=$(gemcrypt_open_volumes)
	[ -n "$open" ] || return 0
	early=$(gemcrypt_query below / /usr "$(cat /sys/power/resume 2>/dev/null || echo 0:0)") &&
		named=$(gemcrypt_named_volumes) || return
	gemcrypt_each "$open" gemcrypt_name_if_unopened "$1" "$early" "$named"
}
