# SPDX-License-Identifier: GPL-2.0-only
# The module's own source, built for user space over lib/shim/. Another compiler, target or
# set of flags gets its own NATIVE directory.

NATIVE ?= build/native
NATIVE_CC ?= $(CC)
NATIVE_FLAGS ?=

native_cpu := $(firstword $(subst -, ,$(shell $(NATIVE_CC) -dumpmachine 2>/dev/null)))
native_arch := $(filter x86 arm64,$(patsubst x86_64,x86,$(patsubst aarch64,arm64,$(native_cpu))))
# One object without control-flow protection takes it from the whole program.
native_protection_x86 := -fcf-protection=full
native_protection_arm64 := -mbranch-protection=bti
native_cflags := -std=gnu11 -O2 -g -fPIC -fno-strict-aliasing -Wall -Wno-pointer-sign \
	$(native_protection_$(native_arch)) \
	$(CPPFLAGS) $(CFLAGS) -D_GNU_SOURCE -Ilib/shim -Iinclude -I. -Itools/harness \
	$(patsubst x86,-DGEMCRYPT_X86,$(patsubst arm64,-DGEMCRYPT_ARM64,$(native_arch))) $(NATIVE_FLAGS)

# The C files at the top of the tree face the kernel, but for backend.c.  Assembly in deeper
# folders is included by the files here.
native_sources := backend.c $(filter %.c,$(filter-out $(wildcard *.c),$(MODULE_SOURCES))) \
	$(wildcard lib/*.c lib/shim/*.c $(native_arch:%=arch/%/*.S))
native_objects := $(native_sources:%=$(NATIVE)/%.o)
native_tests := $(addprefix $(NATIVE)/,compare constant_time contract fuzz huge library stack watch)

# As in the kernel, C code may not use the vector registers.  GCC 10 then refuses glibc's inline
# atof(), so have glibc inline nothing.
$(native_objects): native_cflags += $(if $(native_arch),-mgeneral-regs-only -D__NO_INLINE__)

$(NATIVE)/%.o: % mk/native.mk
	@mkdir -p $(@D)
	$(NATIVE_CC) $(native_cflags) -Wa,--noexecstack -MMD -MP -c $< -o $@

$(NATIVE)/libgemcrypt.a: $(native_objects)
	$(RM) $@
	$(AR) rcs $@ $^

$(native_tests): $(NATIVE)/%: $(NATIVE)/selftests/ciphers/native/%.c.o \
		$(NATIVE)/tools/harness/harness.c.o $(NATIVE)/selftests/ciphers/native/case.c.o $(NATIVE)/libgemcrypt.a
	$(NATIVE_CC) $(native_cflags) -Wl,-z,now $(native_wraps:%=-Wl,--wrap=%) $^ -o $@

$(NATIVE)/library: native_wraps := aligned_alloc free getentropy

# The kernel's arm64 assembly overwrites the vector registers that a function should preserve.
$(NATIVE)/tools/bench/bench.c.o: native_cflags += \
	$(if $(filter arm64,$(native_arch)),$(addprefix -ffixed-d,8 9 10 11 12 13 14 15))

$(NATIVE)/bench: $(addprefix $(NATIVE)/tools/,bench/bench.c.o bench/ours.c.o harness/harness.c.o) \
		$(patsubst %,$(NATIVE)/%.o,$(wildcard tools/bench/ports_$(native_arch).S)) \
		$(BENCH_PEERS) $(NATIVE)/libgemcrypt.a
	$(NATIVE_CC) $(native_cflags) $^ -o $@

.PHONY: bench bench-dm bench-upkeep bench-rescue-files
bench: ## time the ciphers natively beside the kernel's own, and write build/bench.tsv
	@$(SETUP) lab
	@$(PY) -m bench $(BENCH_FLAGS)

bench-dm: ## time real dm-crypt volumes in User-Mode Linux, and write build/bench-dm.tsv
	@$(SETUP) lab kernel
	@$(PY) -m bench.dm $(BENCH_FLAGS)

bench-upkeep: ## time gemcrypt-volume's upkeep commands beside dd, and its list
	@$(SETUP)
	@$(PY) -m bench.upkeep

bench-rescue-files: ## time gemcrypt-rescue-files beside debugfs's rdump
	@$(SETUP) lab quick
	@$(PY) -m bench.rescue_files

-include $(wildcard $(NATIVE)/*.d $(NATIVE)/*/*.d $(NATIVE)/*/*/*.d $(NATIVE)/*/*/*/*.d)
