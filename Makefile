# SPDX-License-Identifier: GPL-2.0-only

KDIR ?= /lib/modules/$(shell uname -r)/build
PREFIX ?= /usr/local
PYTHON ?= /usr/bin/python3
WORKERS ?= 2
SETUP ?= tools/lab/setup.sh

GEMCRYPT_VERSION := $(shell cat VERSION)
MODULE_SOURCES = $(shell packaging/module-sources.sh)
# A compiler that the user has named goes before the kernel's own.
TOOLCHAIN = $(if $(LLVM)$(filter command,$(origin CC)),,$(shell packaging/kernel-toolchain.sh $(KDIR)))
KBUILD = $(MAKE) -C $(KDIR) M=$(CURDIR) $(TOOLCHAIN)

PY = PYTHONPATH="$$PWD/tools:$$PWD/selftests" PYTHONDONTWRITEBYTECODE=1 $(PYTHON)
LAB = $(PY) -m lab
PYTEST = $(PY) -m pytest -n $(WORKERS) --dist loadgroup $(PYTEST_FLAGS)

.PHONY: modules install headers clean setup demo test test-all test-slow lint bench-fio help

modules: headers ## build gemcrypt.ko for the running kernel, or the one in KDIR= (the default)
	+$(KBUILD) modules

install: modules ## install gemcrypt.ko for that kernel
	+$(KBUILD) modules_install
# Kbuild skips depmod when the headers come without a System.map, as Debian's do.
	PATH="$$PATH:/usr/sbin:/sbin" depmod -b $(or $(INSTALL_MOD_PATH),/) \
		"$$(cut -d'"' -f2 $(KDIR)/include/generated/utsrelease.h)"

headers:
	@test $(words $(CURDIR)) = 1 || { \
		echo "The kernel's build system cannot work in a folder whose path has a space."; \
		echo "Move this one, or use 'make dkms-install' or 'make deb', which build a copy."; \
		exit 1; } >&2
	@test -f $(KDIR)/Makefile || { \
		echo "There are no kernel headers in $(KDIR)."; \
		echo "Install them (on Debian: apt-get install linux-headers-$$(uname -r)),"; \
		echo "or name their directory: make KDIR=/path/to/headers"; \
		exit 1; } >&2

clean: ## remove everything built in this tree; the tests' cache stays
	rm -rf build .checkpatch-camelcase.*
	find . -name .git -prune -o -type f \( -name '*.o' -o -name '*.ko' -o -name '*.mod' \
		-o -name '*.mod.c' -o -name '.*.cmd' -o -name '.*.o.d' -o -name modules.order \
		-o -name Module.symvers \) -exec rm -f {} +

setup: ## install the Debian packages that the tests need
	@$(SETUP)

demo: ## boot Debian's Linux 6.12 under QEMU and show the ciphers at work
	@$(SETUP) lab
	@$(LAB) run --cpus 2 selftests/demo.sh

test: ## run the quick tests, natively and in a guest
	@$(SETUP) lab quick
	$(PYTEST) -m quick

test-all: setup ## run all but the slowest tests, on every supported kernel and back end
	$(PYTEST)

test-slow: setup ## run the slowest tests, but for those that have passed on this commit
	GEMCRYPT_RESUME=true $(PYTEST) -m slow

lint: setup ## run checkpatch, sparse, W=1, shellcheck, ruff and mypy
	@$(PY) -m lab.lint $(CHECKS)

bench-fio: ## as root: time dm-crypt on a RAM disk with the installed module, beside XTS
	@tools/bench-fio.sh

help: ## list these targets
	@awk -F ':.*## ' '/^[a-z][a-z0-9-]*:.*## / { printf "  %-16s%s\n", $$1, $$2 }' \
		$(MAKEFILE_LIST)

include $(sort $(wildcard mk/*.mk))
