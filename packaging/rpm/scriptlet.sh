#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Usage: scriptlet.sh SCRIPTLET COUNT
#
# The body of every scriptlet in gemcrypt.spec, which sets these arguments. COUNT is how many
# versions of the package are installed once this step is done.
set -e

. packaging/lib/previous-module.sh
. packaging/lib/tools-package.sh

scripts=/usr/src/gemcrypt-@VERSION@/packaging/dkms

case $1:$2 in
dkms-pre:1) ;;
dkms-pre:*) gemcrypt_retire ;;
# By now an upgrade has erased the old version's source, as dpkg would have.
dkms-posttrans:*) [ -e /etc/dkms/no-autoinstall ] || $scripts/build-all.sh ;;
dkms-preun:0) $scripts/may-remove.sh && gemcrypt_unregister ;;
dkms-postun:0) gemcrypt_clean_up ;;
tools-posttrans:*) gemcrypt_tools_installed ;;
tools-preun:0) gemcrypt_may_remove_tools ;;
esac
