# SPDX-License-Identifier: GPL-2.0-only
#
# The two ways to install the module and the commands: packages, and DKMS.

DKMS_TREE = /usr/src/gemcrypt-$(GEMCRYPT_VERSION)
DEB_TREE = build/deb/gemcrypt-$(GEMCRYPT_VERSION)

.PHONY: deb dkms-install dkms-uninstall stage-dkms

# $(call stage-script,FILE IN packaging,MODE,DIRECTORY)
define stage-script
install -D -m $(2) /dev/null $(DESTDIR)$(3)/$(notdir $(1))
packaging/assemble.sh packaging/$(1) >$(DESTDIR)$(3)/$(notdir $(1))
endef

# DKMS and the initramfs generators look only under /usr, whatever PREFIX is.
stage-dkms:
	@for file in dkms.conf $(MODULE_SOURCES); do \
		install -D -m 644 $$file $(DESTDIR)$(DKMS_TREE)/$$file || exit; \
	done
	$(call stage-script,dkms/build-all.sh,755,$(DKMS_TREE)/packaging/dkms)
	$(call stage-script,dkms/may-remove.sh,755,$(DKMS_TREE)/packaging/dkms)
	$(call stage-script,dkms/refresh-initramfs.sh,755,$(DKMS_TREE)/packaging/dkms)
	$(call stage-script,initramfs/functions.sh,644,/usr/share/gemcrypt)
	install -D packaging/initramfs/initramfs-tools.sh \
		$(DESTDIR)/usr/share/initramfs-tools/hooks/gemcrypt
	install -D packaging/initramfs/dracut.sh \
		$(DESTDIR)/usr/lib/dracut/modules.d/90gemcrypt/module-setup.sh

deb: ## build the packages gemcrypt-dkms and gemcrypt-tools in build/
	rm -rf build/deb build/gemcrypt-*.deb
	mkdir -p $(DEB_TREE)
	cp -R --parents $(MODULE_SOURCES) COPYING Makefile Documentation commands debian dkms.conf \
		lib mk packaging $(DEB_TREE)
	cd $(DEB_TREE) && MAKEFLAGS= dpkg-buildpackage --build=binary --no-sign --no-pre-clean
	mv build/deb/*.deb build/

dkms-install: tools ## install the module by DKMS, its initramfs hooks and the tools (as root)
	@rm -rf build/stage
	@$(MAKE) -s stage-tools stage-dkms DESTDIR=build/stage
	@packaging/dkms/setup.sh install build/stage

dkms-uninstall: ## undo dkms-install (as root)
	@$(MAKE) -s stage-dkms DESTDIR=build/stage
	@packaging/dkms/setup.sh uninstall build/stage
