# SPDX-License-Identifier: GPL-2.0-only

build/gemcrypt-query: $(call objects,util disk tab query) build/native/libgemcrypt.a
	$(call link-command,libcryptsetup blkid json-c libcrypto)
