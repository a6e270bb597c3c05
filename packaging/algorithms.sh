#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Usage: algorithms.sh <SCRIPT >RESULT
#
# Fill in @SKCIPHERS@ and @AEADS@ with the module's algorithms, as "name|name|...".
set -eu

names() {
	sed -n "s/^$1(\"\([^\"]*\)\".*/\1/p" "$(dirname "$0")/../include/gemcrypt/algorithms.h" |
		paste -sd '|'
}

sed "s/@SKCIPHERS@/$(names GEM)/g; s/@AEADS@/$(names AEAD)/g"
