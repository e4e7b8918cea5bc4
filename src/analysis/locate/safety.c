/*
 * The engine's word on the best candidates. One that is proved safe in the flawed code is not the
 * trigger, and one that is proved safe only in the fixed code most likely is. Of several new
 * guards, one that only repeats an older test against a stricter limit is the likeliest to be a
 * mere precaution.
 */
#include "locate.h"

#define WORTH_TRYING 0.75 /* of the best score */
#define WRAPPING_AFFINITY 0.8

enum { TRIALS_IN_ALL = 16, TRIALS_AT_ONCE = 4, TRIAL_DEPTH = 0 };

static bool can_be_proved(const struct sink *sink)
{
	return sink->weakness == WEAKNESS_BOUNDS || sink->weakness == WEAKNESS_NULL ||
	       sink->weakness == WEAKNESS_DIVISION || sink->weakness == WEAKNESS_INTEGER;
}

static int count_guarded_edits(const struct inquest *inquest)
{
	int count = 0;

	vec_each(edit, &inquest->edits)
		count += (*edit)->guards.len > 0;
	return count;
}

/* The engine takes sums not to wrap, which is just what such a fix denies. */
static bool is_about_wrapping(const struct edit *edit)
{
	vec_each(guard, &edit->guards) {
		const struct ir_expr *test = ir_uncast((*guard)->exit->value);

		if (test->op == IR_LT && ir_uncast(test->b)->op == IR_INT &&
		    !ir_uncast(test->b)->value)
			return true;
	}
	return edit->affinity[WEAKNESS_INTEGER] >= WRAPPING_AFFINITY;
}

static int try_candidate(struct safety *out, struct inquest *inquest,
			 const struct candidate *candidate)
{
	struct arena *arena = &inquest->arena;
	struct givens givens = givens_of(arena, candidate);
	struct way flawed = way_of(inquest, candidate), fixed;
	struct validation before, after;

	if (scope_try(&before, arena, &inquest->before, &flawed.claim, &givens, TRIAL_DEPTH))
		return -1;
	if (before.verdict == STATUS_REJECTED) {
		out->flawed = is_about_wrapping(candidate->fact.edit) ? NULL : before.reason;
		return 0;
	}
	bool was_possible = before.verdict == STATUS_CONFIRMED;
	if (givens.limits.len && count_guarded_edits(inquest) > 1) {
		struct givens unlimited = { givens.function, .hostile = givens.hostile };

		if (scope_try(&before, arena, &inquest->before, &flawed.claim, &unlimited,
			      TRIAL_DEPTH))
			return -1;
		out->seemed_safe = before.verdict == STATUS_REJECTED;
	}
	if (!was_possible)
		return 0;
	if (way_in_fix(&fixed, inquest, candidate, &flawed))
		return -1;
	if (!fixed.stations.len)
		return 0;
	if (scope_try(&after, arena, &inquest->after, &fixed.claim, &givens, TRIAL_DEPTH))
		return -1;
	out->fixed = after.verdict == STATUS_REJECTED ? after.reason : NULL;
	return 0;
}

int safety_try(bool *changed, struct inquest *inquest)
{
	struct search *search = &inquest->search;

	for (size_t i = 0; i < MIN(search->candidates.len, (size_t)TRIALS_AT_ONCE); i++) {
		const struct candidate *candidate = search->candidates.at[i];

		if (candidate->score < search->candidates.at[0]->score * WORTH_TRYING ||
		    inquest->trials == TRIALS_IN_ALL)
			break;
		if (candidate->safety || !can_be_proved(candidate->sink))
			continue;

		struct safety *safety = arena_new(&inquest->arena, struct safety);
		inquest->trials++;
		if (try_candidate(safety, inquest, candidate))
			return -1;
		safety_keep(&inquest->safeties, candidate, safety);
		*changed = true;
	}
	return 0;
}
