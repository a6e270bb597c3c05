#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Loading, unloading, autoloading and the choice of back end.  This skips if the module is in
# use, and otherwise leaves it as it was: unloaded, or loaded with the same parameters.

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/lib.sh"

IMPL=/sys/module/gemcrypt/parameters/impl
NARROWEST_FIRST=(generic aesni_sse aesni vaes_avx2 vaes_avx512 ce)

# What each back end needs, in the words of /proc/cpuinfo.
declare -A NEEDS=(
	[generic]=""
	[aesni_sse]="aes pclmulqdq sse4_1"
	[aesni]="aes pclmulqdq avx"
	[vaes_avx2]="aes pclmulqdq avx2 vaes vpclmulqdq"
	[vaes_avx512]="aes pclmulqdq avx2 vaes vpclmulqdq avx512bw avx512vl"
	[ce]="aes pmull"
)

require_root
[[ $(modinfo -n gemcrypt 2>&1) == /* ]] || skip_all "gemcrypt is not installed as a module"
# shellcheck source=selftests/shared/dm.sh
. "$SELFTESTS/shared/dm.sh"
if [ -e "$IMPL" ]; then
	before=("impl=$(<"$IMPL")" "long_messages=$(<"${IMPL%/*}/long_messages")")
	rmmod gemcrypt 2>/dev/null || skip_all "gemcrypt is in use"
	defer modprobe gemcrypt "${before[@]}"
fi
FEATURES=" $(grep -m1 -E '^(flags|Features)' /proc/cpuinfo) "

cpu_runs() {
	local feature

	for feature in ${NEEDS[$1]}; do
		[[ $FEATURES == *" $feature "* ]] || return 1
	done
}

use_kohinoor() {
	new_disk module 1
	map module "0 2048 crypt capi:kohinoor(aes)-plain64 $KEY 0 $DISK 0"
}

# loads PARAMETER BACK_END
loads() {
	defer rmmod gemcrypt
	modprobe gemcrypt "$1"
	equal "$(<"$IMPL")" "$2"
	use_kohinoor
	grep -F ": kohinoor-$2(" /proc/crypto
}

# falls_back NAME REASON
falls_back() {
	local mark="gemcrypt selftest $$: trying a back end that must be ignored ($RANDOM)"

	echo "$mark" >/dev/kmsg
	loads "impl=$1" "$widest"
	[[ $(dmesg | tail -n 50) == *"$mark"*"gemcrypt: ignoring impl=${1:0:31}: $2"* ]] ||
		fail "the kernel's log does not say why"
}

autoloads_for_dm_crypt() {
	defer rmmod gemcrypt
	use_kohinoor
	cpu_runs "$(<"$IMPL")"
	refused "in use" rmmod gemcrypt
	unmap module
	rmmod gemcrypt
	! grep kohinoor /proc/crypto || fail "an algorithm outlived the module"
}

has_aliases() {
	local name aliases

	aliases=$'\n'$(modinfo -F alias gemcrypt)$'\n'
	while read -r name _; do
		[[ $aliases == *$'\n'"crypto-$name"$'\n'* ]] || fail "no alias for $name"
	done <"$EXPECTED/templates"
}

autoloads_for_af_alg() {
	local reason

	reason=$(why_no_af_alg) && skip "$reason"
	command -v python3 || skip "python3 is not installed"
	defer rmmod gemcrypt
	python3 -Sc 'from _socket import *; socket(AF_ALG, SOCK_SEQPACKET).bind(("aead", "kc-xaes(aes)"))'
	[ -e "$IMPL" ]
}

for impl in "${NARROWEST_FIRST[@]}"; do
	! cpu_runs "$impl" || widest=$impl
done
for impl in "${NARROWEST_FIRST[@]}"; do
	if cpu_runs "$impl"; then
		check "impl=$impl loads, and shows in /proc/crypto" loads "impl=$impl" "$impl"
	else
		check "impl=$impl falls back on this CPU, with a warning" \
			falls_back "$impl" "this CPU lacks"
	fi
done
check "impl with no value takes the widest that runs" loads impl "$widest"
check "an unknown impl= falls back, with a warning" \
	falls_back a_name_that_is_longer_than_the_modules_buffer "no such back end"
check "dm-crypt autoloads the module, which unloads only when idle" autoloads_for_dm_crypt
check "AF_ALG autoloads the module" autoloads_for_af_alg
check "every template has its alias" has_aliases
finish
