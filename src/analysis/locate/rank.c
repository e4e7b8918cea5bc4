/*
 * Candidates and their scores. A score is the strength of the fact, times how much the sink hangs
 * on it, how dangerous the sink is, and how well its kind suits the edit; then come the signals.
 */
#include <string.h>

#include "search.h"

/* A flaw shows at the first operation that can show it, so a fact is weaker beyond one. */
#define KEEP_PAST_SINK 0.78
#define KEEP_COVERED 0.6 /* by an older test */
#define CLOSE_ENOUGH 0.75
#define TELLING 0.45 /* how well a sink must fit to count as such an operation */

#define SIGNAL_SUPPORT 0.12 /* for each further critical variable that meets there */

enum { SUPPORTERS_COUNTED = 3, LARGE_LOOP = 60 };

static bool changes_in(const struct routine *routine, const struct loop *loop, const mentions *all)
{
	for (uint32_t i = 0; i < routine->point_count; i++) {
		const struct point *point = &routine->points[i];

		if (loop->blocks[point->block] && point->writes &&
		    mentions_weight(all, point->writes))
			return true;
	}
	return false;
}

static double governed_weight(const struct fact *fact, const struct sink *sink)
{
	if (sink->weakness == WEAKNESS_LEAK || (fact->loop && sink->weakness != WEAKNESS_BOUNDS))
		return 0;
	if (fact->loop)
		return changes_in(fact->frame->routine, fact->loop, &sink->operands) ? 1 : 0.4;
	return sink->weakness == WEAKNESS_BOUNDS ? 1 : 0.7;
}

static double operand_weight(const struct fact *fact, const struct sink *sink)
{
	const struct variable *variable = fact->variable;

	if (!variable)
		return governed_weight(fact, sink);
	if (sink->weakness == WEAKNESS_LEAK)
		return !fact->frame->from && variable == fact->seed->variable;
	if (sink->record && same(sink->record, variable->record))
		return 1 / sink->danger;

	double weight = mentions_weight(&sink->operands, variable);
	if (sink->weakness == WEAKNESS_NULL || sink->weakness == WEAKNESS_LIFETIME)
		return fact->is_copy ? weight : weight * 0.4;
	return weight;
}

static struct candidate *candidate_at(struct search *search, const struct fact *fact,
				      const struct sink *sink)
{
	const uintptr_t key[] = { (uintptr_t)fact->frame->routine, sink->position.line };
	struct map_entry *entry = map_enter(&search->by_line, key, sizeof(key));

	if (!entry->value) {
		entry->value = arena_new(&search->arena, struct candidate);
		vec_add(&search->arena, &search->candidates, entry->value);
	}
	return entry->value;
}

static void add_supporter(struct search *search, struct candidate *candidate,
			  const struct fact *fact)
{
	if (!fact->seed || fact->seed->is_relative || fact->edit != candidate->fact.edit)
		return;
	vec_each(known, &candidate->supporters)
		if (*known == fact->seed->variable)
			return;
	vec_add(&search->arena, &candidate->supporters, fact->seed->variable);
}

/* Gives false if the operation is known to be safe. */
static bool propose(struct search *search, const struct fact *fact, const struct sink *sink,
		    double score)
{
	struct candidate fresh = { *fact, .sink = sink };
	struct candidate *candidate = candidate_at(search, fact, sink);

	score *= signals_of(&fresh, search);
	if (score > candidate->base) {
		fresh.score = fresh.base = score;
		if (candidate->fact.edit == fact->edit)
			fresh.supporters = candidate->supporters;
		*candidate = fresh;
	}
	if (score > candidate->base / 2 && sink->operands.len)
		add_supporter(search, candidate, fact);
	search->best = MAX(search->best, score);
	return !is_ruled_out(&fresh);
}

static double suitability(const struct search *search, const struct edit *edit, enum weakness kind)
{
	double bias = search->bias[kind], shape = edit->affinity[kind];

	/* What the fix says of itself outweighs its shape, unless that rules it out. Any shape may
	 * mend a leak. */
	return bias > 1 ? (shape || kind == WEAKNESS_LEAK ? MAX(shape, 0.9) : 0.3) : shape * bias;
}

