/*
 * The built-in engine. Hunting follows values through the graph to operations that can go wrong;
 * validating tries to disprove one claim. A function's summary is computed once, when first
 * needed, and shared. Budgets count steps, so results do not depend on timing or on the order of
 * the calls. Any number of threads may use one analysis.
 */
#ifndef SPOOR_ANALYSIS_H
#define SPOOR_ANALYSIS_H

#include "spoor/domain.h"
#include "spoor/graph.h"
#include "spoor/rules.h"
#include "spoor/taint.h"

/* Borrows all three. Opening is cheap. */
struct analysis;
struct analysis *analysis_open(const struct graph *graph, const struct rules *rules,
			       const struct taint *taint);
void analysis_close(struct analysis *analysis);

enum { HUNT_DEPTH_MAX = 2 };

struct hunt_scope {
	functions functions;
	enum class_id attack_class;
	int depth; /* each level above 0 has larger limits */
};

struct hunt_result {
	VEC(struct claim) claims; /* those that show in the scope; the sink may be in a callee */
	gaps gaps;		  /* functions that were damaged, or exhausted their budget */
	int operations;		  /* how many of the class's kind were examined */
};

int analysis_hunt(struct hunt_result *out, struct arena *arena, struct analysis *analysis,
		  const struct hunt_scope *scope, struct progress *progress);

/* The claim may have come back from the store, in another process. `depth` is its hunt's. */
int analysis_validate(struct validation *out, struct arena *arena, struct analysis *analysis,
		      const struct claim *claim, int depth, struct progress *progress);
/* Whether its input was stored and read back so often that it may no longer be the attacker's. */
bool claim_is_remote(const struct claim *claim);

/*
 * For Trace, on a graph of a consumer and its libraries: whether the claim's condition is ruled
 * out on every path that goes through `call`, by checks or constants in the caller or in all of
 * its callers. If so, `guards` gets them. When in doubt, or when stopped, the answer is no.
 */
bool analysis_rules_out(steps *guards, struct arena *arena, struct analysis *analysis,
			const struct claim *claim, const struct call *call,
			struct progress *progress);

#endif
