/* The order of the search, and how facts move within one function. */
#include <stdlib.h>
#include <string.h>

#include "search.h"

/* What a fact keeps of its strength. */
#define KEEP_ASSIGNED 0.92
#define KEEP_RESULT 0.65 /* a call's result, from its arguments */
#define KEEP_FILLED 0.5	 /* a local whose address a call is given */
#define KEEP_GOVERNED 0.65
#define KEEP_LOOPED 0.8
#define KEEP_TESTED 0.95
#define KEEP_REPEATED 0.7 /* going round a loop again */
#define HALVING_LINES 40.0
#define LATER_EDIT 0.985
#define PLUMBING 0.7

/* Facts much weaker than the best candidate are dropped, as are those that say next to nothing. */
#define WORTH_FOLLOWING 0.4
#define FAINTEST 0.02

enum { FACT_LIMIT = 600000, PROGRESS_EVERY = 4096 };

static bool precedes(const struct fact *a, const struct fact *b)
{
	return a->strength != b->strength ? a->strength > b->strength : a->order < b->order;
}

static bool is_too_weak(const struct search *search, double strength)
{
	return strength < FAINTEST || strength < search->best * WORTH_FOLLOWING;
}

void search_push(struct search *search, struct fact fact)
{
	if (is_too_weak(search, fact.strength))
		return;
	fact.order = search->pushed++;
	vec_push(&search->heap, fact);

	struct fact *heap = search->heap.at;
	size_t at = search->heap.len - 1;
	for (; at && precedes(&fact, &heap[(at - 1) / 2]); at = (at - 1) / 2)
		heap[at] = heap[(at - 1) / 2];
	heap[at] = fact;
}

static struct fact pop(struct search *search)
{
	struct fact *heap = search->heap.at, top = heap[0], last = heap[--search->heap.len];
	size_t at = 0;

	for (size_t child; (child = 2 * at + 1) < search->heap.len; at = child) {
		child += child + 1 < search->heap.len && precedes(&heap[child + 1], &heap[child]);
		if (!precedes(&heap[child], &last))
			break;
		heap[at] = heap[child];
	}
	heap[at] = last;
	return top;
}

static bool is_new(struct search *search, const struct fact *fact)
{
	const void *key[] = { fact->point,
			      fact->variable ? (const void *)fact->variable : fact->loop,
			      fact->edit };
	struct map_entry *entry = map_enter(&search->seen, key, sizeof(key));
	bool known = entry->value;

	entry->value = search;
	return !known;
}

void search_want(struct search *search, struct want want)
{
	if (scope_was_asked(search->scope, &want))
		return;
	vec_each(known, &search->wants) {
		if (known->kind == want.kind && same(known->name, want.name)) {
			known->priority = MAX(known->priority, want.priority);
			return;
		}
	}
	vec_add(&search->arena, &search->wants, want);
}

struct fact search_note(struct search *search, struct fact fact, int kind)
{
	struct trail trail = { fact.trail, fact.frame, fact.point, kind, fact.variable };

	fact.trail = arena_copy(&search->arena, &trail, sizeof(trail));
	return fact;
}

static bool holds_at(const struct fact *fact, const struct point *point)
{
	if (fact->loop)
		return fact->loop->blocks[point->block];
	return fact->variable || fact->frame->from || fact->edit->governed[point->index];
}

/* Distance is counted in lines that do something. */
static bool is_further(const struct point *point, const struct point *next)
{
	return next->position.line != point->position.line &&
	       (next->stmt ? next->stmt->kind != IR_DECLARE : next->exit->exit != IR_JUMP);
}

static void move_on(struct search *search, const struct fact *fact)
{
	const struct point *point = fact->point;

	for (uint32_t i = 0; i < point_next_count(point); i++) {
		struct fact next = *fact;

		next.point = point_next(fact->frame->routine, point, i);
		if (!holds_at(fact, next.point))
			continue;
		if (next.point->index <= point->index)
			next.strength *= KEEP_REPEATED;
		if (is_further(point, next.point) && next.lines < UINT16_MAX) {
			next.strength *=
				(HALVING_LINES + next.lines) / (HALVING_LINES + next.lines + 1);
			next.lines++;
		}
		search_push(search, next);
	}
}

static void derive(struct search *search, struct fact fact, const struct variable *variable,
		   double keep, bool is_copy)
{
	bool is_step = variable->kind == VARIABLE_TEMPORARY || variable == fact.variable;

	fact.variable = variable;
	fact.strength *= is_step ? keep : keep * KEEP_ASSIGNED;
	fact.is_copy &= is_copy;
	if (!is_step)
		fact = search_note(search, fact, TRAIL_ASSIGNS);
	move_on(search, &fact);
}

static void derive_from_call(struct search *search, const struct fact *fact, double weight)
{
	const struct routine *routine = fact->frame->routine;
	const struct ir_stmt *call = fact->point->stmt;

	if (fact->point->writes)
		derive(search, *fact, fact->point->writes,
		       weight * (call_allocates(routine, fact->point) ? 1 : KEEP_RESULT), false);
	for (uint32_t i = 0; i < call->arg_count; i++) {
		const struct ir_expr *argument = ir_uncast(call->args[i]);

		if (argument->op == IR_ADDRESS && argument->a->op == IR_LOCAL &&
		    variable_of(routine, argument) != fact->variable)
			derive(search, *fact, variable_of(routine, argument), weight * KEEP_FILLED,
			       false);
	}
}

