#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Usage: module-sources.sh [TREE]
#
# List the files that make up the module, in this tree or in a copy of them.  Whatever builds,
# copies or checks the module asks here.
set -eu
cd "${1:-$(dirname "$0")/..}"

for path in Kbuild Kconfig VERSION ./*.[ch] include modes generic arch; do
	[ ! -e "$path" ] || find "${path#./}" -type f ! -name '*.mod.c' \
		\( -name '*.[chS]' -o -name Kbuild -o -name Kconfig -o -name VERSION \)
done | LC_ALL=C sort
