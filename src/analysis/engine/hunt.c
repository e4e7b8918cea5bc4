/* Hunt: proposes what the surveys of a scope's functions could not cheaply see to be safe. */
#include "claim.h"

/* What the nearest callee on the way says of the same operation by itself, if anything. */
static const struct observation *callee_view(const struct function **callee,
					     struct analysis *analysis,
					     const struct observation *seen)
{
	for (size_t skip = 1; skip <= seen->chain.len; skip++) {
		struct chain rest = { seen->chain.at + skip, seen->chain.len - skip };
		const struct observation *own;

		*callee = seen->chain.at[skip - 1].callee;
		if ((own = survey_find(analysis_survey(analysis, *callee, 0), seen, rest)))
			return own;
	}
	return NULL;
}

static bool is_cursor(const struct observation *seen)
{
	return seen->fault == FAULT_CURSOR_READ || seen->fault == FAULT_CURSOR_WRITE;
}

static void propose(struct hunt_result *out, struct arena *arena, struct analysis *analysis,
		    const struct function *root, const struct observation *seen)
{
	if (root->role != ROLE_PRODUCT &&
	    (seen->outcome != OUTCOME_BAD || (seen->chain.len && !seen->attacker)))
		return;

	const struct function *callee = NULL;
	const struct observation *own = callee_view(&callee, analysis, seen);

	/* A caller has something to add only if it turns the callee's doubt into a flaw. */
	if (own && (seen->outcome != OUTCOME_BAD || is_cursor(seen) ||
		    (!own->inputs && !callee->ir->variadic) ||
		    (own->outcome == OUTCOME_BAD && seen->inputs)))
		return;

	struct claim claim = claim_make(arena, analysis, root, seen);

	/* It is the same flaw as the one that the innermost function reports. */
	for (const struct observation *inner = seen->is_count && own && is_cursor(own) ? NULL : own;
	     inner; inner = callee_view(&callee, analysis, inner))
		claim.cause = claim_cause(arena, callee, inner);
	vec_each(other, &out->claims)
		if (same(other->key, claim.key))
			return;
	vec_add(arena, &out->claims, claim);
}

static void add_gap(struct hunt_result *out, struct arena *arena, const struct function *function,
		    const char *reason)
{
	vec_add(arena, &out->gaps,
		(struct gap){ arena_strdup(arena, function->file),
			      arena_strdup(arena, function->name), (int)function->ir->first_line,
			      reason });
}

static void hunt_function(struct hunt_result *out, struct arena *arena, struct analysis *analysis,
			  const struct hunt_scope *scope, const struct function *function)
{
	const struct survey *survey = analysis_survey(analysis, function, scope->depth);
	int operations = survey->operations[scope->attack_class];

	out->operations += operations;
	vec_each(seen, &survey->observations)
		if (fault_kinds[seen->fault].attack_class == scope->attack_class)
			propose(out, arena, analysis, function, seen);
	if (function->ir->damage)
		add_gap(out, arena, function,
			arena_printf(arena, "part of it did not parse: %s", function->ir->damage));
	else if (survey->exhausted)
		add_gap(out, arena, function, "the analysis ran out of steps");
	else if (survey->passed_over >> scope->attack_class & 1 && !scope->depth &&
		 function->role == ROLE_PRODUCT)
		add_gap(out, arena, function, "a call that may matter was too large to follow");
}

int analysis_hunt(struct hunt_result *out, struct arena *arena, struct analysis *analysis,
		  const struct hunt_scope *scope, struct progress *progress)
{
	*out = (struct hunt_result){ 0 };
	if (analysis_prepare(analysis, scope->functions.at, scope->functions.len, progress))
		return -1;
	vec_each(function, &scope->functions) {
		if (scope->depth && progress_check(progress))
			return -1;
		hunt_function(out, arena, analysis, scope, *function);
	}
	return 0;
}
