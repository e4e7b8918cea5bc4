/*
 * Where nothing says what would be safe, a claim can still be held to its own words: that hostile
 * values get to the operation untested, that a resource is still held there, or that a pointer has
 * been released. Each is a walk back from the operation. That a value is tested is weaker than a
 * proof, as the test may fall short, and the reason says so.
 */
#include <stdlib.h>

#include "locate.h"

enum step_back { GO_ON, CLEARED, BORNE_OUT };

struct walk_back {
	const struct routine *routine;
	const struct variable *variable;
	enum step_back (*judge)(const struct walk_back *walk, const struct point *point,
				const struct point *then);
	bool holds_on_entry;
	const struct point *operation;
	mentions limits; /* if there are any, only a test against one counts */
};

struct move {
	const struct point *point, *then;
};

typedef VEC(struct move) moves;

static void add_moves(moves *pending, const struct routine *routine, const struct point *then)
{
	if (point_before(routine, then)) {
		vec_push(pending, (struct move){ then - 1, then });
		return;
	}
	vec_each(block, &routine->flow->blocks[then->block].before)
		vec_push(pending, (struct move){ routine_exit(routine, *block), then });
}

/* Whether some way back from `start` bears the claim out. */
static bool is_borne_out(const struct walk_back *walk, const struct point *start)
{
	bool *seen = xcalloc(walk->routine->point_count, sizeof(*seen));
	bool found = !start->index && walk->holds_on_entry;
	moves pending = { 0 };

	add_moves(&pending, walk->routine, start);
	while (pending.len && !found) {
		struct move move = pending.at[--pending.len];
		enum step_back step = walk->judge(walk, move.point, move.then);

		found = step == BORNE_OUT ||
			(step == GO_ON && !move.point->index && walk->holds_on_entry);
		if (step == GO_ON && !seen[move.point->index])
			add_moves(&pending, walk->routine, move.point);
		seen[move.point->index] |= step == GO_ON;
	}
	vec_free(&pending);
	free(seen);
	return found;
}

static bool is_filled_by(const struct walk_back *walk, const struct point *point)
{
	for (uint32_t i = 0; point_is_call(point) && i < point->stmt->arg_count; i++) {
		const struct ir_expr *argument = ir_uncast(point->stmt->args[i]);

		if (argument->op == IR_ADDRESS && argument->a->type->kind <= IR_TYPE_POINTER &&
		    variable_of(walk->routine, argument) == walk->variable)
			return true;
	}
	return point->writes == walk->variable;
}

static bool sets_constant(const struct point *point)
{
	return point->stmt->kind == IR_ASSIGN && ir_uncast(point->stmt->value)->op == IR_INT;
}

static bool is_released_by(const struct walk_back *walk, const struct point *point)
{
	return call_releases(walk->routine, point) &&
	       mentions_weight(&point->reads, walk->variable) == 1;
}

/* A test that an allocation worked says nothing of its size. */
static bool is_test_of(const struct walk_back *walk, const struct point *test)
{
	mentions subjects = test_subjects(walk->routine, test);
	const struct point *last = point_before(walk->routine, test);
	bool has_limit = !walk->limits.len;

	if (ir_uncast(test->exit->value)->op < IR_LT && last && last->writes &&
	    last->stmt->target->type->kind == IR_TYPE_POINTER)
		subjects = test->reads;
	vec_each(limit, &walk->limits)
		has_limit |= mentions_weight(&subjects, limit->variable) == 1;
	return has_limit && mentions_weight(&subjects, walk->variable) == 1;
}

/* It turns some values away, or puts another in their place. An assertion does neither. */
static bool is_guard(const struct walk_back *walk, const struct point *test)
{
	const bool *leads = blocks_leading_to(walk->routine, walk->operation->block, test->block);

	vec_each(sink, &test->sinks)
		if (sink->weakness == WEAKNESS_ASSERTION)
			return false;
	for (uint32_t i = 0; i < point_next_count(test); i++) {
		const struct point *next = point_next(walk->routine, test, i);

		if (!leads[next->block] || next->writes == walk->variable ||
		    (point_is_test(next) && next->position.line <= test->position.line + 1 &&
		     next->block > test->block && is_guard(walk, next)))
			return true;
	}
	return false;
}

static enum step_back is_untested(const struct walk_back *walk, const struct point *point,
				  const struct point *then UNUSED)
{
	if (point_is_test(point))
		return is_test_of(walk, point) && is_guard(walk, point) ? CLEARED : GO_ON;
	if (!is_filled_by(walk, point) || mentions_weight(&point->reads, walk->variable) == 1)
		return GO_ON;
	return sets_constant(point) ? CLEARED : BORNE_OUT;
}

