/* SPDX-License-Identifier: GPL-2.0-only */
/* A scatterlist is a plain array, and a struct page pointer is the page's address. */
#ifndef _GEMCRYPT_SHIM_SCATTERLIST_H
#define _GEMCRYPT_SHIM_SCATTERLIST_H

/* As in the kernel, only a 32-bit machine maps one page at a time. */
#define CONFIG_HIGHMEM		(sizeof(void *) == 4)
#define IS_ENABLED(CONFIG_X)	(CONFIG_X)

#undef PAGE_SHIFT
#undef PAGE_SIZE
#define PAGE_SHIFT		12
#define PAGE_SIZE		4096UL
#define offset_in_page(p)	((uintptr_t)(p) % PAGE_SIZE)

#define page_to_pfn(page)	((uintptr_t)(page) >> PAGE_SHIFT)
#define pfn_to_page(pfn)	((struct page *)((pfn) << PAGE_SHIFT))
#define kmap_local_page(page)	((void *)(page))
#define kunmap_local(p)		((void)(p))
#define flush_dcache_page(page)	((void)(page))
#define ARCH_IMPLEMENTS_FLUSH_DCACHE_PAGE 0

struct scatterlist {
	struct page *page;
	unsigned int offset, length;
};

#define sg_page(sg)		((sg)->page)
#define sg_next(sg)		((sg) + 1)

static inline void sg_set_buf(struct scatterlist *sg, const void *buf, unsigned int len)
{
	sg->page = pfn_to_page((uintptr_t)buf >> PAGE_SHIFT);
	sg->offset = offset_in_page(buf);
	sg->length = len;
}

#endif /* _GEMCRYPT_SHIM_SCATTERLIST_H */
