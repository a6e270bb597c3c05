// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: bench IMPL ROUNDS AAD_SIZE SIZE...
 *
 * Time every subject, and print its name, implementation, direction, size, a CRC-32
 * of the ciphertext for the model to confirm, and each round's nanoseconds for one
 * message, or 0 if it sat out.  Each round gives each subject one short turn, so
 * that all see the same conditions.
 * IMPL is the widest back end to time, or "" for the widest that runs.
 */

#include <sys/mman.h>
#include <time.h>

#include "bench.h"
#include "harness.h"

#define MAX_SUBJECTS	96
#define TURN_NS		40000
#define PORTS_SIZE	4096
#define PORTS_MESSAGES	16
#define POOL_SIZE	(512U << 20)
#define SLOW_CLOCK_NS	2.5e6	/* how long 512-bit code can leave an Intel CPU slower */

/* The last two encrypt from the pool, which is too large for any cache. */
enum direction { ENCRYPT, DECRYPT, SEQUENCE, RANDOM, NR_DIRECTIONS };

static const char *const directions[] = { "encrypt", "decrypt", "sequence", "random" };

u8 bench_key[64], bench_iv[32];
unsigned int bench_aad_size;

static struct subject subjects[MAX_SUBJECTS];
static unsigned int nr_subjects, rounds;
static u8 *pool;

void bench_add(struct subject s)
{
	if (nr_subjects == MAX_SUBJECTS)
		fail("too many subjects");
	subjects[nr_subjects++] = s;
}

static void add_all(int widest)
{
	int impl;

	for (impl = widest; impl >= 0; impl--) {
		if (!impl_runs_here(impl))
			continue;
		/* The short nonces run the same code, so one back end will do. */
		add_ours(impl, impl == widest);
		if (add_commit)
			add_commit(gemcrypt_impl_names[impl]);
	}
	add_stable_peers(widest);
	add_newest_peers(widest);
}

static ports_t *const *ports_of(enum gemcrypt_impl impl)
{
	static ports_t *const *const tables[GEMCRYPT_NR_IMPLS] = {
#ifdef GEMCRYPT_X86
		[GEMCRYPT_AESNI] = ports_aesni,
		[GEMCRYPT_VAES_AVX2] = ports_vaes_avx2,
		[GEMCRYPT_VAES_AVX512] = ports_vaes_avx512,
#endif
	};

	return tables[impl];
}

static double now(void)
{
	struct timespec t;

	clock_gettime(CLOCK_MONOTONIC, &t);
	return t.tv_sec * 1e9 + t.tv_nsec;
}

static u32 crc32(const u8 *p, size_t len)
{
	u32 crc = ~0;
	int bit;

	while (len--)
		for (crc ^= *p++, bit = 0; bit < 8; bit++)
			crc = crc >> 1 ^ (crc & 1) * 0xedb88320;
	return ~crc;
}

/*
 * A buffer that starts on a page, like a sector, and has the AAD before it.  As much
 * again after it is touched too: a masked access or a hint that reaches an absent
 * page takes hundreds of cycles, which the kernel's own buffers would not cost.
 */
static u8 *buffer(unsigned int size)
{
	size_t total = 2 * round_up(size, 4096) + 4096;
	u8 *p = aligned_alloc(4096, total);
	unsigned int i;

	if (!p)
		fail("out of memory");
	memset(p, POISON, total);
	p += 4096;
	for (i = 0; i < bench_aad_size; i++)
		(p - bench_aad_size)[i] = i;
	return p;
}

/* The pool's next message.  Each order comes to every one of them before it repeats. */
static const u8 *cold_message(unsigned int size, enum direction d)
{
	static unsigned int at[NR_DIRECTIONS];

	at[d] = d == RANDOM ? at[d] * 1664525 + 1013904223 : at[d] + 1;
	return pool + (at[d] * size & (POOL_SIZE - 1));
}

