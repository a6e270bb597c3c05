/* SPDX-License-Identifier: GPL-2.0-only */
/* CPU features, and FPU sections that only keep count. */
#ifndef _GEMCRYPT_SHIM_SIMD_H
#define _GEMCRYPT_SHIM_SIMD_H

struct shim_simd {
	bool unusable;		/* true within a section; tests set it too */
	unsigned int sections;	/* how many have begun */
	void (*preempt)(void *space);	/* arm64: lets a test save registers as the kernel does */
};

extern __thread struct shim_simd shim_simd;

#define crypto_simd_usable() (!shim_simd.unusable)

static inline void kernel_fpu_begin(void)
{
	if (shim_simd.unusable)
		__builtin_trap();
	shim_simd.unusable = true;
	shim_simd.sections++;
}

static inline void kernel_fpu_end(void)
{
	shim_simd.unusable = false;
}

#ifdef GEMCRYPT_X86
#include <cpuid.h>

/* Bits of CPUID.1:ECX, CPUID.7:EBX and CPUID.7:ECX, end to end */
#define X86_FEATURE_PCLMULQDQ	1
#define X86_FEATURE_XMM4_1	19
#define X86_FEATURE_AES		25
#define X86_FEATURE_OSXSAVE	27
#define X86_FEATURE_AVX		28
#define X86_FEATURE_AVX2	(32 + 5)
#define X86_FEATURE_BMI2	(32 + 8)
#define X86_FEATURE_AVX512BW	(32 + 30)
#define X86_FEATURE_AVX512VL	(32 + 31)
#define X86_FEATURE_VAES	(64 + 9)
#define X86_FEATURE_VPCLMULQDQ	(64 + 10)

#define XFEATURE_MASK_SSE	0x02
#define XFEATURE_MASK_YMM	0x04
#define XFEATURE_MASK_AVX512	0xe0

static inline bool boot_cpu_has(unsigned int feature)
{
	unsigned int a, b, c, d;

	return __get_cpuid_count(feature < 32 ? 1 : 7, 0, &a, &b, &c, &d) &&
	       ((feature / 32 == 1 ? b : c) >> feature % 32 & 1);
}

/* Many a message asks this, and cpuid is slow. */
#define gemcrypt_cpu_is_zen5() \
	(__builtin_cpu_is("amd") && __builtin_cpu_supports("avx512vp2intersect"))

#define XCR_XFEATURE_ENABLED_MASK 0

static inline u64 xgetbv(u32 index)
{
	u32 low, high;

	__asm__ __volatile__("xgetbv" : "=a"(low), "=d"(high) : "c"(index));
	return (u64)high << 32 | low;
}
#endif /* GEMCRYPT_X86 */

#ifdef GEMCRYPT_ARM64
#include <sys/auxv.h>

#define cpu_have_named_feature(name) (getauxval(AT_HWCAP) & HWCAP_##name)

/*
 * As large as the kernel's.  The assembly takes all the vector registers, as it
 * may there, but a caller here can count on getting d8 to d15 back.
 */
struct shim_neon_state {
	u64 callee_saved[8];
	u8 rest[464];
} __aligned(16);

#define GEMCRYPT_NEON_STATE struct shim_neon_state

#define SHIM_D8_TO_D15(insn, state)					\
	({ __asm__ __volatile__(".arch_extension fp\n"			\
				#insn " d8, d9, [%0]\n"		\
				#insn " d10, d11, [%0, 16]\n"		\
				#insn " d12, d13, [%0, 32]\n"		\
				#insn " d14, d15, [%0, 48]"		\
				: : "r"((state)->callee_saved) : "memory"); })

static inline void gemcrypt_neon_begin(struct shim_neon_state *state)
{
	kernel_fpu_begin();
	SHIM_D8_TO_D15(stp, state);
}

static inline void gemcrypt_neon_end(struct shim_neon_state *state)
{
	SHIM_D8_TO_D15(ldp, state);
	if (shim_simd.preempt)
		shim_simd.preempt(state);
	kernel_fpu_end();
}
#endif /* GEMCRYPT_ARM64 */

#endif /* _GEMCRYPT_SHIM_SIMD_H */
