#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# run.sh IMPL PARAMETER...: load gemcrypt with that back end, run the test module, and print what
# the kernel logged meanwhile.  It clears the kernel's log, and so is meant for a guest.

set -eu
impl=$1
shift

# The test module checks which back end it got.  Its longest vectors are over the default limit.
modprobe gemcrypt impl="$impl" long_messages=1
# An emulator is slow to print to a console, and slower to run modprobe for each new instance.
dmesg --console-level notice
helper=$(</proc/sys/kernel/modprobe)
echo >/proc/sys/kernel/modprobe
dmesg --clear
status=0
modprobe gemcrypt_test impl="$impl" "$@" || status=1
echo "$helper" >/proc/sys/kernel/modprobe
dmesg --notime | sed 's/^gemcrypt_test: //; t; s/^/# kernel: /'
[ $status = 0 ] || exit 1
rmmod gemcrypt_test gemcrypt
