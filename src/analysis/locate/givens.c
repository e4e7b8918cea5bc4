/*
 * What a claim takes as given, so that it can be tried with no callers to ask: which values are
 * hostile, and what marks the end of the buffer. They are bare names that both revisions have. No
 * test or amount of the fix's goes with them, so they cannot tell one revision from the other.
 */
#include <string.h>

#include "locate.h"

#define BLAMED_WEIGHT 0.8

enum { TESTS_LOOKED_BACK = 8 };

struct naming {
	struct arena *arena;
	const struct comparison *function;
	const struct sink *sink;
	strings ends, counts;
};

static const struct ir_expr *named_in_both(const struct naming *naming, const char *name)
{
	if (!name || strpbrk(name, "([*+& ") ||
	    !place_named(naming->arena, naming->function->before->body, name))
		return NULL;
	return place_named(naming->arena, naming->function->after->body, name);
}

/* The terms of a sum that have this sign leave more room as they grow. */
static void add_limits(struct naming *naming, const struct ir_expr *expr, bool adds)
{
	expr = ir_uncast(expr);
	if (expr->op == IR_ADD || expr->op == IR_SUB) {
		add_limits(naming, expr->a, adds);
		add_limits(naming, expr->b, adds == (expr->op == IR_ADD));
		return;
	}

	const char *name = expr_text(naming->function->after, expr);
	if (adds && ir_is_place(expr) && named_in_both(naming, name) &&
	    !mentions_weight(&naming->sink->operands, variable_of(naming->function->after, expr)))
		strings_add_once(naming->arena,
				 expr->type->kind == IR_TYPE_POINTER ? &naming->ends
								     : &naming->counts,
				 arena_strdup(naming->arena, name));
}

/* The test's comparison as it holds on the way to `goal`, if only one of its edges leads there. */
static bool holds_on_way(const struct ir_expr **small, const struct ir_expr **big,
			 const struct routine *routine, const struct point *test,
			 const struct point *goal)
{
	const struct ir_expr *value = ir_uncast(test->exit->value);
	const bool *leads = blocks_leading_to(routine, goal->block, test->block);
	const struct ir_edge *edges = test->exit->edges;

	if (test->exit->exit != IR_BRANCH || value->op < IR_LT ||
	    leads[edges[0].block] == leads[edges[1].block])
		return false;

	bool rises = (value->op <= IR_LE) == leads[edges[0].block];
	*small = rises ? value->a : value->b;
	*big = rises ? value->b : value->a;
	return true;
}

static bool is_zero(const struct ir_expr *expr)
{
	return ir_uncast(expr)->op == IR_INT && !ir_uncast(expr)->value;
}

static void add_limits_of(struct naming *naming, const struct point *test, const struct point *goal)
{
	const struct ir_expr *small, *big;

	if (!holds_on_way(&small, &big, naming->function->after, test, goal) || is_zero(small))
		return;
	add_limits(naming, big, true);
	add_limits(naming, small, false);
}

/* Where the way to the sink leaves the patched function, in the fixed code. */
static const struct point *fixed_anchor(const struct fact *fact)
{
	const struct edit *edit = fact->edit;
	const struct point *kept = edit->function->in_after[fact->anchor->index];

	return kept ? kept : edit->added.len ? *vec_last(&edit->added) : NULL;
}

static bool was_there(const struct routine *before, const struct point *test)
{
	for (uint32_t i = 0; ir_uncast(test->exit->value)->op >= IR_LT && i < before->point_count;
	     i++)
		if (same(before->points[i].text, test->text))
			return true;
	return false;
}

/* What the new guards compare with; or with none that is really new, the older tests nearby. */
static strings limits_of(struct naming *naming, const struct fact *fact)
{
	const struct routine *after = naming->function->after;
	const struct point *goal = fixed_anchor(fact);
	bool has_news = false;

	for (size_t i = 0; goal && i < fact->edit->guards.len; i++) {
		const struct point *guard = fact->edit->guards.at[i];

		add_limits_of(naming, guard, goal);
		has_news |= !was_there(naming->function->before, guard);
	}

	uint32_t block = goal && !has_news ? goal->block : 0;
	for (int n = 0; block && n < TESTS_LOOKED_BACK && !naming->ends.len; n++) {
		const struct point *test =
			routine_exit(after, block = after->flow->blocks[block].dominator);

		if (point_is_test(test))
			add_limits_of(naming, test, goal);
	}
	return naming->ends.len ? naming->ends : naming->counts;
}

