# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
#
# The volumes that this machine is set up to open: those of crypttab, of gemcrypttab and of the
# kernel's command line.

. packaging/lib/gemcrypttab.sh

# Print NAME SOURCE HEADER TYPE CIPHER WHEN for each line of a crypttab. This takes whatever systemd
# or Debian's scripts would take, and where they differ, it errs towards the volume being needed.
gemcrypt_parse_crypttab() {
	awk -v OFS='\t' '
	# Debian writes a blank as \040, and a comma as \054. (With one blank below, lintian
	# would take this awk for bash.)
	function  decode(text,    done, digits, code, i) {
		while (match(text, /\\(\\|[0-7]+)/)) {
			digits = substr(text, RSTART + 1, RLENGTH - 1)
			digits = substr(digits, 1, digits ~ /^0/ ? 4 : 3)
			code = digits == "\\" ? 92 : 0
			for (i = 1; digits != "\\" && i <= length(digits); i++)
				code = 8 * code + substr(digits, i, 1)
			done = done substr(text, 1, RSTART - 1) (code < 32 ? "?" : sprintf("%c", code))
			text = substr(text, RSTART + 1 + length(digits))
		}
		return done text
	}
	BEGIN { RS = "\r\n?|\n" }
	NF < 2 || $1 ~ /^#/ { next }
	{
		type = header = cipher = "-"
		when = "boot"
		early = 0
		options = $3 ~ /^#/ ? "" : $4
		gsub(/\\,/, "\\0054", options)	# as systemd writes a comma
		count = split(options, list, ",")
		for (n = 1; n <= count; n++) {
			option = decode(list[n])
			if (option ~ /^header=./)
				header = substr(option, 8)
			else if (option ~ /^cipher=./)
				cipher = substr(option, 8)
			else if (option ~ /^(no)?auto$/)
				when = option == "auto" ? "boot" : "request"
			else if (option == "initramfs" || option == "x-initrd.attach")
				early = 1
			else if (option ~ /^(luks|plain|tcrypt|bitlk|fvault2)$/)
				type = option
			else if (option ~ /^(swap|tmp|tmp=.*)$/ && type == "-")
				type = "plain"
		}
		print decode($1), decode($2), header, type, cipher, early ? "initramfs" : when
	}' "$@"
}

# Print, as lines of crypttab, the volumes that the kernel's command line has systemd, dracut,
# mkinitcpio or Debian's scripts open.
gemcrypt_command_line() {
	tr -d '"' </proc/cmdline | tr ' ' '\n' | sed -En '
		s/^(rd\.)?luks\.uuid=(luks-)?(.+)/luks-\3 UUID=\3 none initramfs/p
		s/^(rd\.)?luks\.name=([^=]+)=(.+)/\3 UUID=\2 none initramfs/p
		/^cryptopts=/ { s/^/target=cryptroot,/; s/.*target=([^,]+).*/\1 &/; s/ .*source=([^,]+).*/ \1 none initramfs/p; }
		s/^cryptdevice=([^:]+):([^:]+).*/\2 \1 none initramfs/p'
}

# gemcrypt_device SOURCE: print the path of a device that may be named by UUID= or the like.
# If it is absent, print SOURCE.
gemcrypt_device() {
	case $1 in
	UUID=* | LABEL=* | PARTUUID=* | PARTLABEL=*)
		blkid -c /dev/null -l -t "$1" -o device 2>/dev/null || printf '%s\n' "$1" ;;
	*) printf '%s\n' "$1" ;;
	esac
}

# gemcrypt_file PLACE: print the path of a header or a key file. To systemd, PATH:DEVICE is a file
# on that device's file system, but any other colon is part of the name.
gemcrypt_file() {
	local file="${1%:*}" top

	if [ ! -e "$1" ] && gemcrypt_on_device "$1" &&
		top=$(findmnt -fnlo TARGET -S "$(gemcrypt_device "${1##*:}")" 2>/dev/null); then
		printf '%s\n' "${top%/}/${file#/}"
	else
		printf '%s\n' "$1"
	fi
}

# Does fstab have this volume mounted, or used for swap, at boot? systemd then opens it, even if
# crypttab says noauto.
gemcrypt_in_fstab() {
	local source options

	findmnt --fstab -rno SOURCE,OPTIONS 2>/dev/null | while read -r source options; do
		case ,$options, in
		*,noauto,* | *,x-systemd.automount,*) ;;
		*) printf '%s\n' "$source" | sed 's/\\x20/ /g' ;;
		esac
	done | grep -qxF -e "/dev/mapper/$1" -e "/dev/disk/by-id/dm-name-$1"
}

# gemcrypt_locate NAME SOURCE HEADER TYPE CIPHER WHEN: print the row with paths for its places.
gemcrypt_locate() {
	local device header when="$6"

	device=$(gemcrypt_device "$2")
	header=$device
	[ "$3" = - ] || header=$(gemcrypt_file "$3")
	if [ "$when" = request ] && gemcrypt_in_fstab "$1"; then
		when=boot
	fi
	printf '%s\t%s\t%s\t%s\t%s\t%s\n' "$1" "$device" "$header" "$4" "$5" "$when"
}

# Print NAME DEVICE HEADER TYPE CIPHER WHEN for every volume that is named, ours or not.
#
#   HEADER  where a LUKS header would be: the detached one, or else the device. It need not exist.
#   TYPE    luks, plain, tcrypt, bitlk or fvault2; gemcrypt for gemcrypttab; "-" if not stated
#   CIPHER  the value of cipher=
#   WHEN    it is opened, as for gemcrypt_table
gemcrypt_named_volumes() {
	local table

	table=$(gemcrypt_table initramfs boot request never) || return
	gemcrypt_each "$(
		[ ! -r /etc/crypttab ] || gemcrypt_parse_crypttab /etc/crypttab
		printf '%s' "$table" | awk -F '\t' -v OFS='\t' '{ print $1, $2, $5, "gemcrypt", "-", $6 }'
		[ ! -r /proc/cmdline ] || gemcrypt_command_line | gemcrypt_parse_crypttab
	)" gemcrypt_locate
}
