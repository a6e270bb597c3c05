#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# In dracut's image, this runs before each volume is opened.
#
# A resumed kernel remembers dm-integrity's journal as it left it, and opening a volume moves that.
# So the resume comes first or never. To order the units so would hang a machine whose resume
# device lies on the volume: instead, give the resume up once nothing has happened for a while.
PATIENCE=30

idle=0
while :; do
	# This also lets a TPM or a security key appear before the volume's tokens are tried.
	udevadm settle
	jobs=$(systemctl list-jobs --full --no-legend 'systemd-hibernate-resume*' 'systemd-cryptsetup@*')
	resume=''
	while read -r job unit _ state; do
		[ "$state" != running ] || idle=0	# as when somebody is asked for a passphrase
		case $unit in systemd-hibernate-resume.service | *resume@*) resume=$job ;; esac
	done <<END
$jobs
END
	if [ -z "$resume" ] || [ $((idle += 1)) -gt $PATIENCE ]; then
		break
	fi
	sleep 1
done

: >/run/gemcrypt-no-resume
if [ -n "$resume" ]; then
	echo "gemcrypt: the resume device has not appeared; booting without it" >&2
	systemctl cancel "$resume" || true	# another volume's unit may have been quicker
fi
