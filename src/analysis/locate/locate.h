/* One use of `locate`, as its parts share it. */
#ifndef LOCATE_LOCATE_H
#define LOCATE_LOCATE_H

#include "search.h"

struct inquest {
	struct located *out;
	struct arena *results; /* the caller's, which `out` lives in */
	struct arena arena;
	const struct locate_request *request;
	struct scope before, after;
	struct map variables, opinions, safeties;
	int trials;
	const char *unmet; /* a name that was worth looking for when the search had to stop */
	edits edits;
	struct search search;
	VEC(const struct candidate *) chosen; /* in step with the triggers */
};

/* In each function of a candidate's chain, the point that leads on to the sink. */
struct station {
	const struct routine *routine;
	const struct point *point; /* NULL in a function that the chain returns from */
	int line;
	bool calls_next;
	const points *changed; /* if the edit is in this function */
};

/* A candidate in one revision. */
struct way {
	VEC(struct station) stations;
	struct claim claim; /* just its sink, its calls and its kind */
};

/* fix.c */
bool is_native(const char *path); /* C, C++ or a header */
const char *reference_in(struct arena *arena, const char *message);

/* evidence.c. All that these give is in the results' arena. */
struct waypoint waypoint_at(struct inquest *inquest, const struct routine *routine, int line,
			    const char *note);
struct trigger trigger_of(struct inquest *inquest, const struct candidate *candidate);
struct claim claim_of(struct inquest *inquest, const struct trigger *trigger);

/* way.c. The second leaves no stations if the fixed code has no such way to the sink. */
struct way way_of(struct inquest *inquest, const struct candidate *candidate);
int way_in_fix(struct way *out, struct inquest *inquest, const struct candidate *candidate,
	       const struct way *flawed);

/* givens.c */
struct givens givens_of(struct arena *arena, const struct candidate *candidate);
int candidate_cwe(const struct candidate *candidate);

/* checks.c: judges what a trial leaves open, at the claim's `line` in the givens' function. */
void checks_judge(struct validation *out, struct arena *arena, const struct routine *routine,
		  int line, int cwe, const struct givens *givens);

/* safety.c. It sets `changed` if the search is worth running again. */
int safety_try(bool *changed, struct inquest *inquest);

/* advice.c. The second sets `changed` if the search is worth running again. */
int advice_choose(struct inquest *inquest);
int advice_score(bool *changed, struct inquest *inquest);
int advice_weigh(struct inquest *inquest);

/* locate.c */
strings critical_variables(struct arena *arena, const edits *all);
void inquest_note(struct inquest *inquest, const char *note); /* of a limit that was met */
void inquest_expect(struct inquest *inquest, enum weakness weakness);

int relatives_find(struct inquest *inquest);
int pair_make(struct inquest *inquest);

#endif