/* Whether a test goes on to `then` only if the variable is null. */
static bool finds_null(const struct walk_back *walk, const struct point *test,
		       const struct point *then)
{
	const struct ir_expr *value = ir_uncast(test->exit->value);
	bool equates = value->op == IR_EQ || value->op == IR_NE;

	return test->exit->exit == IR_BRANCH && (!equates || ir_uncast(value->b)->op == IR_INT) &&
	       variable_of(walk->routine, equates || value->op == IR_NOT ? value->a : value) ==
		       walk->variable &&
	       then == point_next(walk->routine, test, value->op != IR_EQ && value->op != IR_NOT);
}

static enum step_back is_held(const struct walk_back *walk, const struct point *point,
			      const struct point *then)
{
	if (point_is_test(point))
		return finds_null(walk, point, then) ? CLEARED : GO_ON;
	if (is_released_by(walk, point))
		return CLEARED;
	if (!is_filled_by(walk, point))
		return GO_ON;
	return sets_constant(point) || call_releases(walk->routine, point - !!point->index)
		       ? CLEARED
		       : BORNE_OUT;
}

static enum step_back is_released(const struct walk_back *walk, const struct point *point,
				  const struct point *then UNUSED)
{
	if (point->writes == walk->variable)
		return CLEARED;
	return is_released_by(walk, point) ? BORNE_OUT : GO_ON;
}

static bool is_ever_released(const struct walk_back *walk)
{
	for (uint32_t i = 0; i < walk->routine->point_count; i++)
		if (is_released_by(walk, &walk->routine->points[i]))
			return true;
	return false;
}

/* A line's tests come before its operation, so the last point that can go wrong stands for it. */
static const struct point *operation_on(const struct routine *routine, int line, int cwe)
{
	const struct point *found = NULL;

	for (const struct point *at = routine->points; at < routine->points + routine->point_count;
	     at++) {
		if (point_is_call(at) && (int)at->position.line == line && cwe != 401)
			found = at;
		vec_each(sink, &at->sinks)
			if ((int)sink->position.line == line && (sink->cwe == 401) == (cwe == 401))
				found = at;
	}
	return found;
}

struct question {
	struct walk_back walk;
	const char *if_so, *if_not;
};

static struct question question_for(int cwe)
{
	if (cwe == 401)
		return (struct question){ { .judge = is_held, .holds_on_entry = true },
					  "is still held on some path to the return",
					  "is released, or is null, on every path to the return" };
	if (cwe == 415 || cwe == 416)
		return (struct question){ { .judge = is_released },
					  "is released on some path to the operation",
					  "is released on no path to the operation" };
	return (struct question){
		{ .judge = is_untested, .holds_on_entry = true },
		"gets to the operation untested on some path",
		"is tested on every path to the operation, though that is not proved to be enough"
	};
}

void checks_judge(struct validation *out, struct arena *arena, const struct routine *routine,
		  int line, int cwe, const struct givens *givens)
{
	const struct point *operation = operation_on(routine, line, cwe);
	struct question question = question_for(cwe);
	const strings *names = givens->hostile.len ? &givens->hostile : &givens->limits;
	strings cleared = { 0 };

	question.walk.routine = routine;
	question.walk.operation = operation;
	vec_each(name, &givens->limits) {
		const struct ir_expr *place = place_named(arena, routine->body, *name);

		if (place)
			vec_add(arena, &question.walk.limits,
				(struct mention){ variable_of(routine, place), place, 1 });
	}
	for (size_t i = 0; operation && i < names->len; i++) {
		const char *name = names->at[i];
		const struct ir_expr *place = place_named(arena, routine->body, name);

		question.walk.variable = place ? variable_of(routine, place) : NULL;
		if (!place ||
		    (question.walk.judge == is_released && !is_ever_released(&question.walk)))
			continue;
		if (is_borne_out(&question.walk, operation)) {
			out->verdict = STATUS_CONFIRMED;
			out->reason = arena_printf(arena, "`%s` %s.", name, question.if_so);
			return;
		}
		vec_add(arena, &cleared, name);
	}
	if (!cleared.len)
		return;
	out->verdict = STATUS_REJECTED;
	if (question.walk.judge == is_untested)
		vec_add(arena, &out->gates,
			(struct gate){ "guards", GATE_UNDECIDED,
				       "they are not proved to be enough" });
	out->reason = arena_printf(arena, "%s`%s` %s.", cleared.len > 1 ? "Each of " : "",
				   strings_join(arena, &cleared, "`, `"), question.if_not);
}