static int one_message(const struct subject *s, u8 *dst, const u8 *src, unsigned int size,
		       enum direction d)
{
	return s->crypt(s, dst, d < SEQUENCE ? src : cold_message(size, d), size, d == DECRYPT);
}

static double turn(const struct subject *s, u8 *dst, const u8 *src, unsigned int size,
		   enum direction d, double estimate)
{
	unsigned int count = 1 + TURN_NS / estimate, i;
	int err = count > 1 ? one_message(s, dst, src, size, d) : 0;	/* warm up */
	double start;

	memset(dst, 0, size + s->tag_size);
	start = now();
	for (i = 0; i < count; i++)
		err |= one_message(s, dst, src, size, d);
	if (err)
		fail("%s on %s failed at %u bytes", s->name, s->impl, size);
	return (now() - start) / count;
}

static double ports_turn(ports_t *ports)
{
	double start;

	ports(1);
	start = now();
	ports(PORTS_MESSAGES);
	return (now() - start) / PORTS_MESSAGES;
}

static bool is_cold_size(unsigned int size)
{
	return size == 512 || size == 4096 || size == 65536;
}

/* The AEADs start at 32 bytes, and the others at 64.  The generic code never waits for memory. */
static bool takes(const struct subject *s, unsigned int size, enum direction d)
{
	if (d >= SEQUENCE)
		return is_cold_size(size) && !strstr(s->impl, "generic");
	return size != (s->tag_size ? 64 : 32);
}

struct timing {
	u8 *sealed;
	double best[NR_DIRECTIONS];
	double (*turns)[NR_DIRECTIONS];	/* for each round */
};

static void take_turns(const struct subject *s, struct timing *t, unsigned int round, u8 *out,
		       const u8 *plain, unsigned int size)
{
	enum direction d;

	for (d = 0; d < NR_DIRECTIONS; d++) {
		const u8 *from = d == DECRYPT ? t->sealed : plain;
		const u8 *expected = d == DECRYPT ? plain : t->sealed;

		/* A message that outlasts many turns sits out as many rounds. */
		if (!takes(s, size, d) ||
		    (round > 1 && round % (1 + (int)(t->best[d] / TURN_NS / 4))))
			continue;
		t->turns[round][d] = turn(s, out, from, size, d, t->best[d]);
		t->best[d] = min(t->best[d], t->turns[round][d]);
		/* In the pool, an AEAD has other AAD: the end of the message before. */
		if ((d < SEQUENCE || !s->tag_size) &&
		    memcmp(out, expected, size + (d == ENCRYPT ? s->tag_size : 0)))
			fail("%s on %s is wrong at %u bytes", s->name, s->impl, size);
	}
}

static void print_turns(const struct subject *s, const struct timing *t, unsigned int size)
{
	u32 crc = crc32(t->sealed, size + s->tag_size);
	unsigned int round, d;

	for (d = 0; d < NR_DIRECTIONS; d++) {
		if (!takes(s, size, d))
			continue;
		printf("%s %s %s %u %u", s->name, s->impl, directions[d], size, crc);
		for (round = 0; round < rounds; round++)
			printf(" %.1f", t->turns[round][d]);
		putchar('\n');
	}
}

