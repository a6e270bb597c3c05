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
 *
 * The second pass therefore leaves the memory idle, and uses it to fetch the bytes
 * that follow the source.  Those are usually the next message.
 */

#include "derive.h"
#include "gem.h"
#include "prefetch.h"
#include "walk.h"

struct gem_state {
	struct gemcrypt_pass pass;
	u8 z[GEM_BLOCK_SIZE];		/* XL, then Z, then what becomes CL */
};

/* Where the message lies: in flat memory, or else with MR and CR in scatterlists. */
struct gem_message {
	u8 *dst;
	const u8 *src;
	struct scatterlist *to, *from;
	unsigned int len;		/* of MR */
	long ahead;			/* from CR to the end of the source */
	bool flat;
};

/* b = L[16:32] ^ AES(KF1, L[0:16]);  a = L[0:16] ^ AES(KF2, b) */
static __always_inline void feistel(struct gemcrypt_section *s,
				    const struct gemcrypt_gem *gem, u8 *dst, const u8 *l,
				    bool inverse)
{
	gemcrypt_call(s, feistel, &gem->kf[inverse], &gem->kf[!inverse], dst, l, 16 * inverse);
}

/* Both of vilF's hashes start with T || D || zeros(31) || int(257, 32). */
static __always_inline void start_vilf(struct gemcrypt_section *s,
				       const struct gemcrypt_gem *gem, u8 *hash,
				       const u8 *tweak, bool d)
{
	gemcrypt_call(s, mul256, &gem->bulk, hash, tweak, gem->domain[d], 3);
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
				    const struct gem_message *m)
{
	struct gemcrypt_cursor to = gemcrypt_cursor(m->to, GEM_BLOCK_SIZE);
	struct gemcrypt_cursor from = stream ? to : gemcrypt_cursor(m->from, GEM_BLOCK_SIZE);
	u8 bounce[GEMCRYPT_STRIDE];
	struct gemcrypt_walk w;

	gemcrypt_walk_start(&w, s, &to, &from, m->len, bounce);
	while (gemcrypt_walk_next(&w))
		piece(s, gem, pass, stream, w.dst, w.src, w.len, w.offset, m->len);
}

/* Copy MR to dst or, with @stream, turn it into CR there.  Hash the result. */
static __always_inline void right_pass(struct gemcrypt_section *s,
				       const struct gemcrypt_gem *gem,
				       struct gemcrypt_pass *pass, bool stream,
				       const struct gem_message *m)
{
	if (m->flat)
		piece(s, gem, pass, stream, m->dst + GEM_BLOCK_SIZE,
		      (stream ? m->dst : m->src) + GEM_BLOCK_SIZE, m->len, 0, m->len);
	else
		scattered_pass(s, gem, pass, stream, m);
}

static __always_inline void encipher(const struct gemcrypt_gem *gem,
				     const struct gem_message *m, const u8 *tweak, bool d)
{
	struct gemcrypt_section s __uninitialized;
	struct gem_state st __uninitialized;

	gemcrypt_section_begin(&s, gem->impl);

	/* Z = Feistel(ML) ^ vilF(T, d, MR).  Feistel runs while the hash drains. */
	start_vilf(&s, gem, st.pass.hash, tweak, d);
	right_pass(&s, gem, &st.pass, false, m);
	feistel(&s, gem, st.z, m->src, d);
	add_vilf(&s, gem, st.z, st.pass.hash);

	/* CR = MR ^ Stream(H(Z)) */
	gemcrypt_call(&s, mul256, &gem->bulk, st.pass.iv, st.z, gemcrypt_zeros, 1);
	start_vilf(&s, gem, st.pass.hash, tweak, !d);
	st.pass.ahead = gemcrypt_ahead(m->ahead);
	right_pass(&s, gem, &st.pass, true, m);

	/* CL = Feistel(Z ^ vilF(T, 1 - d, CR)) */
	add_vilf(&s, gem, st.z, st.pass.hash);
	feistel(&s, gem, m->dst, st.z, d);

	gemcrypt_section_end(&s);
	gemcrypt_wipe(&st, sizeof(st));
}

static noinline void encipher_scattered(const struct gemcrypt_gem *gem,
					struct scatterlist *dst, struct scatterlist *src,
					unsigned int len, const u8 *tweak, bool d)
{
	struct gemcrypt_cursor to = gemcrypt_cursor(dst, 0), from = gemcrypt_cursor(src, 0);
	u8 left[GEM_BLOCK_SIZE];
	struct gem_message m = { left, left, dst, src, len - GEM_BLOCK_SIZE };

	m.ahead = gemcrypt_distance(dst, src) + m.len;
	gemcrypt_read(&from, left, sizeof(left));
	encipher(gem, &m, tweak, d);
	gemcrypt_write(&to, left, sizeof(left));
	memzero_explicit(left, sizeof(left));
}

/* Apart from the above, so that a request has only one of their frames on the stack. */
static noinline void encipher_flat(const struct gemcrypt_gem *gem, u8 *dst, const u8 *src,
				   unsigned int len, const u8 *tweak, bool d)
{
	struct gem_message m = { dst, src, .len = len - GEM_BLOCK_SIZE, .flat = true };

	m.ahead = (unsigned long)src - (unsigned long)dst + m.len;
	encipher(gem, &m, tweak, d);
}

int gemcrypt_gem_crypt(const struct gemcrypt_gem *gem, struct scatterlist *dst,
		       struct scatterlist *src, unsigned int len, const u8 *tweak,
		       bool decrypt)
{
	struct gemcrypt_cursor to = gemcrypt_cursor(dst, 0), from = gemcrypt_cursor(src, 0);
	u8 *in, *out;

	if (len < GEM_MIN_SIZE)
		return -EINVAL;

	if (len - GEM_BLOCK_SIZE > GEMCRYPT_WINDOW || gemcrypt_span(&from) < len ||
	    gemcrypt_span(&to) < len) {
		encipher_scattered(gem, dst, src, len, tweak, decrypt);
		return 0;
	}

	in = gemcrypt_map(&from);
	gemcrypt_prefetch(in, len);
	out = gemcrypt_map(&to);
	encipher_flat(gem, out, in, len, tweak, decrypt);
	gemcrypt_unmap_dirty(&to, out, len);
	gemcrypt_unmap(&from, in, len);
	return 0;
}
