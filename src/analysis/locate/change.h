/*
 * What a fix changes. Functions are compared point by point and not line by line, so layout and
 * comments make no difference, and a change to a macro or a type shows wherever it has an effect.
 */
#ifndef LOCATE_CHANGE_H
#define LOCATE_CHANGE_H

#include "routine.h"

/* One function in both revisions. */
struct comparison {
	const struct routine *before, *after;
	/* By index: a point's counterpart, or NULL if it has none. */
	const struct point **in_after, **in_before;
};

/* A critical variable, and the point of the flawed code from which it matters. */
struct seed {
	const struct variable *variable;
	const char *spelling;
	const struct point *point;
	double weight;
	bool is_relative; /* it only shares its value with a critical one */
};

/* A run of points that differ. */
struct edit {
	const struct comparison *function;
	points removed, added;
	points guards; /* the tests among those added */
	int line;      /* in the flawed code */
	VEC(struct seed) seeds;
	points entries;			 /* where the flawed code goes on from the guards */
	bool *governed;			 /* by point: whether it now runs only if they let it */
	double affinity[WEAKNESS_COUNT]; /* from 0 to 1: how much it looks like a fix for each */
	bool asks_for_more; /* an older test made sure of one element, and the new one of several */
};

typedef VEC(struct edit *) edits;

/* change.c */
struct comparison *compare_routines(const struct routine *before, const struct routine *after,
				    edits *out); /* `out` may be NULL */
/* With `asserts`, the fix is expected to be about an assertion. */
int changes_find(edits *out, struct scope *before, struct scope *after, const struct fix *fix,
		 bool asserts);
/* Whether the fix does not leave this operation of a removed point as it was. */
bool edit_rewrites(const struct edit *edit, const struct point *point, const struct sink *sink);

/* seeds.c */
void edit_sow(struct edit *edit);
void edit_sow_variable(struct edit *edit, struct mention mention, const char *spelling);
/* What a point of the fixed code is made from, in terms that the flawed code has too. */
mentions edit_sources(const struct edit *edit, const struct point *added);

/* weakness.c */
void edit_classify(struct edit *edit);
/* A bit for each weakness that a commit's message speaks of. */
unsigned weaknesses_in(const char *message);
bool speaks_of_reading(const char *message); /* out of bounds, and not of writing */

#endif
