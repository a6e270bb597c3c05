// SPDX-License-Identifier: GPL-2.0-only
/*
 * GEM, the tweakable wide-block mode of Bhati, Verbauwhede and Andreeva
 * (https://eprint.iacr.org/2024/1554).  A change anywhere in a message changes
 * all of the result, which is as long as the message.
 * Documentation/formats.rst defines it byte for byte.
 *
 *	XL = Feistel(ML)
 *	Z  = XL ^ vilF(T, 0, MR)
 *	CR = MR ^ volF(Z)
 *	CL = Feistel(Z ^ vilF(T, 1, CR))
 *
 * Decryption is the same with the inverse of Feistel and with 0 and 1 exchanged,
 * so one function does both, under the names that encryption uses.
 *
 * dm-crypt and fscrypt let the source change during a write.  If the two passes
 * over MR saw different bytes, the whole sector would decrypt to garbage.  So
 * the first pass copies what it hashes to dst, and the second works there.
 */

#include "derive.h"
#include "gem.h"
#include "walk.h"

struct gem_state {
	struct gemcrypt_pass mr, cr;
	u8 left[GEM_BLOCK_SIZE];	/* ML, then XL, Z and at last CL */
};

/* Where MR and CR lie: in flat memory if @src is set, or else in scatterlists. */
struct gem_right {
	u8 *dst;
	const u8 *src;
	struct gemcrypt_cursor to, from;
	unsigned int len;
};

/* b = L[16:32] ^ AES(KF1, L[0:16]);  a = L[0:16] ^ AES(KF2, b) */
static __always_inline void feistel(struct gemcrypt_section *s,
				    const struct gemcrypt_gem *gem, u8 *l, bool inverse)
{
	u8 *first = l + 16 * !inverse, *second = l + 16 * inverse;

	gemcrypt_call(s, aes, &gem->kf[inverse], first, second, first);
	gemcrypt_call(s, aes, &gem->kf[!inverse], second, first, second);
}

/* l ^= Stream(hash)[0:32], the last step of vilF */
static __always_inline void add_vilf(struct gemcrypt_section *s,
				     const struct gemcrypt_gem *gem, u8 *l, const u8 *hash)
{
	if (gem->butterknife)
		gemcrypt_call(s, tctr_head, &gem->bulk, l, hash, l);
	else
		gemcrypt_call(s, soctr_head, &gem->bulk, l, hash, l);
}

/* One piece of R, which has @total bytes.  The last one hashes that length too. */
static __always_inline void piece(struct gemcrypt_section *s,
				  const struct gemcrypt_gem *gem,
				  struct gemcrypt_pass *pass, bool stream, u8 *dst,
				  const u8 *src, unsigned int len, unsigned int offset,
				  unsigned int total)
{
	bool last = offset + len == total, fits = gemcrypt_trailer_fits(len);

	pass->trailer = last && fits ? 8ULL * total : 0;
	if (!stream)
		gemcrypt_call(s, hash256, &gem->bulk, pass, dst, src, len, offset);
	else if (gem->butterknife)
		gemcrypt_call(s, tctr, &gem->bulk, pass, dst, src, len, offset);
	else
		gemcrypt_call(s, soctr, &gem->bulk, pass, dst, src, len, offset);

	if (last && !fits) {
		u8 *low = pass->hash + GEM_BLOCK_SIZE - 8;

		put_unaligned_be64(get_unaligned_be64(low) ^ 8ULL * total, low);
		gemcrypt_call(s, mul256, &gem->bulk, pass->hash, pass->hash, gemcrypt_zeros, 1);
	}
}

static noinline void scattered_pass(struct gemcrypt_section *s,
				    const struct gemcrypt_gem *gem,
				    struct gemcrypt_pass *pass, bool stream,
				    const struct gem_right *r)
{
	struct gemcrypt_cursor to = r->to, from = stream ? r->to : r->from;
	u8 bounce[GEMCRYPT_STRIDE] __uninitialized;
	struct gemcrypt_walk w __uninitialized;

	gemcrypt_walk_start(&w, s, &to, &from, r->len, bounce);
	while (gemcrypt_walk_next(&w))
		piece(s, gem, pass, stream, w.dst, w.src, w.len, w.offset, r->len);
}

