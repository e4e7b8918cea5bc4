/* What trial.c, which sets a trial up, shares with rulings.c, which the run calls on its way. */
#ifndef ENGINE_TRIAL_H
#define ENGINE_TRIAL_H

#include "run.h"
#include "spoor/trial.h"

struct named {
	const char *name;
	const struct ir_expr *place;
	bool is_assigned;    /* by the function itself */
	struct value pinned; /* of a limit: what it was on entry */
};

typedef VEC(struct named) nameds;

struct trial {
	struct arena *arena;
	const struct claim *claim;
	const struct function *origin; /* whose names the givens have; may be NULL */
	nameds hostile, limits;
	bool is_peeking; /* at a value, which is no operation of the program's */
	/* The outcome: */
	bool arrived;
	enum ruling worst;
	const char *why;
};

#endif
