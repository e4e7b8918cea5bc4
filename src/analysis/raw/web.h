/* The program's integers as knots, and its assignments as strands between them. */
#ifndef RAW_WEB_H
#define RAW_WEB_H

#include "raw.h"

/* A set of hazards that a test rules out. Any test is taken to rule out negative numbers. */
#define CHECK(hazard) (1U << (hazard))
enum { CHECK_SIGN = CHECK(HAZARD_COUNT), CHECK_ALL = 2 * CHECK_SIGN - 1 };

/* Knot 0 holds nothing. */
struct knot {
	struct rawness held; /* what comes in */
	uint8_t checks;	     /* made on what goes out */
	uint8_t elsewhere;   /* of a field or a global: made by any function */
	bool is_constant;    /* its value is held.low */
	bool is_shared;	     /* a field, a global, a result: one user's test is not another's */
	bool is_filled;	     /* by some strand */
	bool is_tally;	     /* it adds up what has passed, as the level of a buffer does */
	bool is_mixed;	     /* the program also puts numbers of its own here */
};

/* to = a op b, or with IR_CAST just a. */
struct strand {
	uint32_t to, a, b;
	enum ir_op op;
	const struct ir_type *type;
};

/* One function's way in and out of a field or a global. Its tests apply to both. */
struct door {
	const struct function *function;
	uint32_t shared, load, store;
};

struct mention {
	const struct ir_expr *expr;
	uint32_t knot;
};

struct ports {
	uint32_t params; /* the first; each is followed by a knot for what it points to */
	uint32_t result;
	uint32_t first_mention, mention_count;
	uint64_t digest;
};

struct raw {
	const struct taint *taint;
	const struct graph *graph;
	VEC(struct knot) knots;
	VEC(struct strand) strands;
	VEC(struct mention) mentions;
	struct ports *ports;	  /* by function id */
	uint32_t fields, globals; /* the first of their knots */
	struct map doors;	  /* by function id and shared knot */
	struct map answers;	  /* by expression */
	struct arena arena;
};

/* web.c */

uint32_t web_knot(struct raw *raw);
uint32_t web_source(struct raw *raw, enum grade grade, int64_t low, int64_t high);
void web_copy(struct raw *raw, uint32_t from, uint32_t to, const struct ir_type *type);
const struct door *web_door(struct raw *raw, const struct function *function, uint32_t shared);
void web_limits(int64_t *low, int64_t *high, const struct ir_type *type);

/* spin.c */
void web_add_function(struct raw *raw, const struct function *function);

/* spread.c */
void web_solve(struct raw *raw);

#endif
