# SPDX-License-Identifier: GPL-2.0-only

build/gemcrypt-rescue: $(call objects,util disk unlock rescue) build/native/libgemcrypt.a
	$(call link-command,libcryptsetup blkid json-c libcrypto) -ldl
