/*
 * How large the buffers are that a program keeps in its fields and globals. One function allocates
 * such a buffer and others fill it, so no run of the engine sees both. If every store to the
 * pointer is an allocation, and all agree on the size, then it has that size wherever it is read.
 */
#ifndef SIZES_SIZES_H
#define SIZES_SIZES_H

#include "spoor/taint.h"

/* constant + factor * count bytes, where the count is another field of the same record. */
struct sizing {
	int64_t constant, factor;
	const char *count; /* NULL for a fixed size */
};

struct sizes;
struct sizes *sizes_build(const struct graph *graph, const struct rules *rules);
void sizes_free(struct sizes *sizes);

/* Of a pointer that is read; NULL if nothing is known, and in the functions that allocate it. */
const struct sizing *sizes_of(const struct taint *taint, const struct ir_expr *place);
/* Of all that this can say of one function. Accepts NULL. */
uint64_t sizes_digest(const struct sizes *sizes, const struct function *function);

/* measure.c */

struct store {
	const struct rules *rules;
	const struct function *function;
	const struct measure *given; /* in an allocator's wrapper: its arguments */
	const struct flow *flow;
	uint32_t block;
	const struct ir_stmt *stmt;
};

/* False unless it stores a new buffer whose size can be put so. */
bool measure_store(struct sizing *out, struct store store);

#endif