static void govern_loop(struct search *search, struct fact fact, double weight)
{
	fact = search_note(search, fact, TRAIL_LOOPS);
	fact.variable = NULL;
	fact.loop = fact.point->loop;
	fact.by_control = true;
	fact.is_copy = false;
	fact.strength *= weight * KEEP_LOOPED;
	/* The rest of the condition runs as often as the body does. */
	fact.point =
		&fact.frame->routine->points[fact.frame->routine->block_start[fact.loop->head]];
	search_push(search, fact);
}

static void follow_use(struct search *search, struct fact *fact, double weight)
{
	const struct point *point = fact->point;

	if (point_is_call(point)) {
		derive_from_call(search, fact, weight);
	} else if (point->writes) {
		derive(search, *fact, point->writes, weight,
		       variable_of(fact->frame->routine, point->stmt->value) == fact->variable);
	} else if (point_is_test(point)) {
		if (point->loop && point->position.line <= point->loop->position.line + 2)
			govern_loop(search, *fact, weight);
		if (weight == 1 && !point->loop) {
			*fact = search_note(search, *fact, TRAIL_TESTS);
			fact->strength *= KEEP_TESTED;
		}
	}
}

static void step(struct search *search, struct fact fact)
{
	const struct point *point = fact.point;
	double weight = fact.variable ? mentions_weight(&point->reads, fact.variable) : 0;

	if (!fact.frame->from)
		fact.anchor = point;
	fact.strength *= rank_sinks(search, &fact);
	if (point_is_call(point) && !point->is_primitive)
		calls_descend(search, &fact);
	if (weight)
		follow_use(search, &fact, weight);
	if (point_returns(point) && fact.variable && (!fact.frame->from || fact.frame->is_caller))
		calls_ascend(search, &fact);
	if (!fact.variable || point->writes != fact.variable ||
	    fact.variable->kind > VARIABLE_TEMPORARY)
		move_on(search, &fact);
}

static void sow(struct search *search, const struct edit *edit, double strength)
{
	const struct routine *before = edit->function->before;
	struct frame *frame = arena_new(&search->arena, struct frame);
	struct fact fact = { .frame = frame, .edit = edit, .has_credit = edit->asks_for_more };

	frame->routine = before;
	frame->function = scope_function(search->scope, before->ir->file, before->ir->symbol->name);
	vec_each(entry, &edit->entries) {
		struct fact governed = fact;

		governed.point = governed.anchor = *entry;
		governed.by_control = true;
		governed.strength = strength * KEEP_GOVERNED;
		if (edit->governed[governed.point->index])
			search_push(search, governed);
	}
	vec_each(seed, &edit->seeds) {
		fact.seed = seed;
		fact.point = fact.anchor = seed->point;
		fact.variable = seed->variable;
		fact.strength = strength * seed->weight;
		fact.is_copy = true;
		search_push(search, fact);
		rank_loops(search, &fact);
	}
}

static bool is_guarded_now(const struct search *search, const char *function)
{
	vec_each(edit, search->edits)
		if ((*edit)->guards.len &&
		    same((*edit)->function->before->ir->symbol->name, function))
			return true;
	return false;
}

/* It only gives a function what its new guard needs, or passes on that guard's failure. */
static bool is_plumbing(const struct search *search, const struct edit *edit)
{
	const char *own = edit->function->before->ir->symbol->name;

	vec_each(point, &edit->removed)
		if (point_is_call(*point) && !same(call_name((*point)->stmt), own) &&
		    is_guarded_now(search, call_name((*point)->stmt)))
			return true;
	return false;
}

static int by_priority(const void *left, const void *right)
{
	const struct want *a = left, *b = right;

	if (a->priority != b->priority)
		return a->priority > b->priority ? -1 : 1;
	return a->kind != b->kind ? (int)a->kind - (int)b->kind : strcmp(a->name, b->name);
}

int search_run(struct search *search)
{
	double strength = 1;

	search_clear(search);
	vec_each(edit, search->edits) {
		sow(search, *edit, strength * (is_plumbing(search, *edit) ? PLUMBING : 1));
		strength = MAX(strength * LATER_EDIT, 0.9);
	}
	for (size_t taken = 0; search->heap.len && !(search->exhausted = taken > FACT_LIMIT);
	     taken++) {
		struct fact fact = pop(search);

		if (taken % PROGRESS_EVERY == 0 &&
		    progress_check(search->scope->workshop->progress))
			return -1;
		if (is_too_weak(search, fact.strength))
			break;
		if (is_new(search, &fact))
			step(search, fact);
	}
	rank_finish(search);
	vec_sort(&search->wants, by_priority);
	return 0;
}

void search_clear(struct search *search)
{
	struct search given = { search->scope,
				search->edits,
				search->message,
				search->speaks_of_reading,
				.opinions = search->opinions,
				.safeties = search->safeties };

	memcpy(given.bias, search->bias, sizeof(given.bias));
	vec_free(&search->heap);
	map_free(&search->seen);
	map_free(&search->by_line);
	map_free(&search->entered);
	arena_free(&search->arena);
	*search = given;
}
