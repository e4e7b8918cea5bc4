/* The soft signals: each is a factor in a candidate's score, and none can rule one out. */
#include <string.h>

#include "search.h"

#define SIGNAL_REWRITTEN 1.2
#define SIGNAL_CAUSE 0.6
#define SIGNAL_UNBLOCKED 0.75
#define SIGNAL_COVERED 0.6
#define SIGNAL_WRITE 1.04
#define SIGNAL_NO_READ 0.8 /* a write, where the fix speaks of a read */
#define SIGNAL_NEVER_UNSAFE 0.55
#define SIGNAL_MADE_SAFE 1.2
#define SIGNAL_SEEMED_SAFE 0.82
#define SIGNAL_FILLING 0.35
#define SIGNAL_ASIDE 0.93

enum { HABIT_LINES = 6 };

static bool is_removed(const struct fact *fact)
{
	return !fact->edit->function->in_after[fact->anchor->index];
}

/* Whether the fixed code takes the same way with the same values, as far as can be seen. */
static bool is_blocked(const struct fact *fact)
{
	const struct edit *edit = fact->edit;

	if (is_removed(fact) || (edit->governed && edit->governed[fact->anchor->index]) ||
	    !edit->guards.len)
		return true;
	vec_each(added, &edit->added)
		if (fact->seed && (*added)->writes == fact->seed->variable)
			return true;
	/* A guard that returns early also changes what the callers see. */
	for (const struct frame *frame = fact->frame; frame; frame = frame->from)
		if (frame->is_caller)
			return true;
	return false;
}

bool search_expects(const struct search *search, const struct edit *edit, enum weakness kind)
{
	return search->bias[kind] > 1 || (search->bias[kind] == 1 && edit->affinity[kind] == 1);
}

/* Adding 1 seldom overflows, but it may when both the fix's words and its shape say so. */
double danger_of(const struct search *search, const struct fact *fact, const struct sink *sink)
{
	bool is_certain = sink->weakness == WEAKNESS_INTEGER &&
			  search->bias[WEAKNESS_INTEGER] > 1 &&
			  fact->edit->affinity[WEAKNESS_INTEGER] == 1;

	return is_certain && sink->danger >= 0.4 ? MAX(sink->danger, 0.8) : sink->danger;
}

/* Arithmetic, an allocation or a release that the fix rewrites may show only further on. */
static double rewriting_signal(const struct search *search, const struct fact *fact,
			       const struct sink *sink)
{
	if (sink->cwe == 415 || sink->cwe == 789)
		return SIGNAL_CAUSE;
	if (sink->weakness != WEAKNESS_INTEGER)
		return SIGNAL_REWRITTEN;
	return search_expects(search, fact->edit, WEAKNESS_INTEGER)
		       ? SIGNAL_REWRITTEN / danger_of(search, fact, sink)
		       : 1;
}

/* A field that was followed safely just before the edit is not the pointer at fault. */
static bool is_habitual(const struct fact *fact, const struct sink *sink)
{
	const struct routine *routine = fact->frame->routine;
	int count = 0;

	if ((sink->cwe != 476 && sink->cwe != 416) || fact->frame->from || !fact->variable ||
	    fact->variable->kind != VARIABLE_FIELD)
		return false;
	for (const struct point *point = routine->points; point < fact->point; point++)
		vec_each(earlier, &point->sinks)
			count += earlier->weakness == sink->weakness &&
				 point_dominates(routine, point, fact->point) &&
				 mentions_weight(&earlier->operands, fact->variable) &&
				 (int)point->position.line < fact->edit->line &&
				 fact->edit->line - (int)point->position.line <= HABIT_LINES;
	return count;
}

static bool is_old_size(const struct search *search, const struct routine *routine,
			const mentions *all)
{
	vec_each(edit, search->edits)
		vec_each(point, &(*edit)->removed)
			for (size_t i = 0; (*edit)->function->before == routine && i < all->len;
			     i++)
				if (all->at[i].expr->type->kind == IR_TYPE_INT &&
				    call_allocates(routine, *point) &&
				    mentions_weight(&(*point)->reads, all->at[i].variable) == 1)
					return true;
	return false;
}

