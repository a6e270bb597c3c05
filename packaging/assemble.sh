#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Usage: assemble.sh SCRIPT [PREFIX [PACKAGE]] >RESULT
#
# Make a script of this tree stand alone, since some run while our other files are absent: put the
# files that it sources from commands/ and packaging/ in place of their lines. Also fill in VERSION,
# PREFIX and PACKAGE, wherever one stands between at signs.
set -eu
cd "$(dirname "$0")/.."

script=$(awk '
	function insert(file,    line, status) {
		if (inserted[file]++)
			return
		while ((status = getline line <file) > 0)
			if (line ~ /^\. (commands|packaging)\//)
				insert(substr(line, 3))
			else
				print line
		if (status < 0) {
			print "cannot read " file | "cat >&2"
			exit 1
		}
	}
	BEGIN { insert(ARGV[1]) }' "$1")
printf '%s\n' "$script" |
	sed "s|@VERSION@|$(cat VERSION)|g; s|@PREFIX@|${2-/usr}|g; s|@PACKAGE@|${3-gemcrypt-tools}|g"
