#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# This runs in the initramfs before any volume is opened, and says so if the kernel refuses the
# module. cryptsetup would blame the passphrase. dracut may source this file, so it never exits.

if [ "${1-}" = prereqs ]; then
	echo plymouth
elif ! modprobe --dry-run --quiet gemcrypt; then
	:	# the hooks have made sure that this kernel can boot without it
elif MODPROBE_OPTIONS='' modprobe --use-blacklist gemcrypt; then
	# Its first user loads it again, with whatever parameters hold by then.
	rmmod gemcrypt 2>/dev/null || true
else
	cat >&2 <<EOT
gemcrypt: The kernel refused the module, so no passphrase can open a volume
gemcrypt: that needs it. Your data is unharmed.
gemcrypt: Under Secure Boot, the usual cause is a key that is not enrolled.
gemcrypt: Turn Secure Boot off in the firmware's settings, boot, and run:
gemcrypt:     mokutil --import /var/lib/dkms/mok.pub
gemcrypt: (on Ubuntu, /var/lib/shim-signed/mok/MOK.der). Then turn it on again,
gemcrypt: and choose "Enroll MOK" as the machine starts.
gemcrypt: Otherwise, boot another kernel and run gemcrypt-check.
EOT
	# A splash screen hides the console, and has room for one line.
	plymouth display-message \
		--text="The kernel refused the gemcrypt module. Press Esc to read what to do." \
		2>/dev/null || true
fi
