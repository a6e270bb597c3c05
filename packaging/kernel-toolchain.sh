#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Usage: kernel-toolchain.sh KERNEL_HEADERS
#
# Print the arguments that make needs in order to build a module for this kernel. Kbuild assumes
# GCC, which does not know the options of a kernel that clang has built.
set -eu

setting() {
	sed -n "s/^CONFIG_$1=//p" "$headers/include/config/auto.conf" 2>/dev/null || true
}

headers=$1
[ "$(setting CC_IS_CLANG)" = y ] || exit 0
# Debian has several versions side by side.
suffix=-$(($(setting CLANG_VERSION) / 10000))
command -v clang$suffix >/dev/null || suffix=
if [ "$(setting LD_IS_LLD)" = y ]; then
	command -v "ld.lld$suffix" >/dev/null || suffix=
	echo "LLVM=${suffix:-1}"
else
	echo "CC=clang$suffix"
fi