/* What sets up an allocation by the very size that it was made with stays inside it. */
static bool fills_new_memory(const struct search *search, const struct fact *fact,
			     const struct sink *sink)
{
	const struct routine *routine = fact->frame->routine;

	if (sink->cwe != 787 || fact->frame->from)
		return false;
	if (point_is_call(fact->point) && strcasestr(call_name(fact->point->stmt), "set"))
		return is_old_size(search, routine, &sink->operands);
	vec_each(loop, &routine->loops)
		if (loop->blocks[fact->point->block])
			return fact->point->stmt &&
			       !fact->edit->function->in_after[loop->test->index] &&
			       is_old_size(search, routine, &loop->test->reads);
	return false;
}

static double direction_signal(const struct search *search, const struct sink *sink)
{
	if (sink->cwe != 787)
		return 1;
	return search->speaks_of_reading ? SIGNAL_NO_READ : SIGNAL_WRITE;
}

struct safety_key {
	const struct point *anchor, *point;
	const struct edit *edit;
	intptr_t line, cwe;
};

static struct safety_key key_of(const struct fact *fact, const struct sink *sink)
{
	return (struct safety_key){ fact->anchor, fact->point, fact->edit, sink->position.line,
				    sink->cwe };
}

/* Points outlive a run of the search, so what was proved holds for the next. */
void safety_keep(struct map *all, const struct candidate *candidate, struct safety *safety)
{
	struct safety_key key = key_of(&candidate->fact, candidate->sink);

	map_enter(all, &key, sizeof(key))->value = safety;
}

/* Whoever rewrote an operation knew something of it that the engine does not. */
bool is_ruled_out(const struct candidate *candidate)
{
	return candidate->safety && candidate->safety->flawed && !candidate->is_rewritten;
}

static double safety_signal(const struct candidate *candidate)
{
	const struct safety *safety = candidate->safety;

	if (is_ruled_out(candidate))
		return SIGNAL_NEVER_UNSAFE;
	if (!safety)
		return 1;
	return (safety->fixed ? SIGNAL_MADE_SAFE : 1) *
	       (safety->seemed_safe ? SIGNAL_SEEMED_SAFE : 1);
}

/* In the arm of an `if` that the way from the edit need not take to get to what follows. */
static bool is_aside(const struct fact *fact)
{
	const struct routine *routine = fact->frame->routine;
	const struct point *point = fact->point;

	vec_each(block, &routine->flow->blocks[point->block].controllers) {
		const struct point *test = routine_exit(routine, *block);

		if (test->exit->exit != IR_BRANCH || test->loop || *block >= point->block ||
		    test->position.line == point->position.line ||
		    (!fact->frame->from && ((int)test->position.line < fact->edit->line ||
					    !fact->edit->function->in_after[test->index])))
			continue;
		for (uint32_t e = 0; e < 2; e++) {
			uint32_t other = test->exit->edges[e].block;

			if (other > point->block && routine->flow->blocks[other].before.len > 1 &&
			    !point_returns(routine_exit(routine, other)))
				return true;
		}
	}
	return false;
}

double signals_of(struct candidate *candidate, const struct search *search)
{
	const struct fact *fact = &candidate->fact;
	const struct sink *sink = candidate->sink;
	struct safety_key key = key_of(fact, sink);

	candidate->safety = map_get_bytes(search->safeties, &key, sizeof(key));
	candidate->is_rewritten =
		!fact->frame->from && edit_rewrites(fact->edit, fact->point, sink);
	candidate->is_blocked = is_blocked(fact) || (candidate->safety && candidate->safety->fixed);
	return (candidate->is_rewritten ? rewriting_signal(search, fact, sink) : 1) *
	       (candidate->is_blocked ? 1 : SIGNAL_UNBLOCKED) * direction_signal(search, sink) *
	       (is_habitual(fact, sink) ? SIGNAL_COVERED : 1) *
	       (fills_new_memory(search, fact, sink) ? SIGNAL_FILLING : 1) *
	       (is_aside(fact) ? SIGNAL_ASIDE : 1) * safety_signal(candidate);
}
