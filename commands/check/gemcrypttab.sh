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
	elif [ -f "$2" ] && [ "$4" = initramfs ]; then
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

	check_table_key "$name" "$key" "$options" "$when"
	check_table_cipher "$name" "$device" "$header"
	if gemcrypt_parse_crypttab /etc/crypttab 2>/dev/null | cut -f 1 | grep -qxF -- "$name"; then
		problem "volume $name is in both /etc/crypttab and /etc/gemcrypttab" \
			"remove one of its lines"
	fi
	if [ "$when" = initramfs ] && matches '*/update-initramfs' "$(generator)"; then
		gemcrypt_each "$(gemcrypt_needs_dracut "$options")" report_idle_option "$name"
	fi
	# What opens the line mounts the device of FILE:DEVICE, and passes on a full path.
	! gemcrypt_on_device "$key" || key=/$key
	gemcrypt_each "$(gemcrypt-volume attach --dry-run -- "$name" "$device" "$key" "$options" 2>&1)" \
		complaint "volume $name: "
}

check_table() {
	[ -n "$(gemcrypt_table initramfs boot request never)" ] && check_table_generator || return 0
	gemcrypt_each "$(gemcrypt_table initramfs boot request)" check_table_line
}
