# SPDX-License-Identifier: GPL-2.0-only
#
# The two ways to install the module and the commands: packages, and DKMS.

DKMS_SOURCES = dkms.conf $(MODULE_SOURCES) $(wildcard packaging/dkms/*.sh)
DKMS_TREE = /usr/src/gemcrypt-$(GEMCRYPT_VERSION)
DEB_TREE = build/deb/gemcrypt-$(GEMCRYPT_VERSION)

.PHONY: deb dkms-install dkms-uninstall stage-dkms

# DKMS and the initramfs generators look only under /usr, whatever PREFIX is.
stage-dkms:
	@for file in $(DKMS_SOURCES); do \
		case $$file in packaging/dkms/*) mode=755 ;; *) mode=644 ;; esac; \
		install -D -m $$mode $$file \
			$(DESTDIR)/usr/src/gemcrypt-$(GEMCRYPT_VERSION)/$$file || exit; \
	done
	@mkdir -p build
	packaging/assemble.sh packaging/initramfs/functions.sh >build/functions.sh
	install -D -m 644 -t $(DESTDIR)/usr/share/gemcrypt build/functions.sh
	install -D -m 644 -t $(DESTDIR)$(DKMS_TREE)/packaging/initramfs build/functions.sh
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
	@build/stage$(DKMS_TREE)/packaging/dkms/setup.sh install build/stage $(GEMCRYPT_VERSION)

dkms-uninstall: ## undo dkms-install (as root)
	@$(MAKE) -s stage-dkms DESTDIR=build/stage
	@build/stage$(DKMS_TREE)/packaging/dkms/setup.sh uninstall
