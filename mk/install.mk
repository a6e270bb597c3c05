# SPDX-License-Identifier: GPL-2.0-only
#
# The commands for users, and the two ways to install them with the module: packages, and DKMS.

GEMCRYPT_VERSION := $(shell cat VERSION)
PREFIX ?= /usr/local

TOOL_CFLAGS = -std=gnu11 -O2 -Wall -Wextra -Wno-unused-parameter -D_GNU_SOURCE \
	-D_FILE_OFFSET_BITS=64 $(CPPFLAGS) $(CFLAGS)
RESCUE_SOURCES = $(wildcard tools/rescue/*.c)
DKMS_SOURCES = VERSION dkms.conf Kbuild Kconfig $(filter-out %.mod.c,$(wildcard *.[ch])) \
	$(shell find include modes generic arch -type f ! -name '.*' ! -name '*.o') \
	tools/initramfs/functions.sh $(filter-out %/setup.sh,$(wildcard tools/dkms/*.sh))
DEB_TREE = build/deb/gemcrypt-$(GEMCRYPT_VERSION)

.PHONY: tools deb dkms-install dkms-uninstall stage-tools stage-dkms

tools: build/gemcrypt-rescue build/gemcrypt-check ## build gemcrypt-rescue and gemcrypt-check in build/

build/gemcrypt-rescue: $(RESCUE_SOURCES) tools/rescue/rescue.h VERSION build/native/libgemcrypt.a
	@$(CC) $(TOOL_CFLAGS) -E -include libcryptsetup.h -include json-c/json.h \
		-include openssl/evp.h -x c /dev/null >/dev/null || { \
		echo "On Debian: apt-get install libcryptsetup-dev libjson-c-dev libssl-dev" >&2; \
		exit 1; }
	$(CC) $(TOOL_CFLAGS) -Itools/shim -DGEMCRYPT_VERSION='"$(GEMCRYPT_VERSION)"' $(LDFLAGS) \
		-o $@ $(RESCUE_SOURCES) build/native/libgemcrypt.a -lcryptsetup -ljson-c -lcrypto

build/gemcrypt-check: $(wildcard tools/check/*.sh) tools/initramfs/functions.sh VERSION
	@mkdir -p $(@D)
	awk '/^\. tools\// { while ((getline line <$$2) > 0) print line; next } 1' \
		tools/check/gemcrypt-check.sh | sed 's/@VERSION@/$(GEMCRYPT_VERSION)/g' >$@
	chmod +x $@

stage-tools: tools
	install -D build/gemcrypt-rescue $(DESTDIR)$(PREFIX)/bin/gemcrypt-rescue
	install -D build/gemcrypt-check $(DESTDIR)$(PREFIX)/sbin/gemcrypt-check
	install -D -m 644 -t $(DESTDIR)$(PREFIX)/share/man/man1 tools/rescue/gemcrypt-rescue.1
	install -D -m 644 -t $(DESTDIR)$(PREFIX)/share/man/man8 tools/check/gemcrypt-check.8

# DKMS and the initramfs generators look only under /usr, whatever PREFIX is.
stage-dkms:
	@for file in $(DKMS_SOURCES); do \
		case $$file in tools/dkms/*) mode=755 ;; *) mode=644 ;; esac; \
		install -D -m $$mode $$file \
			$(DESTDIR)/usr/src/gemcrypt-$(GEMCRYPT_VERSION)/$$file || exit; \
	done
	install -D -m 644 -t $(DESTDIR)/usr/share/gemcrypt tools/initramfs/functions.sh
	install -D tools/initramfs/initramfs-tools.sh \
		$(DESTDIR)/usr/share/initramfs-tools/hooks/gemcrypt
	install -D tools/initramfs/dracut.sh \
		$(DESTDIR)/usr/lib/dracut/modules.d/90gemcrypt/module-setup.sh

deb: ## build the packages gemcrypt-dkms and gemcrypt-tools in build/
	rm -rf build/deb build/gemcrypt-*.deb
	mkdir -p $(DEB_TREE)
	cp -R --parents $(sort $(filter-out tools/%,$(DKMS_SOURCES))) \
		COPYING Makefile Documentation debian mk tools $(DEB_TREE)
	cd $(DEB_TREE) && MAKEFLAGS= dpkg-buildpackage --build=binary --no-sign --no-pre-clean
	mv build/deb/*.deb build/

dkms-install: tools ## install the module by DKMS, its initramfs hooks and the tools (as root)
	@rm -rf build/stage
	@$(MAKE) -s stage-tools stage-dkms DESTDIR=build/stage
	@tools/dkms/setup.sh install build/stage $(GEMCRYPT_VERSION)

dkms-uninstall: ## undo dkms-install (as root)
	@tools/dkms/setup.sh uninstall
