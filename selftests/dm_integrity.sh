#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The committing AEADs under dm-crypt over dm-integrity: the raw sectors against the model, and
# each kind of tampering refused.  The kernel logs an "INTEGRITY AEAD ERROR" for each refusal.

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/lib.sh"

require_root
require_commands integritysetup python3
require_module
# shellcheck source=selftests/shared/dm.sh
. "$SELFTESTS/shared/dm.sh"
modprobe -q dm-integrity || skip_all "this kernel has no dm-integrity"

# Leaves the image changed as shared/sealed_volume.py describes.
agrees_with_model() {
	new_disk "$1" 2
	format_tags "$2"
	map_sealed "$1" "$2"
	store "$EXPECTED/plain" "$VOLUME"
	holds "$VOLUME" "$EXPECTED/plain"
	unmap data
	unmap tags
	python3 -m shared.sealed_volume "$IMAGE" "$1" "$EXPECTED"
}

refuses_tampering() {
	attach_disk "$WORK/$1.img"
	map_sealed "$1" "$2"
	only_tampered_sectors_fail "$VOLUME" "$EXPECTED/plain"
}

for name in kc-xaes ctxplus nc4 cauc1plus nc1disk; do
	record=$(sed -n "s/^$name //p" "$EXPECTED/templates")
	check "$name stores what the model does" agrees_with_model "$name" "$record"
	check "$name refuses changed data, tag, commitment and IV, and a moved sector" \
		refuses_tampering "$name" "$record"
done
finish
