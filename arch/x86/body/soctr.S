/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * SoCTR: block j = AES(K1, IV[0:16] ^ j) ^ AES(K2, IV[16:32] ^ j).
 *
 * V0 to V3 run under K1 and V4 to V7 under K2, on the same counters.  The first
 * result serves as the second's last round key, so the sum costs nothing.
 */

.set K1, GEM_KEY_STREAM
.set K2, GEM_KEY_STREAM + AES_KEY_SIZEOF

/*
 * WHITENED1 and WHITENED2: each half of the IV ^ round key 0
 * LAST_KEYS: the two last round keys, XORed
 * COUNTERS: int(j, 16) for each lane of V0
 */
#if VL == 64
#define WHITENED1	%zmm20
#define WHITENED2	%zmm21
#define LAST_KEYS	%zmm22
#define COUNTERS	%zmm23
#else
#define WHITENED1	F_STREAM+0*VL(%rsp)
#define WHITENED2	F_STREAM+1*VL(%rsp)
#define LAST_KEYS	F_STREAM+2*VL(%rsp)
#define COUNTERS	F_STREAM+SOCTR_SECRETS(%rsp)
#endif

/* The bytes to wipe.  With one lane, half of a unit's key stream waits there too. */
#if VL == 16
.set SOCTR_SECRETS, 7 * VL
#elif VL == 32
.set SOCTR_SECRETS, 3 * VL
#else
.set SOCTR_SECRETS, 0
#endif

.section .rodata
.p2align 6
/* int(n * LANES, 16) in every lane, for n from 1 to 4 */
.Lcounter_steps:
.irp n, 1,2,3,4
.rept LANES
	.quad		0, (\n * LANES) << 56
.endr
.endr
.text

.macro _soctr_setup
	shr		$4, OFFSET
	vmovd		OFFSET, X0
	vpshufb		.Lbswap(%rip), X0, X0
	_spread		0, V0
	VXOR		.Lrows-15(%rip), V0, V0
	VMOV		V0, COUNTERS

	VBCAST		PASS_IV(PASS), V0
	VBCAST		K1(KEY), V1
	VXOR		V1, V0, V0
	VMOV		V0, WHITENED1
	VBCAST		PASS_IV+16(PASS), V0
	VBCAST		K2(KEY), V1
	VXOR		V1, V0, V0
	VMOV		V0, WHITENED2

	VBCAST		K1+16*ROUNDS(KEY), V0
	VBCAST		K2+16*ROUNDS(KEY), V1
	VXOR		V1, V0, V0
	VMOV		V0, LAST_KEYS
.endm

/* \first's counters are a multiple of 4 * LANES, plus the lane, so XOR adds to them. */
.macro _soctr_start whitened, first, second, third, fourth
	_s VXOR		\whitened, RK, \first
	_s VXOR		.Lcounter_steps+0*VL(%rip), \first, \second
	_s VXOR		.Lcounter_steps+1*VL(%rip), \first, \third
	_s VXOR		.Lcounter_steps+2*VL(%rip), \first, \fourth
.endm

.macro _soctr_finish first, second, dst
	_s vaesenclast	RK, \first, \first
	_s vaesenclast	\first, \second, \dst
.endm

/* The next four vectors of key stream */
.macro _soctr_vectors a, b, c, d
	_s VMOV		COUNTERS, RK
	_soctr_start	WHITENED1, V0, V1, V2, V3
	_soctr_start	WHITENED2, V4, V5, V6, V7
	/* A window has 256 blocks, so within a piece only the last byte counts. */
	_s vpaddb	.Lcounter_steps+3*VL(%rip), RK, RK
	_s VMOV		RK, COUNTERS

.irp r, 1,2,3,4,5,6,7,8,9,10,11,12,13
.if \r < ROUNDS
	_s VBCAST	K1+16*\r(KEY), RK
.irp v, V0,V1,V2,V3
	_s vaesenc	RK, \v, \v
.endr
	_s VBCAST	K2+16*\r(KEY), RK
.irp v, V4,V5,V6,V7
	_s vaesenc	RK, \v, \v
.endr
.endif
.endr

	_s VMOV		LAST_KEYS, RK
	_soctr_finish	V0, V4, \a
	_soctr_finish	V1, V5, \b
	_soctr_finish	V2, V6, \c
	_soctr_finish	V3, V7, \d
.endm

.macro _soctr_unit
	_soctr_vectors	V0, V1, V2, V3
#if VL == 16
.irp n, 0,1,2,3
	_s vmovdqu	V\n, F_STREAM+3*VL+\n*VL(%rsp)
.endr
	_soctr_vectors	V4, V5, V6, V7
.irp n, 0,1,2,3
	_s vmovdqu	F_STREAM+3*VL+\n*VL(%rsp), V\n
.endr
#endif
.endm

.macro _soctr_cleanup
.endm

/* The weave depends on the number of rounds, so each key size has its own loop. */
SYM_FUNC_START_LOCAL(OP(soctr128))
	.set ROUNDS, 10
	_bulk		_hash256, _soctr, HASH_DST, 0, SOCTR_SECRETS+VL, SOCTR_SECRETS
SYM_FUNC_END(OP(soctr128))

SYM_FUNC_START_LOCAL(OP(soctr192))
	.set ROUNDS, 12
	_bulk		_hash256, _soctr, HASH_DST, 0, SOCTR_SECRETS+VL, SOCTR_SECRETS
SYM_FUNC_END(OP(soctr192))

SYM_FUNC_START_LOCAL(OP(soctr256))
	.set ROUNDS, 14
	_bulk		_hash256, _soctr, HASH_DST, 0, SOCTR_SECRETS+VL, SOCTR_SECRETS
SYM_FUNC_END(OP(soctr256))

/* void gemcrypt_soctr(key, pass, dst, src, len, offset) */
SYM_FUNC_START(OP(soctr))
	cmpl		$12, K1+AES_KEY_ROUNDS(KEY)
	jb		OP(soctr128)
	je		OP(soctr192)
	jmp		OP(soctr256)
SYM_FUNC_END(OP(soctr))

.macro _soctr_head_round at
	vaesenc		K1+\at(%rdi), X0, X0
	vaesenc		K2+\at(%rdi), X2, X2
	vaesenc		K1+\at(%rdi), X1, X1
	vaesenc		K2+\at(%rdi), X3, X3
.endm

/* void gemcrypt_soctr_head(key, u8 dst[32], const u8 iv[32], const u8 mask[32]) */
SYM_FUNC_START(OP(soctr_head))
	vmovdqu		K1(%rdi), X0
	vmovdqu		K2(%rdi), X2
	vpxor		.Lrows+16-15(%rip), X0, X1
	vpxor		.Lrows+16-15(%rip), X2, X3
	vpxor		(%rdx), X0, X0
	vpxor		16(%rdx), X2, X2
	vpxor		(%rdx), X1, X1
	vpxor		16(%rdx), X3, X3
	_middle_rounds	K1+AES_KEY_ROUNDS(%rdi), _soctr_head_round

	vmovdqu		K1(%rdi,%rax), X4
	vpxor		(%rcx), X4, X5
	vpxor		16(%rcx), X4, X6
	vaesenclast	X5, X0, X0
	vaesenclast	K2(%rdi,%rax), X2, X2
	vaesenclast	X6, X1, X1
	vaesenclast	K2(%rdi,%rax), X3, X3
	vpxor		X2, X0, X0
	vpxor		X3, X1, X1
	vmovdqu		X0, (%rsi)
	vmovdqu		X1, 16(%rsi)
	RET
SYM_FUNC_END(OP(soctr_head))
