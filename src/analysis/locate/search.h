/*
 * The search for the trigger. A fact says that a variable carries a critical value at a point, or
 * that the point is governed by one. Facts move forward, into callees and out to callers, and lose
 * strength as they go; the strongest moves first. A candidate is made only where a fact meets a
 * sink, so each has a flow from the patch and a chain of calls to it.
 */
#ifndef LOCATE_SEARCH_H
#define LOCATE_SEARCH_H

#include "change.h"

/* A function, and how the search came into it. */
struct frame {
	const struct function *function;
	const struct routine *routine;
	const struct frame *from; /* NULL in the patched function */
	const struct point *call; /* in the caller, whichever of the two that is */
	bool is_caller;
	int depth;
};

/* A step in the evidence. */
struct trail {
	const struct trail *earlier;
	const struct frame *frame;
	const struct point *point;
	enum { TRAIL_ASSIGNS, TRAIL_LOOPS, TRAIL_CALLS, TRAIL_RETURNS, TRAIL_TESTS } kind;
	const struct variable *variable;
};

struct fact {
	const struct frame *frame;
	const struct point *point;
	const struct variable *variable; /* NULL if it is about control */
	const struct loop *loop;	 /* that governs; NULL if the new guard does */
	const struct edit *edit;
	const struct seed *seed; /* NULL if it began with the guard's control */
	const struct trail *trail;
	const struct point *anchor; /* the last that it passed in the patched function */
	double strength;
	uint32_t order;
	uint16_t lines;	 /* that it has travelled */
	bool by_control; /* at some step */
	bool is_copy;	 /* the variable holds the critical value itself, or an offset from it */
	bool has_credit; /* an older test covers the first element that it touches */
};

/* Why the engine finds a candidate safe in each revision; NULL where it does not. */
struct safety {
	const char *flawed, *fixed;
	bool seemed_safe; /* the flawed code kept it within some limit, if not the fix's */
};

struct candidate {
	struct fact fact;
	const struct sink *sink;
	double score;
	double base; /* before the support of other critical variables */
	VEC(const struct variable *) supporters;
	bool is_blocked, is_rewritten;
	const struct safety *safety; /* NULL until it has been tried */
};

struct visit {
	const struct frame *frame;
	const struct variable *variable;
	double strength;
};

struct search {
	/* Given: */
	struct scope *scope;
	const edits *edits;
	const char *message;
	bool speaks_of_reading;
	double bias[WEAKNESS_COUNT];
	const struct map *opinions; /* a factor for each function that an advisor has scored */
	const struct map *safeties; /* see safety_keep */
	/* Found. All of it lasts until the scope next loads a file. */
	struct arena arena;
	VEC(struct candidate *) candidates; /* the best first */
	VEC(struct want) wants;		    /* the most pressing first */
	VEC(struct visit) visits;	    /* each function that was entered, once */
	bool exhausted;
	/* Private: */
	VEC(struct fact) heap;
	struct map seen, by_line, entered;
	uint32_t pushed;
	double best;
};

int search_run(struct search *search);
void search_clear(struct search *search);
void search_push(struct search *search, struct fact fact);
void search_want(struct search *search, struct want want);
struct fact search_note(struct search *search, struct fact fact, int kind);

/* calls.c */
void calls_descend(struct search *search, const struct fact *fact);
void calls_ascend(struct search *search, const struct fact *fact);

/* rank.c. Each makes candidates; the first gives the share of its strength that the fact keeps. */
double rank_sinks(struct search *search, struct fact *fact);
void rank_loops(struct search *search, const struct fact *fact);
void rank_finish(struct search *search);

/* signals.c. The first notes its reasons in the candidate, which needs only its fact and sink. */
double signals_of(struct candidate *candidate, const struct search *search);
bool is_ruled_out(const struct candidate *candidate);
bool search_expects(const struct search *search, const struct edit *edit, enum weakness kind);
double danger_of(const struct search *search, const struct fact *fact, const struct sink *sink);
void safety_keep(struct map *all, const struct candidate *candidate, struct safety *safety);

#endif
