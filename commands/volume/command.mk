# SPDX-License-Identifier: GPL-2.0-only

build/gemcrypt-volume: $(call objects,util disk unlock dm volume) build/native/libgemcrypt.a
	$(call link-command,libcryptsetup devmapper blkid json-c libcrypto) -ldl -pthread

.PHONY: stage-boot

stage-tools: stage-boot

# $(call stage-boot-script,FILE IN packaging,PATH)
define stage-boot-script
install -D /dev/null $(DESTDIR)$(2)
packaging/assemble.sh packaging/$(1) >$(DESTDIR)$(2)
sed -i 's|@PREFIX@|$(PREFIX)|g' $(DESTDIR)$(2)
endef

GENERATOR = $(PREFIX)/lib/systemd/system-generators/gemcrypt-volume-generator
INITRAMFS_TOOLS = /usr/share/initramfs-tools
DRACUT_MODULE = /usr/lib/dracut/modules.d/91gemcrypt-volume

# The initramfs generators look only under /usr, whatever PREFIX is.
stage-boot:
	install -D -m 644 -t $(DESTDIR)$(PREFIX)/share/man/man5 commands/volume/gemcrypttab.5
	install -D -m 644 -t $(DESTDIR)$(PREFIX)/lib/systemd/system packaging/systemd/*.service
	install -D -m 644 -t $(DESTDIR)$(PREFIX)/lib/udev/rules.d packaging/systemd/*.rules
	$(call stage-boot-script,systemd/generator.sh,$(GENERATOR))
	$(call stage-boot-script,initramfs/volume/hook.sh,$(INITRAMFS_TOOLS)/hooks/gemcrypt-volume)
	$(call stage-boot-script,initramfs/volume/open.sh,$(INITRAMFS_TOOLS)/scripts/local-premount/gemcrypt-volume)
	$(call stage-boot-script,initramfs/volume/dracut.sh,$(DRACUT_MODULE)/module-setup.sh)
	$(call stage-boot-script,initramfs/volume/await-resume.sh,$(DRACUT_MODULE)/await-resume.sh)
