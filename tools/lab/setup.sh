#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Usage: setup.sh [TOPIC...]
#
# Install the host packages in packages/TOPIC.txt, or in all of those files.  On anything but
# Debian 12, only list what is missing.  This is shell because Python may be among them.
set -eu
cd "$(dirname "$0")/packages"

lists=
for topic; do
	lists="$lists $topic.txt"
done
# shellcheck disable=SC2086 # a list of words, or a pattern
wanted=$(sed 's/#.*//; /:/d' ${lists:-*.txt})

missing=
# shellcheck disable=SC2016 # dpkg-query expands these
installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' 2>/dev/null |
	sed -n 's/^installed //p')
for package in $(echo "$wanted" | sort -u); do
	echo "$installed" | grep -qxF "$package" || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

# shellcheck source=/dev/null
if [ "$(. /etc/os-release && echo "$ID ${VERSION_ID-}")" != "debian 12" ]; then
	echo "Set-up is automatic only on Debian 12. These Debian packages are missing:$missing" >&2
	echo "Install their equivalents, then run make again with SETUP=true." >&2
	exit 1
fi

sudo=
[ "$(id -u)" = 0 ] || sudo=sudo
echo "Installing with ${sudo:+sudo }apt-get:$missing" >&2
apt="$sudo env DEBIAN_FRONTEND=noninteractive apt-get -qq -o Dpkg::Use-Pty=0 -o DPkg::Lock::Timeout=600"
# An unrelated repository that is out of reach must not stop us.
$apt update >&2 || true
# shellcheck disable=SC2086 # a list of words
$apt install -y --no-install-recommends $missing >&2
