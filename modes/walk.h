/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Scatterlists, cut into the pieces that a back end takes.  skcipher_walk can
 * allocate, and scatterwalk is not the same from one kernel to the next.
 */
#ifndef _GEMCRYPT_WALK_H
#define _GEMCRYPT_WALK_H

#include <gemcrypt/backend.h>

/* A place in a scatterlist.  @pos may lie beyond the segment @sg. */
struct gemcrypt_cursor {
	struct scatterlist *sg;
	size_t pos;
};

static inline struct gemcrypt_cursor gemcrypt_cursor(struct scatterlist *sg, size_t pos)
{
	return (struct gemcrypt_cursor){ sg, pos };
}

/* How many bytes can be mapped at once from here.  The list must have one. */
static inline unsigned int gemcrypt_span(struct gemcrypt_cursor *c)
{
	unsigned int n;

	while (c->pos >= c->sg->length) {
		c->pos -= c->sg->length;
		c->sg = sg_next(c->sg);
	}
	n = c->sg->length - c->pos;
	if (IS_ENABLED(CONFIG_HIGHMEM))
		n = min_t(size_t, n, PAGE_SIZE - offset_in_page(c->sg->offset + c->pos));
	return n;
}

/* The page that is @offset bytes from the start of a segment's first page. */
static inline struct page *gemcrypt_page(struct scatterlist *sg, size_t offset)
{
	return pfn_to_page(page_to_pfn(sg_page(sg)) + (offset >> PAGE_SHIFT));
}

/* How far @b starts beyond @a, where memory is mapped in one stretch. */
static inline long gemcrypt_distance(struct scatterlist *a, struct scatterlist *b)
{
	unsigned long pages = page_to_pfn(sg_page(b)) - page_to_pfn(sg_page(a));

	return (pages << PAGE_SHIFT) + b->offset - a->offset;
}

/* Map what gemcrypt_span() has just measured.  Unmap in the reverse order. */
static inline u8 *gemcrypt_map(const struct gemcrypt_cursor *c)
{
	size_t offset = c->sg->offset + c->pos;

	return kmap_local_page(gemcrypt_page(c->sg, offset)) + offset_in_page(offset);
}

/* Unmap, and move past the @len bytes that were read. */
static inline void gemcrypt_unmap(struct gemcrypt_cursor *c, const u8 *p,
				  unsigned int len)
{
	kunmap_local((void *)p);
	c->pos += len;
}

/* The same, for bytes that were written. */
static inline void gemcrypt_unmap_dirty(struct gemcrypt_cursor *c, u8 *p,
					unsigned int len)
{
	size_t start = c->sg->offset + c->pos, at;

	gemcrypt_unmap(c, p, len);
	if (!ARCH_IMPLEMENTS_FLUSH_DCACHE_PAGE)
		return;
	for (at = round_down(start, PAGE_SIZE); at < start + len; at += PAGE_SIZE)
		flush_dcache_page(gemcrypt_page(c->sg, at));
}

/* These move the cursor past the bytes. */
void gemcrypt_read(struct gemcrypt_cursor *c, u8 *buf, unsigned int len);
void gemcrypt_write(struct gemcrypt_cursor *c, const u8 *buf, unsigned int len);
void gemcrypt_erase(struct gemcrypt_cursor *c, unsigned int len);

/*
 * One pass over a message, in pieces that meet backend.h's rules.  A piece that
 * straddles segments goes through @bounce; any other is used where it lies.
 *
 *	gemcrypt_walk_start(&w, s, &to, &from, len, bounce);
 *	while (gemcrypt_walk_next(&w))
 *		gemcrypt_call(s, op, key, pass, w.dst, w.src, w.len, w.offset);
 *
 * The loop must run to its end.  It moves both cursors, and yields the section
 * once per GEMCRYPT_WINDOW.  @to is NULL for a pass that only reads.  It is all
 * inline so that the walk stays in registers: most messages are a single piece.
 */
struct gemcrypt_walk {
	u8 *dst;
	const u8 *src;
	unsigned int len;
	unsigned int offset;

	/* private: */
	unsigned int total;
	struct gemcrypt_section *section;
	struct gemcrypt_cursor *to, *from;
	u8 *bounce;
	bool bounced;
};

static inline void gemcrypt_walk_start(struct gemcrypt_walk *w,
				       struct gemcrypt_section *s,
				       struct gemcrypt_cursor *to,
				       struct gemcrypt_cursor *from, unsigned int len,
				       u8 bounce[GEMCRYPT_STRIDE])
{
	*w = (struct gemcrypt_walk){
		.total = len, .section = s, .to = to, .from = from, .bounce = bounce,
	};
}

static __always_inline void gemcrypt_walk_finish(struct gemcrypt_walk *w)
{
	if (w->bounced) {
		/* What is only read is AAD, and no secret. */
		if (w->to) {
			gemcrypt_write(w->to, w->bounce, w->len);
			memzero_explicit(w->bounce, w->len);
		}
	} else {
		if (w->to)
			gemcrypt_unmap_dirty(w->to, w->dst, w->len);
		gemcrypt_unmap(w->from, w->src, w->len);
	}
	w->offset += w->len;
}

static __always_inline bool gemcrypt_walk_next(struct gemcrypt_walk *w)
{
	unsigned int want, span, to_span;

	if (w->len)
		gemcrypt_walk_finish(w);
	if (w->offset == w->total)
		return false;
	if (w->offset && w->offset % GEMCRYPT_WINDOW == 0)
		gemcrypt_section_yield(w->section);

	want = min(w->total - w->offset, GEMCRYPT_WINDOW - w->offset % GEMCRYPT_WINDOW);
	span = gemcrypt_span(w->from);
	to_span = w->to ? gemcrypt_span(w->to) : span;
	span = min(span, to_span);

	w->len = span >= want ? want : round_down(span, GEMCRYPT_STRIDE);
	w->bounced = !w->len;
	if (w->bounced) {
		w->len = min_t(unsigned int, want, GEMCRYPT_STRIDE);
		gemcrypt_read(w->from, w->bounce, w->len);
		w->src = w->bounce;
		w->dst = w->bounce;
	} else {
		w->src = gemcrypt_map(w->from);
		w->dst = w->to ? gemcrypt_map(w->to) : NULL;
	}
	return true;
}

#endif /* _GEMCRYPT_WALK_H */
