# SPDX-License-Identifier: GPL-2.0-only

build/gemcrypt-rescue: $(wildcard commands/rescue/*.[ch]) VERSION build/native/libgemcrypt.a
	$(call link-command,libcryptsetup json-c libcrypto,libcryptsetup-dev libjson-c-dev libssl-dev)
