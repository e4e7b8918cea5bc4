/*
 * Reusing the built-in engine's results. Each is kept in the cache with its premises: a digest of
 * every function that was read in making it, of every summary, and of every list of callers. It is
 * given back for as long as all of those are the same. See docs/rescans.md.
 */
#ifndef SPOOR_REUSE_H
#define SPOOR_REUSE_H

#include "spoor/analysis.h"

/*
 * Call before the analysis is used. It takes up what the last one of that name kept, unless
 * `fresh` or the `engine` digest differs, and keeps its own results as it is closed.
 */
void analysis_remember(struct analysis *analysis, const char *name, uint64_t engine, bool fresh);
/* Then it also takes the summaries that hold of `elder`, which is remembered too and outlives it.
 */
void analysis_borrow(struct analysis *analysis, const struct analysis *elder);

/* For putting in a question: it is the same for the same function in any analysis. */
uint64_t analysis_name(const struct analysis *analysis, const struct function *function);
/* Gives NULL unless an earlier analysis kept a result that still holds. It lives as this one does.
 */
int analysis_recall(const char **out, struct analysis *analysis, const char *question,
		    struct progress *progress);

/* What this thread reads of the code between reading_begin and reading_end. */
struct reading {
	VEC(uint32_t) marks;
	struct reading *outer;
};

void reading_begin(struct reading *reading);
void reading_add(const struct function *function); /* one that the engine did not read itself */
/* Keeps `answer`, unless it is NULL. */
void reading_end(struct reading *reading, struct analysis *analysis, const char *question,
		 const char *answer);

#endif
