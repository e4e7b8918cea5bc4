/*
 * Raw numbers: which of a program's integers hold what the input said, and whether anything looks
 * at them on the way. A header is parsed in one function and trusted in another, so no run of the
 * engine sees both. This view of the whole program says of each field, result and parameter how
 * well its worst way in is checked. As in taint, a field is one place in every object.
 */
#ifndef RAW_RAW_H
#define RAW_RAW_H

#include "spoor/taint.h"

/* What a number must be checked against. */
enum hazard {
	HAZARD_ZERO,
	HAZARD_LARGE,
	HAZARD_INDEX, /* large, and no buffer was made to its measure */
	HAZARD_COUNT,
};

/* In rising order of concern. */
enum grade {
	GRADE_CLEAN,	 /* input does not get to it */
	GRADE_CHECKED,	 /* each way in passes a test */
	GRADE_COMPUTED,	 /* it is worked out from input, and we cannot say what it can be */
	GRADE_ELSEWHERE, /* it is input's own number, tested only by code that need not run */
	GRADE_UNCHECKED, /* it is input's own number, and nothing tests it */
};

struct rawness {
	uint8_t grades[HAZARD_COUNT];
	int64_t low, high; /* input can make it any of these; it may also be others */
};

struct raw;
struct raw *raw_build(const struct taint *taint);
void raw_free(struct raw *raw);

/*
 * Of a place that is read, or the target of a call, before the tests that its own function makes.
 * NULL if it is clean.
 */
const struct rawness *raw_of(const struct taint *taint, const struct ir_expr *expr);
const struct rawness *raw_of_param(const struct taint *taint, const struct function *function,
				   uint32_t param);
/* Of all that those two can say of one function. Accepts NULL. */
uint64_t raw_digest(const struct raw *raw, const struct function *function);

#endif
