/*
 * Changing an input. libFuzzer's own changes are small and random. The ones added here are those
 * that flaws turn on: an input that ends early, a part that goes on too long, a number at its
 * limit. One more mends a checksum that another change broke. The tail is changed apart from the
 * rest, so that it stays in place.
 */
#define _GNU_SOURCE
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "harness.h"

enum { HEADER = 128, GROWTH = 32, MISMATCHES = 4 };

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);

static unsigned state;

static size_t below(size_t limit)
{
	return limit ? rand_r(&state) % limit : 0;
}

/* Most over-reads come at the end of the input. */
static size_t cut(uint8_t *data, size_t size)
{
	size_t end = 1 + below(size), first = below(4) ? 0 : below(end);

	memmove(data, data + first, end - first);
	return end - first;
}

/* A few bytes are repeated, which fills a fixed buffer or nests a structure. */
static size_t stretch(uint8_t *data, size_t size, size_t most)
{
	size_t at = 1 + below(size), unit = 1 + below(at < 4 ? at : 4);
	size_t added = unit * below((size_t)8 << below(9));

	added = added < most - size ? added : most - size;
	memmove(data + at + added, data + at, size - at);
	for (size_t i = at; i < at + added; i++)
		data[i] = data[i - unit];
	return size + added;
}

static void put_number(uint8_t *to, uint64_t value, size_t width, int big_endian)
{
	for (size_t i = 0; i < width; i++)
		to[big_endian ? width - 1 - i : i] = value >> 8 * i;
}

static void put_extreme(uint8_t *data, size_t size)
{
	size_t width = (size_t)1 << below(4);
	uint64_t sign = 1ULL << (8 * width - 1);
	uint64_t value = below(2) ? below(4) - 2 : below(2) ? sign - below(2) : 1ULL << below(17);

	if (width > size)
		return;
	size_t places = size - width + 1;
	data += below(places > HEADER && below(2) ? HEADER : places);
	put_number(data, value, width, below(2));
}

/* The last large variables that the code compared and found different. A program's fork shares it.
 */
static struct {
	unsigned count;
	uint32_t pairs[MISMATCHES][2];
} *mismatches;

static __attribute__((constructor)) void share_mismatches(void)
{
	mismatches = mmap(NULL, sizeof(*mismatches), PROT_READ | PROT_WRITE,
			  MAP_SHARED | MAP_ANONYMOUS, -1, 0);
}

static void note_comparison(uint64_t a, uint64_t b)
{
	if (a == b || a <= UINT8_MAX || b <= UINT8_MAX || (a | b) > UINT32_MAX || !mismatches)
		return;
	uint32_t *pair = mismatches->pairs[mismatches->count++ % MISMATCHES];

	pair[0] = a;
	pair[1] = b;
}

/* libFuzzer tells comparisons apart by their return address, so it must be left as it is. */
#define WATCH(name, type)                                                                   \
	void __real___sanitizer_cov_trace_##name(type a, type b);                           \
	void __wrap___sanitizer_cov_trace_##name(type a, type b)                            \
	{                                                                                   \
		note_comparison(a, b);                                                      \
		__attribute__((musttail)) return __real___sanitizer_cov_trace_##name(a, b); \
	}
WATCH(cmp4, uint32_t)
WATCH(cmp8, uint64_t)

/* Where the input holds one side of such a comparison, it gets the other. */
static int mend(uint8_t *data, size_t size)
{
	unsigned count = mismatches->count;
	const uint32_t *pair =
		mismatches->pairs[(count - 1 - (below(2) ? 0 : below(MISMATCHES))) % MISMATCHES];
	size_t width = (pair[0] | pair[1]) > UINT16_MAX ? 4 : 2;
	uint8_t held[4], *at;

	for (int way = 0; count && way < 4; way++) {
		put_number(held, pair[way / 2], width, way % 2);
		if ((at = memmem(data, size, held, width))) {
			put_number(at, pair[!(way / 2)], width, way % 2);
			return 1;
		}
	}
	return 0;
}

static size_t change(uint8_t *data, size_t size, size_t most)
{
	size_t choice = below(32), room = size + size / 4 + GROWTH;
	int mended = choice >= 22 && mend(data, size);

	mismatches->count = 0;
	if (mended)
		return size;
	if (choice == 0)
		return stretch(data, size, most);
	if (choice <= 3) {
		put_extreme(data, size);
		return size;
	}
	size = LLVMFuzzerMutate(data, size, room < most ? room : most);
	return size > 1 && choice <= 8 ? cut(data, size) : size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)
{
	size_t tail = &spoor_tail ? spoor_tail : 0;
	uint8_t kept[SPOOR_TAIL_MAX];

	if (size <= tail || size > most || tail > sizeof(kept))
		return LLVMFuzzerMutate(data, size, most);
	state = seed;
	if (tail && !below(8)) {
		LLVMFuzzerMutate(data + size - tail, tail, tail);
		data[size - 1 - below(tail)] = below(256);
		return size;
	}
	memcpy(kept, data + size - tail, tail);
	size = change(data, size - tail, most - tail);
	memcpy(data + size, kept, tail);
	return size + tail;
}