static void find_subtraction(void *context, const struct ir_expr *expr)
{
	*(bool *)context |= expr->op == IR_SUB;
}

/* Something is taken from the index, and all that the fix compares anything with is zero. */
static bool falls_short_of_start(const struct candidate *candidate)
{
	const struct edit *edit = candidate->fact.edit;
	bool subtracts = false, compares = false;

	if (candidate->sink->weakness != WEAKNESS_BOUNDS || !candidate->sink->expr)
		return false;
	graph_walk_expr(candidate->sink->expr, find_subtraction, &subtracts);
	vec_each(guard, &edit->guards) {
		const struct ir_expr *value = ir_uncast((*guard)->exit->value);

		if (value->op >= IR_LT && !is_zero(value->a) && !is_zero(value->b))
			return false;
		compares |= value->op >= IR_LT;
	}
	return subtracts && compares;
}

int candidate_cwe(const struct candidate *candidate)
{
	int cwe = candidate->sink->cwe;

	if (!falls_short_of_start(candidate))
		return cwe;
	return cwe == 787 ? 124 : 127;
}

/* Of an edit's critical variables, those that decide whether the fixed code gets to the sink. */
static bool is_blamed(const struct fact *fact, const struct variable *variable)
{
	const struct routine *after = fact->edit->function->after;
	const struct point *goal = fixed_anchor(fact);
	bool is_guarded = false;

	for (size_t i = 0; goal && i < fact->edit->guards.len; i++) {
		const struct point *guard = fact->edit->guards.at[i];
		mentions subjects = test_subjects(after, guard);

		if (!blocks_leading_to(after, goal->block, NO_BLOCK)[guard->block])
			continue;
		if (mentions_weight(&subjects, variable) == 1)
			return true;
		is_guarded = true;
	}
	return !is_guarded || (fact->seed && fact->seed->variable == variable &&
			       fact->edit->affinity[WEAKNESS_NULL] == 1);
}

/* For a fix that tests only what it has brought in itself. */
static strings operands_named(const struct naming *naming, const struct candidate *candidate)
{
	const struct fact *fact = &candidate->fact;
	const mentions *operands =
		fact->frame->from ? &fact->anchor->reads : &candidate->sink->operands;
	strings names = { 0 };

	vec_each(operand, operands) {
		const char *name = expr_text(naming->function->before, operand->expr);

		if (operand->weight == 1 && named_in_both(naming, name))
			strings_add_once(naming->arena, &names, arena_strdup(naming->arena, name));
	}
	return names;
}

struct givens givens_of(struct arena *arena, const struct candidate *candidate)
{
	const struct edit *edit = candidate->fact.edit;
	struct naming naming = { arena, edit->function, .sink = candidate->sink };
	struct givens givens = { .function = arena_strdup(
					 arena, edit->function->before->ir->symbol->name) };

	if (candidate->sink->weakness == WEAKNESS_BOUNDS && !falls_short_of_start(candidate))
		givens.limits = limits_of(&naming, &candidate->fact);
	vec_each(seed, &edit->seeds)
		if (seed->weight >= BLAMED_WEIGHT && !seed->is_relative &&
		    is_blamed(&candidate->fact, seed->variable) &&
		    named_in_both(&naming, seed->spelling) &&
		    !strings_have(&givens.limits, seed->spelling))
			strings_add_once(arena, &givens.hostile,
					 arena_strdup(arena, seed->spelling));
	if (!givens.hostile.len && !givens.limits.len)
		givens.hostile = operands_named(&naming, candidate);
	strings_sort(&givens.hostile);
	strings_sort(&givens.limits);
	return givens;
}
