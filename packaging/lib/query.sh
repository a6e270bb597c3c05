# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
#
# The shell reads no gemcrypttab, LUKS header, cipher's name or stack of devices by itself. It asks
# gemcrypt-query (commands/query/), which has the readers that the commands use.
#
# Answers, and most of what these scripts print for each other, are rows: one to a line, with tabs
# between the fields, and "-" for a field that is empty.

# gemcrypt-dkms and gemcrypt-tools each work alone, so each has a copy. dracut runs the hooks of
# both in one shell, so this is set anew whenever one of them is read.
gemcrypt_query_path=${GEMCRYPT_QUERY:-@PREFIX@/libexec/@PACKAGE@/gemcrypt-query}

GEMCRYPT_TAB=$(printf '\t')
GEMCRYPT_NEWLINE='
'

# No answer is not the answer "none". Whoever decides whether a volume needs us must fail with this.
gemcrypt_query() {
	"$gemcrypt_query_path" "$@" && return
	echo "gemcrypt: $gemcrypt_query_path failed, so there is no telling what the volumes need." >&2
	return 1
}

# gemcrypt_each ROWS COMMAND...: run the command for each row, with the fields as further arguments.
# Unlike a loop in a pipeline, it can set variables. Fail at the end if any of the runs failed.
gemcrypt_each() {
	local each_rows="$1" each_row each_status=0

	shift
	while [ -n "$each_rows" ]; do
		each_row=${each_rows%%"$GEMCRYPT_NEWLINE"*}
		each_rows=${each_rows#"$each_row"}
		each_rows=${each_rows#"$GEMCRYPT_NEWLINE"}
		[ -z "$each_row" ] || gemcrypt_with_row "$@" || each_status=1
	done
	return $each_status
}

gemcrypt_with_row() {
	while [ "${each_row#*"$GEMCRYPT_TAB"}" != "$each_row" ]; do
		set -- "$@" "${each_row%%"$GEMCRYPT_TAB"*}"
		each_row=${each_row#*"$GEMCRYPT_TAB"}
	done
	"$@" "$each_row"
}
