#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Usage: assemble.sh SCRIPT >RESULT
#
# Make a script of this tree stand alone: put the files that it sources from commands/ and
# packaging/ in place of their lines, and fill in the algorithms and @VERSION@.
set -eu
cd "$(dirname "$0")/.."

script=$(awk '
	function insert(file,    line, status) {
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
printf '%s\n' "$script" | packaging/algorithms.sh | sed "s/@VERSION@/$(cat VERSION)/g"
