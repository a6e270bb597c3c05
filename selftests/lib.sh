# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# TAP output and clean-up for the kselftests.  A test script sources this, calls check once for
# each test, and ends with finish.  It exits with 0 (pass), 1 (fail) or 4 (skip).
#
# Do not call check under "if", "!", "&&" or "||": bash would ignore failures inside the test.

set +eE -u -o pipefail
trap - ERR
export LC_ALL=C PATH="$PATH:/usr/sbin:/sbin"

SELFTESTS=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
export PYTHONPATH="$SELFTESTS/../tools:$SELFTESTS" PYTHONDONTWRITEBYTECODE=1

# A private directory, removed at exit.
WORK=$(mktemp -d "${TMPDIR:-/tmp}/gemcrypt-test.XXXXXX") || exit 1

tap_count=0
tap_failures=0

# defer COMMAND...: run this when the current test ends, or outside a test when the script does.
# The last one deferred runs first.
defer() {
	printf '%q ' "$@" >>"$WORK/.deferred$BASH_SUBSHELL"
	echo >>"$WORK/.deferred$BASH_SUBSHELL"
}

run_deferred() {
	local list="$WORK/.deferred$1" commands index

	[ -s "$list" ] || return 0
	mapfile -t commands <"$list"
	: >"$list"
	for ((index = ${#commands[@]} - 1; index >= 0; index--)); do
		eval "${commands[index]}"
	done >/dev/null 2>&1
}

trap 'run_deferred 1; run_deferred 0; rm -rf --one-file-system "$WORK"' EXIT
trap 'exit 1' HUP INT TERM

skip_all() {
	echo "1..0 # SKIP $*"
	exit 4
}

require_root() {
	[ "$EUID" = 0 ] || skip_all "must be run as root"
}

require_commands() {
	local name

	for name; do
		command -v "$name" >/dev/null || skip_all "$name is not installed"
	done
}

require_module() {
	[ -d /sys/module/gemcrypt ] || modprobe -q gemcrypt ||
		skip_all "gemcrypt is neither loaded nor installed"
}

# Succeed, and say why, if programs cannot reach our algorithms.  No test changes that.
why_no_af_alg() {
	local setting=/proc/sys/crypto/af_alg_restrict

	if ! modprobe -qa algif_skcipher algif_aead crypto_user; then
		echo "this kernel lacks algif_skcipher, algif_aead or crypto_user"
	elif [ -e $setting ] && [ "$(<$setting)" != 0 ]; then
		echo "AF_ALG is restricted by the sysctl crypto.af_alg_restrict"
	else
		return 1
	fi
}

# Set EXPECTED to a directory of the model's answers: see shared/expected.py.  A slow machine
# can be given them ready-made in GEMCRYPT_EXPECTED.
require_expected() {
	EXPECTED=${GEMCRYPT_EXPECTED-}
	[ -z "$EXPECTED" ] || return 0
	require_commands python3
	EXPECTED=$WORK/expected
	mkdir "$EXPECTED" && python3 -m shared.expected "$EXPECTED" && return
	echo "Bail out! the model failed"
	exit 1
}

# check DESCRIPTION COMMAND...: one test, run in a subshell under "set -e".  Its output is shown
# only if it fails.
check() {
	local description=$1 status

	shift
	(
		set -eE
		trap 'echo "${BASH_SOURCE[0]##*/}:$LINENO: status $? from: $BASH_COMMAND" >&2' ERR
		"$@"
	) >"$WORK/.log" 2>&1
	status=$?
	run_deferred 1
	tap_count=$((tap_count + 1))
	if [ "$status" = 0 ]; then
		echo "ok $tap_count $description"
	elif [ -e "$WORK/.skip" ]; then
		echo "ok $tap_count $description # SKIP $(<"$WORK/.skip")"
		rm "$WORK/.skip"
	else
		sed 's/^/# /' "$WORK/.log"
		echo "not ok $tap_count $description"
		tap_failures=$((tap_failures + 1))
	fi
}

# The rest, up to finish, are for use inside a test.
skip() {
	echo "$*" >"$WORK/.skip"
	exit 4
}

fail() {
	echo "$*" >&2
	exit 1
}

# equal ACTUAL EXPECTED
equal() {
	[ "$1" = "$2" ] || fail "got '$1', expected '$2'"
}

# refused PATTERN COMMAND...: the command must fail, and say something that matches.
refused() {
	local pattern=$1 output

	shift
	output=$("$@" 2>&1) && fail "succeeded, but should not have: $*"
	[[ $output =~ $pattern ]] || fail "failed without saying '$pattern': $output"
}

# read_sector DEVICE NUMBER: 4096 bytes, past the page cache.
read_sector() {
	dd if="$1" bs=4096 skip="$2" count=1 iflag=direct status=none
}

# only_tampered_sectors_fail DEVICE PLAINTEXT: shared/sealed_volume.py has spoilt 2 to 6.
only_tampered_sectors_fail() {
	local sector

	for sector in 2 3 4 5 6; do
		refused "Invalid or incomplete multibyte|Input/output error" \
			read_sector "$1" "$sector"
	done
	for sector in 1 7 8; do
		read_sector "$1" "$sector" | cmp -n 4096 -i 0:$((sector * 4096)) - "$2"
	done
}

finish() {
	echo "1..$tap_count"
	exit $((tap_failures > 0))
}

echo "TAP version 13"
