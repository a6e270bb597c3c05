# SPDX-License-Identifier: GPL-2.0-only
#
# The ways to install the module and the commands: packages, and DKMS.

DKMS_TREE = /usr/src/gemcrypt-$(GEMCRYPT_VERSION)
DEB_TREE = build/deb/gemcrypt-$(GEMCRYPT_VERSION)
PACKAGED = $(MODULE_SOURCES) COPYING Makefile Documentation commands dkms.conf lib mk packaging

.PHONY: deb rpm kernel-deb dkms-install dkms-uninstall stage-boot stage-completion stage-dkms stage-query

# $(call stage-script,FILE IN packaging,PATH[,MODE])
define stage-script
install -D -m $(or $(3),755) /dev/null $(DESTDIR)$(2)
packaging/assemble.sh packaging/$(1) $(SCRIPT_OWNER) >$(DESTDIR)$(2)
endef

# DKMS and the initramfs generators look only under /usr, whatever PREFIX is.
INITRAMFS_TOOLS = /usr/share/initramfs-tools
DRACUT = /usr/lib/dracut/modules.d

# The last two arguments of assemble.sh, which say whose gemcrypt-query a script asks
SCRIPT_OWNER = $(PREFIX) gemcrypt-tools

stage-dkms: SCRIPT_OWNER = /usr gemcrypt-dkms
stage-dkms: build/gemcrypt-query
	install -D -t $(DESTDIR)/usr/libexec/gemcrypt-dkms $<
	@for file in dkms.conf $(MODULE_SOURCES); do \
		install -D -m 644 $$file $(DESTDIR)$(DKMS_TREE)/$$file || exit; \
	done
	$(call stage-script,dkms/build-all.sh,$(DKMS_TREE)/packaging/dkms/build-all.sh)
	$(call stage-script,dkms/may-remove.sh,$(DKMS_TREE)/packaging/dkms/may-remove.sh)
	$(call stage-script,dkms/refresh-initramfs.sh,$(DKMS_TREE)/packaging/dkms/refresh-initramfs.sh)
	$(call stage-script,lib/initramfs-modules.sh,/usr/share/gemcrypt/functions.sh,644)
	$(call stage-script,lib/try-module.sh,/usr/share/gemcrypt/try-module.sh)
	$(call stage-script,lib/try-module.sh,$(INITRAMFS_TOOLS)/scripts/init-premount/gemcrypt)
	$(call stage-script,initramfs-tools/module-hook.sh,$(INITRAMFS_TOOLS)/hooks/gemcrypt)
	$(call stage-script,dracut/module-hook.sh,$(DRACUT)/90gemcrypt/module-setup.sh)
	install -m 644 -t $(DESTDIR)$(DRACUT)/90gemcrypt packaging/dracut/gemcrypt-try-module.service

stage-tools: stage-query stage-completion $(if $(filter volume,$(LEFT_OUT)),,stage-boot)

stage-query: build/gemcrypt-query
	install -D -t $(DESTDIR)$(PREFIX)/libexec/gemcrypt-tools $<

COMPLETIONS = $(DESTDIR)$(PREFIX)/share/bash-completion/completions

stage-completion:
	install -D -m 644 packaging/bash/completion.sh $(COMPLETIONS)/gemcrypt-check
	for name in $(filter-out $(LEFT_OUT),rescue volume); do \
		ln -sf gemcrypt-check $(COMPLETIONS)/gemcrypt-$$name || exit; \
	done

# What runs gemcrypt-volume at boot, and every month
stage-boot:
	install -D -m 644 -t $(DESTDIR)$(PREFIX)/share/man/man5 commands/tab/gemcrypttab.5
	install -D -m 644 -t $(DESTDIR)$(PREFIX)/lib/systemd/system \
		packaging/systemd/*.service packaging/systemd/*.timer
	install -D -m 644 -t $(DESTDIR)$(PREFIX)/lib/udev/rules.d packaging/systemd/*.rules
	$(call stage-script,systemd/generator.sh,$(PREFIX)/lib/systemd/system-generators/gemcrypt-volume-generator)
	$(call stage-script,initramfs-tools/volume-hook.sh,$(INITRAMFS_TOOLS)/hooks/gemcrypt-volume)
	$(call stage-script,initramfs-tools/open-volumes.sh,$(INITRAMFS_TOOLS)/scripts/local-premount/gemcrypt-volume)
	$(call stage-script,initramfs-tools/remote-unlock.sh,$(PREFIX)/libexec/gemcrypt-tools/cryptroot-unlock)
	$(call stage-script,dracut/volume-hook.sh,$(DRACUT)/91gemcrypt-volume/module-setup.sh)
	$(call stage-script,dracut/await-resume.sh,$(DRACUT)/91gemcrypt-volume/await-resume.sh)

deb: ## build Debian packages of the module, the commands and the library in build/
	rm -rf build/deb build/*gemcrypt*.deb
	mkdir -p $(DEB_TREE)
	cp -R --parents $(PACKAGED) debian $(DEB_TREE)
	cd $(DEB_TREE) && MAKEFLAGS= dpkg-buildpackage --build=binary --no-sign --no-pre-clean
	mv build/deb/*.deb build/
	@$(say-left-out)

# rpmbuild cannot work under a path with a space.
rpm: ## build the same for Fedora, RHEL or openSUSE; RPMBUILD_FLAGS= goes to rpmbuild
	@command -v rpmbuild >/dev/null || { echo "Install rpm-build (on Debian, rpm)." >&2; exit 1; }
	rm -f build/*gemcrypt*.rpm
	mkdir -p build
	top=$$(mktemp -d) && trap 'rm -rf $$top' EXIT && mkdir $$top/SOURCES && \
	tar -cf $$top/SOURCES/gemcrypt-$(GEMCRYPT_VERSION).tar \
		--transform 's,^,gemcrypt-$(GEMCRYPT_VERSION)/,' $(PACKAGED) && \
	MAKEFLAGS= rpmbuild -bb -D "_topdir $$top" -D 'gemcrypt_version $(GEMCRYPT_VERSION)' \
		$(RPMBUILD_FLAGS) packaging/rpm/gemcrypt.spec && \
	mv $$top/RPMS/*/*.rpm build/
	@$(say-left-out)

kernel-deb: ## build a kernel with gemcrypt and its fscrypt modes; takes SERIES=6.12 and CONFIG=
	@$(SETUP) kernel kernel-deb
	@patches/kernel-deb.sh '$(SERIES)' '$(CONFIG)'

dkms-install: tools ## install the module by DKMS, its initramfs hooks and the tools (as root)
	@rm -rf build/stage
	@$(MAKE) -s stage-tools stage-dkms DESTDIR=build/stage
	@packaging/dkms/without-packages.sh install build/stage
	@$(say-left-out)

dkms-uninstall: ## undo dkms-install (as root)
	@packaging/dkms/without-packages.sh uninstall
