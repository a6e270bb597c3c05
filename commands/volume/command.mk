# SPDX-License-Identifier: GPL-2.0-only

build/gemcrypt-volume: $(call objects,util disk unlock dm volume) build/native/libgemcrypt.a
	$(call link-command,libcryptsetup devmapper blkid json-c libcrypto) -ldl
