# SPDX-License-Identifier: GPL-2.0-only

build/gemcrypt-volume: $(wildcard commands/volume/*.[ch] commands/common/*.[ch]) VERSION \
		build/native/libgemcrypt.a
	$(call link-command,libcryptsetup devmapper blkid json-c libcrypto,libcryptsetup-dev \
		libdevmapper-dev libblkid-dev libjson-c-dev libssl-dev)

.PHONY: stage-systemd

stage-tools: stage-systemd

stage-systemd:
	install -D -m 644 -t $(DESTDIR)$(PREFIX)/lib/systemd/system \
		packaging/systemd/gemcrypt-volume@.service
	install -D packaging/systemd/generator.sh \
		$(DESTDIR)$(PREFIX)/lib/systemd/system-generators/gemcrypt-volume-generator
