# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
#
# The lines of /etc/gemcrypttab. See gemcrypttab(5), and commands/tab/ for the parser.

. packaging/lib/query.sh

: "${GEMCRYPTTAB:=/etc/gemcrypttab}"

# gemcrypt_table WHEN...: print NAME DEVICE KEY_FILE OPTIONS HEADER WHEN for each line that is opened
# at one of these times: initramfs, boot (later in the boot), request (noauto) or never (unusable).
gemcrypt_table() {
	[ ! -s "$GEMCRYPTTAB" ] || gemcrypt_query table "$GEMCRYPTTAB" "$@"
}

# Print what is wrong with its lines.
gemcrypt_table_faults() {
	[ ! -s "$GEMCRYPTTAB" ] || gemcrypt_query table-faults "$GEMCRYPTTAB"
}

# gemcrypt_as_table ROWS: print rows of gemcrypt_table as the lines of a table again.
gemcrypt_as_table() {
	printf '%s\n' "$1" | cut -f 1-4 | tr '\t' ' '
}

# gemcrypt_list ROWS: print the first field of each, on one line.
gemcrypt_list() {
	printf '%s\n' "$1" | cut -f 1 | paste -sd ' '
}

# gemcrypt_on_device PLACE: is a key file or a header given as FILE:DEVICE?
gemcrypt_on_device() {
	case ${1##*:} in
	"$1") return 1 ;;
	/* | UUID=* | LABEL=* | PARTUUID=* | PARTLABEL=*) ;;
	*) return 1 ;;
	esac
}

# gemcrypt_try_line NAME DEVICE KEY_FILE OPTIONS ...: print what gemcrypt-volume would ignore in a row
# of gemcrypt_table, and fail if it would refuse it.
gemcrypt_try_line() {
	local key="$3"

	# What opens the line mounts the device of FILE:DEVICE, and passes on a full path.
	! gemcrypt_on_device "$key" || key=/$key
	PATH=$PATH:@PREFIX@/sbin gemcrypt-volume attach --dry-run -- "$1" "$2" "$key" "$4" 2>&1
}

# gemcrypt_header_is_file HEADER: must an initramfs get a copy of this header?
gemcrypt_header_is_file() {
	case $1 in - | /dev/*) return 1 ;; esac
	! gemcrypt_on_device "$1"
}

# gemcrypt_needs_dracut OPTIONS: print those options that do nothing in an image of initramfs-tools.
gemcrypt_needs_dracut() {
	printf '%s\n' "$1" | tr , '\n' |
		grep -E '^((keyfile-|token-|x-systemd\.device-)?timeout|(tpm2|fido2)-device|pkcs11-uri)='
}
