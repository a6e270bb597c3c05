#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
#
# In an image of initramfs-tools this is cryptroot-unlock, which people run over SSH. Debian's own,
# which it runs first, knows only the volumes of crypttab.
#
# On a terminal it asks until every volume is open. Otherwise it takes one passphrase from standard
# input. It opens the volume itself, which ends the console's prompt. So its exit status is true, and
# a wrong passphrase costs the boot none of its tries.
set -u
PATH=/usr/sbin:/usr/bin:/sbin:/bin

STOCK=/bin/cryptroot-unlock.stock
STATE=/tmp/gemcrypt	# open-volumes.sh keeps this
PATIENCE=120

# gemcrypt-volume runs this script again, to get the passphrase.
if [ "${GEMCRYPT_ASKPASS-}" = "$0" ] && [ -t 0 ]; then
	printf '%s' "$1" >&2
	# shellcheck disable=SC3045 # dropbear-initramfs brings BusyBox
	IFS= read -rs passphrase || exit
	echo >&2
	printf '%s' "$passphrase"
	exit
elif [ "${GEMCRYPT_ASKPASS-}" = "$0" ]; then
	exec cat
fi

if [ -e $STOCK ] && [ -t 0 ]; then
	$STOCK || exit
elif [ -e $STOCK ]; then
	# It prints something only if it has taken the passphrase.
	said=$($STOCK) || exit
	[ -z "$said" ] || exec echo "$said"
fi

# No volume may be opened before the attempt to resume, so wait until the boot itself asks.
waited=0
while [ ! -e $STATE/done ]; do
	if read -r name device options 2>/dev/null <$STATE/asking && [ ! -e "/dev/mapper/$name" ]; then
		if GEMCRYPT_ASKPASS=$0 gemcrypt-volume attach -- "$name" "$device" none "$options,tries=1"; then
			echo "gemcrypt: $name is open" >&2
			[ -t 0 ] || exit 0
		else
			status=$?
			[ -t 0 ] && [ $status = 2 ] || exit $status
		fi
		waited=0
	elif [ $((waited += 1)) -gt $((10 * PATIENCE)) ]; then
		echo "gemcrypt: the boot has not asked for a passphrase; try again later" >&2
		exit 1
	fi
	sleep 0.1
done

while read -r name _ _ options _; do
	case ,$options, in *,nofail,*) continue ;; esac
	[ -e "/dev/mapper/$name" ] || {
		echo "gemcrypt: the boot has given up on $name, which is not open" >&2
		exit 1
	}
done </conf/gemcrypt-volumes