double rank_sinks(struct search *search, struct fact *fact)
{
	const struct point *point = fact->point;
	bool telling = false, covered = false;

	vec_each(sink, &point->sinks) {
		double fit = operand_weight(fact, sink) * danger_of(search, fact, sink);
		double suits = fit ? suitability(search, fact->edit, sink->weakness) : 0;

		if (!suits)
			continue;
		if (fact->has_credit && sink->first_element && fit >= TELLING) {
			covered = true;
			fit *= KEEP_COVERED;
		}
		if (propose(search, fact, sink, fact->strength * fit * suits))
			telling |= fit * suits >= TELLING &&
				   (sink->weakness != WEAKNESS_INTEGER ||
				    search_expects(search, fact->edit, WEAKNESS_INTEGER));
	}
	fact->has_credit &= !covered;
	if (telling && !covered && !point_is_call(point))
		return KEEP_PAST_SINK;
	return telling && point->is_primitive ? KEEP_PAST_SINK : 1;
}

/*
 * An edit within a loop may be what makes it end, whatever the loop's condition reads. In
 * a large one, such as an interpreter's, that is seldom so.
 */
void rank_loops(struct search *search, const struct fact *fact)
{
	double share = 0.9;

	vec_each(loop, &fact->frame->routine->loops) {
		struct fact inside = *fact;
		struct sink *sink;

		if (!loop->blocks[fact->point->block])
			continue;
		if (loop->size > LARGE_LOOP && search->bias[WEAKNESS_LOOP] <= 1)
			share *= 0.7;
		sink = arena_new(&search->arena, struct sink);
		*sink = (struct sink){ WEAKNESS_LOOP, 835, loop->position, .danger = 1 };
		inside.point = loop->test;
		inside.by_control = true;
		if (suitability(search, fact->edit, WEAKNESS_LOOP))
			propose(search, &inside, sink,
				fact->strength * share *
					suitability(search, fact->edit, WEAKNESS_LOOP));
		share *= 0.7;
	}
}

static int by_score(const void *left, const void *right)
{
	const struct candidate *a = *(struct candidate *const *)left,
			       *b = *(struct candidate *const *)right;

	if (a->score != b->score)
		return a->score > b->score ? -1 : 1;
	if (a->fact.anchor->position.line != b->fact.anchor->position.line)
		return a->fact.anchor->position.line < b->fact.anchor->position.line ? -1 : 1;
	if (a->fact.order != b->fact.order)
		return a->fact.order < b->fact.order ? -1 : 1;
	return (int)a->sink->position.line - (int)b->sink->position.line;
}

/* The point in `frame`, or in one that it came from, by which the fact went on. */
static const struct point *point_at_depth(const struct fact *fact, int depth,
					  const struct frame **frame)
{
	const struct point *point = fact->point;

	for (*frame = fact->frame; (*frame)->depth > depth; *frame = (*frame)->from)
		point = (*frame)->is_caller ? NULL : (*frame)->call;
	return point;
}

static bool runs_before(const struct fact *first, const struct fact *then)
{
	for (int depth = 0; depth <= MIN(first->frame->depth, then->frame->depth); depth++) {
		const struct frame *frame, *other;
		const struct point *a = point_at_depth(first, depth, &frame);
		const struct point *b = point_at_depth(then, depth, &other);

		if (frame->routine != other->routine)
			return false;
		if (a != b)
			return a && b && point_dominates(frame->routine, a, b);
	}
	return false;
}

/* Of two that are about as likely, one that always runs first leaves the other no chance. */
static void put_earliest_first(struct search *search)
{
	struct candidate **all = search->candidates.at, **first = all;

	vec_each(other, &search->candidates)
		if ((*other)->score >= all[0]->score * CLOSE_ENOUGH &&
		    (*other)->fact.edit == all[0]->fact.edit &&
		    (*other)->sink->weakness == all[0]->sink->weakness &&
		    runs_before(&(*other)->fact, &(*first)->fact))
			first = other;
	if (first != all)
		(*first)->score = all[0]->score + 0.01;
	vec_sort(&search->candidates, by_score);
}

void rank_finish(struct search *search)
{
	vec_each(each, &search->candidates) {
		struct candidate *candidate = *each;
		size_t supporters =
			MIN(MAX(candidate->supporters.len, 1), (size_t)SUPPORTERS_COUNTED);

		candidate->score =
			candidate->base * (1 + SIGNAL_SUPPORT * (double)(supporters - 1));
	}
	vec_sort(&search->candidates, by_score);
	put_earliest_first(search);
}
