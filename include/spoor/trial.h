/*
 * Trying one claim by itself, in a few functions cut out of their program. Validate asks who calls
 * them and what input gets there. Here nobody can be asked, so the claim says what is to be taken
 * as given, and whatever comes in from outside can be anything.
 */
#ifndef SPOOR_TRIAL_H
#define SPOOR_TRIAL_H

#include "spoor/domain.h"

struct analysis;
struct ir_body;

/* Each name is a variable of `function`, or a field of one: "len", "state->end". */
struct givens {
	const char *function;
	strings hostile; /* the values that the claim blames */
	strings limits;	 /* what marks the end of the buffer: a pointer, or a count */
};

/*
 * Rejected if the operation is proved safe on every path along the claim's calls, and confirmed if
 * a path leaves room for the fault. It is ambiguous if nothing says what would be safe.
 * `depth` sets its limits, as it does a hunt's.
 */
int analysis_try(struct validation *out, struct arena *arena, struct analysis *analysis,
		 const struct claim *claim, const struct givens *givens, int depth,
		 struct progress *progress);

/* The place that such a name stands for, whether or not the body uses it; or NULL. */
const struct ir_expr *place_named(struct arena *arena, const struct ir_body *body,
				  const char *name);

#endif
