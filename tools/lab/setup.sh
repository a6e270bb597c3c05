#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Usage: setup.sh [TOPIC...]
#
# Install the host packages in packages/TOPIC.txt, or in all of those files.  Without apt, only
# list them.  This is shell because Python may be among them.
set -eu
cd "$(dirname "$0")/packages"

lists=
for topic; do
	lists="$lists $topic.txt"
done
# shellcheck disable=SC2086 # a list of words, or a pattern
wanted=$(sed 's/#.*//; /:/d' ${lists:-*.txt} | sort -u)

# A package that has been renamed, as libelf1 was, provides its old name.
# shellcheck disable=SC2016 # dpkg-query expands these
installed=$(dpkg-query -W -f '${db:Status-Status} ${Package} ${Provides}\n' 2>/dev/null |
	sed -n 's/^installed //p' | tr ' ,' '[\n*]')
missing=
for package in $wanted; do
	echo "$installed" | grep -qxF "$package" || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

if ! command -v apt-get >/dev/null; then
	echo "Set-up is automatic only with apt. These Debian packages are needed:$missing" >&2
	echo "Install their equivalents, then run make again with SETUP=true." >&2
	exit 1
fi

sudo=
[ "$(id -u)" = 0 ] || sudo=sudo
apt="$sudo env DEBIAN_FRONTEND=noninteractive apt-get -qq -o Dpkg::Use-Pty=0 -o DPkg::Lock::Timeout=600"
echo "Updating the package lists with ${sudo:+sudo }apt-get" >&2
# An unrelated repository that is out of reach must not stop us.
$apt update >&2 || true

# shellcheck disable=SC2086 # a list of words
absent=$(LC_ALL=C apt-get --simulate install $missing 2>&1 | sed -n \
	"s/^E: Unable to locate package //p; s/^E: Package '\(.*\)' has no installation candidate/\1/p")
if [ -n "$absent" ]; then
	echo "apt has none of these, so what needs them will not run: $(echo "$absent" | xargs)" >&2
	missing=$(echo "$missing" | tr ' ' '\n' | grep -vxF "$absent" | paste -sd ' ')
	[ -n "$missing" ] || exit 0
fi
echo "Installing with ${sudo:+sudo }apt-get:$missing" >&2
# shellcheck disable=SC2086 # a list of words
$apt install -y --no-install-recommends $missing >&2
