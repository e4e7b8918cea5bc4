/* The heap, arenas and vectors. */
#include <sanitizer/asan_interface.h>
#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "spoor/base.h"

enum { CHUNK_MIN = 1024, CHUNK_MAX = 256 * 1024 };

struct arena_chunk {
	struct arena_chunk *previous;
	size_t used, size;
	alignas(max_align_t) char bytes[];
};

static size_t product(size_t count, size_t size)
{
	size_t total;

	if (__builtin_mul_overflow(count, size, &total) || total > PTRDIFF_MAX / 2)
		die("out of memory");
	return total;
}

void *xcalloc(size_t count, size_t size)
{
	size_t total = product(count, size);
	void *memory = calloc(1, total ? total : 1);

	if (!memory)
		die("out of memory");
	return memory;
}

void *xrealloc(void *memory, size_t count, size_t size)
{
	size_t total = product(count, size);

	void *moved = realloc(memory, total ? total : 1);
	if (!moved)
		die("out of memory");
	return moved;
}

char *xstrdup(const char *string)
{
	size_t size = strlen(string) + 1;

	return memcpy(xrealloc(NULL, size, 1), string, size);
}

/* Chunks grow with the arena, so that a small arena stays small. */
static struct arena_chunk *arena_extend(struct arena *arena, size_t need)
{
	size_t usual = MIN(MAX(arena->size, (size_t)CHUNK_MIN), (size_t)CHUNK_MAX);
	size_t size = MAX(usual, need);
	struct arena_chunk *chunk = xrealloc(NULL, 1, sizeof(*chunk) + size);
	/* A chunk made for one large request goes behind the one that still has room. */
	struct arena_chunk **place =
		need > usual && arena->chunk ? &arena->chunk->previous : &arena->chunk;

	*chunk = (struct arena_chunk){ .previous = *place, .size = size };
	*place = chunk;
	arena->size += size;
	ASAN_POISON_MEMORY_REGION(chunk->bytes, size);
	return chunk;
}

static inline void *arena_take(struct arena *arena, size_t total)
{
	size_t padded = (total + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
	struct arena_chunk *chunk = arena->chunk;

	if (!chunk || chunk->size - chunk->used < padded)
		chunk = arena_extend(arena, padded);
	char *memory = chunk->bytes + chunk->used;
	chunk->used += padded;
	ASAN_UNPOISON_MEMORY_REGION(memory, total);
	return memory;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
	size_t total = product(count, size);

	return memset(arena_take(arena, total), 0, total);
}

void *arena_copy(struct arena *arena, const void *memory, size_t size)
{
	void *copy = arena_take(arena, product(1, size));

	return size ? memcpy(copy, memory, size) : copy;
}

char *arena_strndup(struct arena *arena, const char *string, size_t len)
{
	char *copy = arena_alloc(arena, len + 1, 1);

	return len ? memcpy(copy, string, len) : copy;
}

char *arena_strdup(struct arena *arena, const char *string)
{
	return string ? arena_strndup(arena, string, strlen(string)) : NULL;
}

char *arena_vprintf(struct arena *arena, const char *format, va_list args)
{
	struct buf buf = { 0 };

	buf_vprintf(&buf, format, args);
	return buf_finish(&buf, arena);
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *text = arena_vprintf(arena, format, args);
	va_end(args);
	return text;
}

void arena_free(struct arena *arena)
{
	/* The arena may live in one of its own chunks. */
	struct arena_chunk *chunk = arena->chunk;

	*arena = (struct arena){ 0 };
	while (chunk) {
		struct arena_chunk *previous = chunk->previous;

		free(chunk);
		chunk = previous;
	}
}

void *vec_grow(struct arena *arena, void *items, size_t *cap, size_t size)
{
	size_t old = *cap;

	*cap = old ? old * 2 : 4;
	if (!arena)
		return xrealloc(items, *cap, size);
	void *grown = arena_alloc(arena, *cap, size);
	return old ? memcpy(grown, items, old * size) : grown;
}

void vec_sort_items(void *items, size_t len, size_t size, int (*order)(const void *, const void *))
{
	if (len > 1)
		qsort(items, len, size, order);
}
