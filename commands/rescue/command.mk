# SPDX-License-Identifier: GPL-2.0-only

build/gemcrypt-rescue: $(wildcard commands/rescue/*.[ch] commands/common/*.[ch]) VERSION \
		build/native/libgemcrypt.a
	$(call link-command,libcryptsetup blkid json-c libcrypto,libcryptsetup-dev libblkid-dev \
		libjson-c-dev libssl-dev)