/* @ports, if not NULL, are the limits of the first three subjects. */
static void time_size(unsigned int size, ports_t *const *ports)
{
	double limits[3] = { 1e18, 1e18, 1e18 };
	u8 *plain = buffer(size), *out = buffer(size);
	struct timing timings[MAX_SUBJECTS];
	unsigned int i, round;
	double start;

	for (i = 0; i < size; i++)
		plain[i] = i % 251;
	for (i = 0; is_cold_size(size) && i < POOL_SIZE; i += size)
		memcpy(pool + i, plain, size);
	for (i = 0; i < nr_subjects; i++) {
		timings[i] = (struct timing){ buffer(size), { 1e18, 1e18, 1e18, 1e18 } };
		timings[i].turns = calloc(rounds, sizeof(*timings[i].turns));
		if (!timings[i].turns)
			fail("out of memory");
		if (takes(&subjects[i], size, ENCRYPT))
			subjects[i].crypt(&subjects[i], timings[i].sealed, plain, size, false);
	}

	for (round = 0; round < rounds; round++) {
		for (i = 0; ports && i < 3; i++)
			limits[i] = min(limits[i], ports_turn(ports[i]));
		for (i = 0; i < nr_subjects; i++)
			if (subjects[i].uses_zmm)
				take_turns(&subjects[i], &timings[i], round, out, plain, size);
		for (start = now(); subjects[0].uses_zmm && now() < start + SLOW_CLOCK_NS;)
			continue;
		for (i = 0; i < nr_subjects; i++)
			if (!subjects[i].uses_zmm)
				take_turns(&subjects[i], &timings[i], round, out, plain, size);
	}

	for (i = 0; i < nr_subjects; i++) {
		const struct subject *s = &subjects[i];

		print_turns(s, &timings[i], size);
		if (ports && i < 3)
			printf("%s %s ports %u 0 %.1f\n", s->name, s->impl, size, limits[i]);
		free(timings[i].turns);
		free(timings[i].sealed - 4096);
	}
	free(plain - 4096);
	free(out - 4096);
}

/* In huge pages, as the kernel maps its memory, and with a spare one at each end */
static void make_pool(void)
{
	const size_t huge = 2 << 20;

	pool = aligned_alloc(huge, POOL_SIZE + 2 * huge);
	if (!pool)
		fail("out of memory");
	madvise(pool, POOL_SIZE + 2 * huge, MADV_HUGEPAGE);
	pool += huge;
}

/* The best time for @work, which takes about one turn */
static double best_of(void (*work)(unsigned int), unsigned int argument)
{
	double best = 1e18, start;
	unsigned int round;

	for (round = 0; round < rounds; round++) {
		start = now();
		work(argument);
		best = min(best, now() - start);
	}
	return best;
}

static void set_eight_keys(unsigned int subject)
{
	const struct subject *s = &subjects[subject];
	int i;

	for (i = 0; i < 8; i++)
		s->setkey(s);
}

/* Dependent additions and XORs take a cycle each, whatever the clock. */
static void spend_cycles(unsigned int cycles)
{
	u64 x = 1, y = 3;
	unsigned int i;

#pragma GCC unroll 16
	for (i = 0; i < cycles / 2; i++) {
		x = (x + y) ^ y;
		__asm__ __volatile__("" : "+r"(x), "+r"(y));
	}
}

static void time_the_rest(void)
{
	unsigned int i;

	printf("cycle - - 0 0 %.4f\n", best_of(spend_cycles, 1 << 17) / (1 << 17));
	for (i = 0; subjects[i].setkey; i++)
		printf("%s %s setkey 0 0 %.1f\n", subjects[i].name, subjects[i].impl,
		       best_of(set_eight_keys, i) / 8);
}

int main(int argc, char **argv)
{
	int widest, i;

	if (argc < 5 || atoi(argv[2]) < 1 || atoi(argv[3]) < 0 || atoi(argv[3]) > 4096)
		fail("usage: bench IMPL ROUNDS AAD_SIZE SIZE...");
	widest = gemcrypt_choose_impl(argv[1]);
	if (widest < 0)
		fail("this CPU runs no back end called %s", argv[1]);
	rounds = atoi(argv[2]);
	bench_aad_size = atoi(argv[3]);
	for (i = 0; i < sizeof(bench_key); i++)
		bench_key[i] = i;
	memcpy(bench_iv, bench_key + 32, sizeof(bench_iv));

	make_pool();
	add_all(widest);
	for (i = 4; i < argc; i++)
		time_size(atoi(argv[i]), atoi(argv[i]) == PORTS_SIZE ? ports_of(widest) : NULL);
	time_the_rest();
	return 0;
}
