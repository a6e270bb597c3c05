# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
#
# The lines of /etc/gemcrypttab that would not open, by the word of the programs that open them.

TABLE_FIX="correct /etc/gemcrypttab (man gemcrypttab), then run: systemctl daemon-reload"

# complaint PREFIX LINE: make a problem of what such a program has said.
complaint() {
	problem "$1${2#gemcrypt-volume: }" "$TABLE_FIX"
}

check_table_generator() {
	local prefix generator

	for prefix in /usr/local /usr; do
		generator=$prefix/lib/systemd/system-generators/gemcrypt-volume-generator
		[ -x "$generator" ] || continue
		mkdir "${work:?}/units"
		gemcrypt_each "$(RUNTIME_DIRECTORY=$work/mounts "$generator" "$work/units" 2>&1)" complaint ""
		return 0
	done
	problem "nothing opens the volumes of /etc/gemcrypttab: gemcrypt-volume-generator is missing" \
		"install gemcrypt-tools"
	return 1
}

is_headless() {
	printf '%s\n' "$1" | tr , '\n' | grep -Eqx 'headless(=(yes|true|on|1))?'
}

# check_headless IMAGE TREE NAME DEVICE KEY_FILE OPTIONS ...: such a line can ask nobody, so the
# unpacked initramfs must have its key or a token's plugin, unless the key is on a device.
check_headless() {
	local image="$1" tree="$2" name="$3" key="$5" options="$6" level=problem

	is_headless "$options" && ! gemcrypt_on_device "$key" && ! matches '/dev/*' "$key" || return 0
	matches '/*' "$key" || key=/etc/cryptsetup-keys.d/$name.key
	[ ! -e "$tree$key" ] && [ ! -e "$tree/main$key" ] || return 0
	! gemcrypt_needs_dracut "$options" | grep -Eq '^(tpm2|fido2|pkcs11)-' ||
		! held "$tree" 'libcryptsetup-token-*' >/dev/null || return 0
	! matches '*,nofail,*' ",$options," || level=warning
	$level "volume $name is headless, but $image does not have its key, $key" \
		"put the key on another device, as FILE:DEVICE, or take headless out of its line in /etc/gemcrypttab; then run: $(initramfs_command all)"
}

# check_table_key NAME KEY_FILE OPTIONS WHEN
check_table_key() {
	local file level=problem

	file=$(gemcrypt_file "$2")
	# A file on a device that is not mounted cannot be looked for.
	if [ "${file#/}" = "$file" ] || gemcrypt_on_device "$file"; then
		return
	elif [ ! -e "$file" ]; then
		case ,$3, in *,noauto,* | *,nofail,* | *,keyfile-timeout=*) level=warning ;; esac
		$level "volume $1: its key file $file is missing" "put it back, or $TABLE_FIX"
	elif [ -f "$2" ] && [ "$4" = initramfs ] && ! is_headless "$3"; then
		warning "volume $1: the initramfs gets no copy of $2, and will ask for a passphrase" \
			"see that the volume has one, and put none in place of the key file"
	fi
}

# check_table_cipher NAME DEVICE HEADER: check_named_volume reports what cannot be reached.
check_table_cipher() {
	local header cipher

	if [ "$3" = - ]; then
		header=$(gemcrypt_device "$2")
	else
		header=$(gemcrypt_file "$3")
	fi
	cipher=$(gemcrypt_query header "$header" | head -n 1 | cut -f 2)
	[ -z "$cipher" ] || matches 'aead*' "$(gemcrypt_query cipher "$cipher")" ||
		problem "volume $1: gemcrypt-volume cannot open $cipher" \
			"move its line from /etc/gemcrypttab to /etc/crypttab"
}

# report_idle_option NAME OPTION
report_idle_option() {
	warning "volume $1: initramfs-tools ignores the option '$2'" \
		"remove it from /etc/gemcrypttab, or make the initramfs with dracut"
}

# check_table_line NAME DEVICE KEY_FILE OPTIONS HEADER WHEN
check_table_line() {
	local name="$1" device="$2" key="$3" options="$4" header="$5" when="$6"

	if [ "$when" != request ] && ! matches '*,nofail,*' ",$options," &&
		[ ! -e "$(gemcrypt_device "$device")" ]; then
		problem "volume $name: the boot would wait for $device, and no device is that" \
			"attach it, add nofail or noauto to its options, or $TABLE_FIX"
	fi
	check_table_key "$name" "$key" "$options" "$when"
	check_table_cipher "$name" "$device" "$header"
	if gemcrypt_parse_crypttab /etc/crypttab 2>/dev/null | cut -f 1 | grep -qxF -- "$name"; then
		problem "volume $name is in both /etc/crypttab and /etc/gemcrypttab" \
			"remove one of its lines"
	fi
	if [ "$when" = initramfs ] && matches '*/update-initramfs' "$(generator)"; then
		gemcrypt_each "$(gemcrypt_needs_dracut "$options")" report_idle_option "$name"
	fi
	gemcrypt_each "$(gemcrypt_try_line "$@")" complaint "volume $name: "
}

check_table() {
	[ -n "$(gemcrypt_table initramfs boot request never)" ] && check_table_generator || return 0
	gemcrypt_each "$(gemcrypt_table initramfs boot request)" check_table_line
}