/* Copy MR to dst or, with @stream, turn it into CR there.  Hash the result. */
static __always_inline void right_pass(struct gemcrypt_section *s,
				       const struct gemcrypt_gem *gem,
				       struct gemcrypt_pass *pass, bool stream,
				       const struct gem_right *r)
{
	if (r->src)
		piece(s, gem, pass, stream, r->dst, stream ? r->dst : r->src, r->len, 0, r->len);
	else
		scattered_pass(s, gem, pass, stream, r);
}

static void encipher(const struct gemcrypt_gem *gem, struct gem_state *st,
		     const struct gem_right *r, const u8 *tweak, bool d)
{
	struct gemcrypt_section s __uninitialized;

	gemcrypt_section_begin(&s, gem->impl);

	/* Both hashes start with T || D || zeros(31) || int(257, 32). */
	gemcrypt_call(&s, mul256, &gem->bulk, st->mr.hash, tweak, gem->domain[d], 3);
	crypto_xor_cpy(st->cr.hash, gem->domain[0], gem->domain[1], GEM_BLOCK_SIZE);
	crypto_xor(st->cr.hash, st->mr.hash, GEM_BLOCK_SIZE);

	/* Z = Feistel(ML) ^ vilF(T, d, MR).  Feistel runs while the hash drains. */
	right_pass(&s, gem, &st->mr, false, r);
	feistel(&s, gem, st->left, d);
	add_vilf(&s, gem, st->left, st->mr.hash);

	/* CR = MR ^ Stream(H(Z)) */
	gemcrypt_call(&s, mul256, &gem->bulk, st->cr.iv, st->left, gemcrypt_zeros, 1);
	right_pass(&s, gem, &st->cr, true, r);

	/* CL = Feistel(Z ^ vilF(T, 1 - d, CR)) */
	add_vilf(&s, gem, st->left, st->cr.hash);
	feistel(&s, gem, st->left, d);

	gemcrypt_section_end(&s);
}

int gemcrypt_gem_crypt(const struct gemcrypt_gem *gem, struct scatterlist *dst,
		       struct scatterlist *src, unsigned int len, const u8 *tweak,
		       bool decrypt)
{
	struct gemcrypt_cursor to = gemcrypt_cursor(dst, 0), from = gemcrypt_cursor(src, 0);
	struct gem_state st __uninitialized;
	struct gem_right r __uninitialized;

	if (len < GEM_MIN_SIZE)
		return -EINVAL;
	r.len = len - GEM_BLOCK_SIZE;

	if (r.len <= GEMCRYPT_WINDOW && gemcrypt_span(&from) >= len &&
	    gemcrypt_span(&to) >= len) {
		const u8 *in = gemcrypt_map(&from);
		u8 *out = gemcrypt_map(&to);

		r.src = in + GEM_BLOCK_SIZE;
		r.dst = out + GEM_BLOCK_SIZE;
		memcpy(st.left, in, GEM_BLOCK_SIZE);
		encipher(gem, &st, &r, tweak, decrypt);
		memcpy(out, st.left, GEM_BLOCK_SIZE);
		gemcrypt_unmap_dirty(&to, out, len);
		gemcrypt_unmap(&from, in, len);
	} else {
		r.src = NULL;
		r.from = gemcrypt_cursor(src, GEM_BLOCK_SIZE);
		r.to = gemcrypt_cursor(dst, GEM_BLOCK_SIZE);
		gemcrypt_read(&from, st.left, GEM_BLOCK_SIZE);
		encipher(gem, &st, &r, tweak, decrypt);
		gemcrypt_write(&to, st.left, GEM_BLOCK_SIZE);
	}
	gemcrypt_wipe(&st, sizeof(st));
	return 0;
}
