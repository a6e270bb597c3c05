# SPDX-License-Identifier: GPL-2.0-only

version := $(shell cat $(dir $(lastword $(MAKEFILE_LIST)))VERSION)

obj-$(if $(KBUILD_EXTMOD),m,$(CONFIG_CRYPTO_GEMCRYPT)) += gemcrypt.o

gemcrypt-y := module.o backend.o known_answers.o template.o gem_glue.o kcxaes_glue.o
gemcrypt-y += $(addprefix modes/,derive.o gem.o gem_key.o prefetch.o walk.o)
gemcrypt-y += $(addprefix modes/,aead.o aead_table.o cau.o conceal.o ctx.o gcm.o xaes.o)
gemcrypt-y += $(addprefix generic/,aes.o bitslice.o butterknife.o ghash.o ops.o)

# User-mode Linux sets CONFIG_X86_64 too, but needs changes before it can run any x86 cipher.
ifneq ($(and $(CONFIG_X86_64),$(CONFIG_X86)$(CONFIG_CRYPTO_AES_NI_INTEL)),)
gemcrypt-y += $(addprefix arch/x86/,aesni_sse.o aesni.o vaes_avx2.o vaes_avx512.o)
arch-flags := -DGEMCRYPT_X86
endif

ifeq ($(CONFIG_ARM64)-$(CONFIG_KERNEL_MODE_NEON)-$(CONFIG_CPU_BIG_ENDIAN),y-y-)
gemcrypt-y += arch/arm64/ce.o
arch-flags := -DGEMCRYPT_ARM64
endif

ccflags-y := -I$(src)/include $(arch-flags)
asflags-y := $(ccflags-y)
CFLAGS_module.o := -DGEMCRYPT_VERSION='"$(version)"'

# Bitsliced round keys are 64-bit words on every CPU, so allow the 64-bit frame size.
ifndef CONFIG_64BIT
ccflags-y += -Wframe-larger-than=2048
endif
