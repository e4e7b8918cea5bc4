/*
 * Critical variables. A new test makes critical what it tests, a changed assignment what it sets,
 * and a changed call the arguments that differ. Each matters from where the flawed code goes on.
 */
#include <stdlib.h>
#include <string.h>

#include "change.h"

#define WEIGHT_GUARD 1.0
#define WEIGHT_ARGUMENT 1.0 /* one that differs */
#define WEIGHT_TARGET 0.9
#define WEIGHT_BYSTANDER 0.65 /* it is in a changed statement, but is not what changed */
#define WEIGHT_ASIDE 0.4      /* it is in what a new guard does on failure, or in a new call */
#define WEIGHT_RELATIVE 0.6
#define WEIGHT_FURTHER 0.75 /* for each further step back */
#define WEIGHT_FAINTEST 0.3

enum { EXPANSION_DEPTH = 4, SEEDS_SLICED = 96 };

static struct arena *arena_of(const struct edit *edit)
{
	return edit->function->before->scope->arena;
}

/* The object that a critical field belongs to is not critical itself. */
static bool is_owner(const struct mention *mention)
{
	return mention->weight < 1 &&
	       (mention->expr->type->kind == IR_TYPE_RECORD || points_to_record(mention->expr));
}

static void add_seed(struct edit *edit, struct seed seed)
{
	vec_each(known, &edit->seeds) {
		if (known->variable == seed.variable && known->point == seed.point) {
			*known = seed.weight > known->weight ? seed : *known;
			return;
		}
	}
	vec_add(arena_of(edit), &edit->seeds, seed);
}

/* The points of the flawed code that the fixed code comes to first, after an added one. */
static points resumptions(const struct edit *edit, const struct point *added)
{
	const struct routine *after = edit->function->after;
	bool *seen = xcalloc(after->point_count, sizeof(*seen));
	points pending = { 0 }, found = { 0 };

	vec_push(&pending, added);
	while (pending.len) {
		const struct point *point = pending.at[--pending.len];

		for (uint32_t i = 0; i < point_next_count(point); i++) {
			const struct point *next = point_next(after, point, i);

			if (seen[next->index])
				continue;
			seen[next->index] = true;
			if (edit->function->in_before[next->index])
				vec_add(arena_of(edit), &found,
					edit->function->in_before[next->index]);
			else
				vec_push(&pending, next);
		}
	}
	vec_free(&pending);
	free(seen);
	return found;
}

/* The first that would run: operands come before their operation, but stand after it. */
static const struct point *first_removed(const struct edit *edit)
{
	const struct point *first = NULL;

	vec_each(point, &edit->removed)
		if (!first || (*point)->index < first->index)
			first = *point;
	return first;
}

static void sow_from(struct edit *edit, const struct point *added, const mentions *all,
		     double weight)
{
	const struct point *replaced = first_removed(edit);
	points starts = resumptions(edit, added);

	vec_each(mention, all) {
		struct seed seed = { mention->variable,
				     expr_text(edit->function->after, mention->expr), replaced,
				     weight * mention->weight, false };

		if (replaced) {
			add_seed(edit, seed);
			seed.weight *= 0.85;
		}
		vec_each(start, &starts) {
			seed.point = *start;
			add_seed(edit, seed);
		}
	}
}

static void expand(mentions *out, const struct edit *edit, const struct point *user,
		   const mentions *read, double weight, int depth);

static void expand_definitions(mentions *out, const struct edit *edit, const struct point *user,
			       const struct variable *variable, double weight, int depth)
{
	const struct comparison *function = edit->function;
	bool is_new = !routine_has(function->before, variable);

	for (uint32_t i = 0; i < user->index; i++) {
		const struct point *point = &function->after->points[i];

		if (point->writes == variable &&
		    (is_new ||
		     (!function->in_before[i] && point_dominates(function->after, point, user))))
			expand(out, edit, point, &point->reads,
			       weight * (point_is_call(point) ? 0.85 : 1), depth + 1);
	}
}

static void expand(mentions *out, const struct edit *edit, const struct point *user,
		   const mentions *read, double weight, int depth)
{
	vec_each(mention, read) {
		if (is_owner(mention))
			continue;
		if (routine_has(edit->function->before, mention->variable))
			mentions_add(arena_of(edit), out, &(mentions){ mention, 1, 1 }, weight);
		if (depth < EXPANSION_DEPTH && mention->variable->kind <= VARIABLE_TEMPORARY)
			expand_definitions(out, edit, user, mention->variable,
					   weight * mention->weight, depth);
	}
}

mentions edit_sources(const struct edit *edit, const struct point *added)
{
	mentions found = { 0 };

	expand(&found, edit, added, &added->reads, 1, 0);
	return found;
}

/* Marks the blocks that a test can keep from running: one of its edges does not lead to them. */
static void mark_avoidable(bool *avoidable, const struct ir_body *body, const struct point *test)
{
	for (uint32_t e = 0; e < test->exit->edge_count; e++) {
		bool *reached = xcalloc(body->block_count, sizeof(bool));

		reached[test->exit->edges[e].block] = test->exit->edges[e].block > test->block;
		for (uint32_t b = test->block + 1; b < body->block_count; b++) {
			avoidable[b] |= !reached[b];
			for (uint32_t i = 0; reached[b] && i < body->blocks[b].edge_count; i++)
				reached[body->blocks[b].edges[i].block] = true;
		}
		free(reached);
	}
}

/* By block: whether one of these tests decides that it runs. */
static bool *blocks_governed(const struct routine *routine, const points *tests)
{
	uint32_t count = routine->body->block_count;
	bool *governed = arena_alloc(routine->scope->arena, count, sizeof(bool));
	bool *governs = xcalloc(count, sizeof(bool));
	bool *avoidable = xcalloc(count, sizeof(bool));

	vec_each(test, tests) {
		governs[(*test)->block] = true;
		mark_avoidable(avoidable, routine->body, *test);
	}
	for (uint32_t b = 0; b < count; b++) {
		vec_each(controller, &routine->flow->blocks[b].controllers)
			governed[b] |= *controller < b && governs[*controller];
		governs[b] |= governed[b];
		governed[b] &= avoidable[b];
	}
	free(avoidable);
	free(governs);
	return governed;
}

static void find_governed(struct edit *edit, const bool *blocks)
{
	const struct comparison *function = edit->function;

	edit->governed = arena_alloc(arena_of(edit), function->before->point_count, sizeof(bool));
	for (uint32_t i = 0; i < function->before->point_count; i++) {
		const struct point *now = function->in_after[i];

		edit->governed[i] = now ? blocks[now->block] : i && edit->governed[i - 1];
	}
	vec_each(point, &edit->removed)
		edit->governed[(*point)->index] = true;
	if (edit->removed.len)
		vec_add(arena_of(edit), &edit->entries, first_removed(edit));
	vec_each(guard, &edit->guards) {
		points starts = resumptions(edit, *guard);

		vec_each(start, &starts)
			vec_add(arena_of(edit), &edit->entries, *start);
	}
}

/* The call among `others` of the same function, with the most arguments in common. */
static const struct point *counterpart_call(const struct point *call, const points *others)
{
	const struct point *found = NULL;

	vec_each(other, others)
		if (point_is_call(*other) &&
		    same(call_name((*other)->stmt), call_name(call->stmt)) &&
		    (!found || (*other)->stmt->arg_count == call->stmt->arg_count))
			found = *other;
	return found;
}

static void sow_target(struct edit *edit, const struct point *added, double weight)
{
	struct mention target = { added->writes, added->stmt->target, 1 };

	if (added->writes && routine_has(edit->function->before, added->writes))
		sow_from(edit, added, &(mentions){ &target, 1, 1 }, weight);
}

static void sow_added(struct edit *edit, const struct point *added, bool on_failure)
{
	const struct routine *after = edit->function->after;
	mentions sources = edit_sources(edit, added);

	if (point_is_test(added)) {
		sow_from(edit, added, &sources, WEIGHT_GUARD);
	} else if (point_is_call(added) && !counterpart_call(added, &edit->removed)) {
		bool sets_up = !on_failure && (added->is_primitive || !edit->guards.len);

		sow_from(edit, added, &sources,
			 call_releases(after, added) ? WEIGHT_GUARD
			 : sets_up		     ? WEIGHT_BYSTANDER
						     : WEIGHT_ASIDE);
		sow_target(edit, added, on_failure ? WEIGHT_ASIDE : WEIGHT_BYSTANDER);
	} else if (added->stmt && !point_is_call(added)) {
		sow_target(edit, added, on_failure ? WEIGHT_BYSTANDER : WEIGHT_TARGET);
	}
}

static void sow_at(struct edit *edit, const struct point *point, const mentions *all, double weight)
{
	vec_each(mention, all)
		if (!is_owner(mention))
			add_seed(edit,
				 (struct seed){ mention->variable,
						expr_text(edit->function->before, mention->expr),
						point, weight * mention->weight, false });
}

static bool is_passed_still(const struct edit *edit, const struct point *call, uint32_t argument)
{
	const char *text = expr_text(edit->function->before, call->stmt->args[argument]);

	vec_each(added, &edit->added) {
		const struct ir_stmt *stmt = (*added)->stmt;

		if (!point_is_call(*added) || !same(call_name(stmt), call_name(call->stmt)))
			continue;
		for (uint32_t i = 0; i < stmt->arg_count; i++)
			if ((i == argument || stmt->arg_count != call->stmt->arg_count) &&
			    same(expr_text(edit->function->after, stmt->args[i]), text))
				return true;
	}
	return false;
}

/* Gives false if the call is as it was, and only has a new argument or a new use for its result. */
static bool sow_arguments(struct edit *edit, const struct point *call)
{
	bool stays = counterpart_call(call, &edit->added), differs = !stays;

	for (uint32_t i = 0; stays && i < call->stmt->arg_count; i++) {
		if (is_passed_still(edit, call, i))
			continue;
		differs = true;
		sow_at(edit, call, &call->arguments[i], WEIGHT_ARGUMENT);
	}
	if (differs)
		sow_at(edit, call, &call->reads,
		       call_releases(edit->function->before, call)   ? WEIGHT_GUARD
		       : stays || call->is_primitive || call->writes ? WEIGHT_BYSTANDER
								     : WEIGHT_ASIDE);
	return differs;
}

static void sow_declaration(struct edit *edit, const struct point *removed)
{
	const struct routine *before = edit->function->before;
	const struct variable *variable = variable_of(before, removed->stmt->target);

	if (variable->kind != VARIABLE_LOCAL || !routine_has(edit->function->after, variable))
		return;
	for (const struct point *at = removed; at < before->points + before->point_count; at++)
		if (at == removed || at->writes == variable)
			add_seed(edit, (struct seed){ variable, variable->name, at + 1,
						      WEIGHT_BYSTANDER, false });
}

static void sow_removed(struct edit *edit, const struct point *removed)
{
	const struct routine *before = edit->function->before;

	if (removed->stmt && removed->stmt->kind == IR_DECLARE) {
		sow_declaration(edit, removed);
		return;
	}
	if (point_is_call(removed) && !sow_arguments(edit, removed))
		return;
	if (!point_is_call(removed))
		sow_at(edit, removed, &removed->reads,
		       point_is_test(removed) ? WEIGHT_TARGET : WEIGHT_BYSTANDER);
	vec_each(sink, &removed->sinks)
		if (sink->expr && (edit->added.len || sink->weakness == WEAKNESS_LIFETIME) &&
		    edit_rewrites(edit, removed, sink))
			sow_at(edit, removed, &sink->operands, WEIGHT_TARGET);
	if (removed->stmt && removed->writes)
		add_seed(edit,
			 (struct seed){ removed->writes, expr_text(before, removed->stmt->target),
					removed + 1, WEIGHT_TARGET, false });
	if (point_returns(removed))
		add_seed(edit, (struct seed){ variable_result(before->scope), "the result", removed,
					      WEIGHT_BYSTANDER, !removed->exit->value });
}

/* The backward slice: what a critical variable was made from, and what else was made from it. */
static void sow_relatives(struct edit *edit, struct seed seed)
{
	const struct routine *before = edit->function->before;
	bool is_latest = true;

	seed.weight *= seed.is_relative ? WEIGHT_FURTHER : WEIGHT_RELATIVE;
	seed.is_relative = true;
	for (const struct point *point = seed.point; is_latest && point-- > before->points;) {
		struct seed relative = seed;

		if (!point->writes || point_is_call(point) ||
		    !point_dominates(before, point, seed.point))
			continue;
		is_latest = point->writes != seed.variable;
		if (is_latest && mentions_weight(&point->reads, seed.variable) == 1) {
			relative.variable = point->writes;
			add_seed(edit, relative);
		}
		for (size_t i = 0; !is_latest && i < point->reads.len; i++) {
			relative.variable = point->reads.at[i].variable;
			if (point->reads.at[i].weight == 1)
				add_seed(edit, relative);
		}
	}
}

/* A guard that is put first in an older `if` is about what that tests, too. */
static void sow_context(struct edit *edit)
{
	const struct routine *after = edit->function->after;
	const struct point *guard = edit->guards.at[0];
	const numbers *before = &after->flow->blocks[guard->block].before;
	const struct point *test = before->len == 1 ? routine_exit(after, before->at[0]) : NULL;

	if (!test || !point_is_test(test) || !edit->function->in_before[test->index] ||
	    test->position.line + 2 < guard->position.line)
		return;
	vec_each(start, &edit->entries)
		vec_each(mention, &test->reads)
			if (!is_owner(mention) && mention->variable->kind != VARIABLE_TEMPORARY)
				add_seed(edit, (struct seed){ mention->variable,
							      expr_text(after, mention->expr),
							      *start, WEIGHT_ASIDE, true });
}

void edit_sow_variable(struct edit *edit, struct mention mention, const char *spelling)
{
	points starts = edit->added.len ? resumptions(edit, edit->added.at[0]) : (points){ 0 };

	if (edit->removed.len)
		vec_add(arena_of(edit), &starts, first_removed(edit));
	vec_each(start, &starts)
		add_seed(edit, (struct seed){ mention.variable, spelling, *start, mention.weight,
					      false });
}

void edit_sow(struct edit *edit)
{
	vec_each(added, &edit->added)
		if (point_is_test(*added))
			vec_add(arena_of(edit), &edit->guards, *added);

	const bool *governed = blocks_governed(edit->function->after, &edit->guards);
	if (edit->guards.len)
		find_governed(edit, governed);
	vec_each(added, &edit->added)
		sow_added(edit, *added, governed[(*added)->block] && !edit->removed.len);
	vec_each(removed, &edit->removed)
		sow_removed(edit, *removed);
	if (edit->guards.len)
		sow_context(edit);
	/* Relatives join the list, so the slice goes on back until they are too faint. */
	for (size_t i = 0; i < MIN(edit->seeds.len, (size_t)SEEDS_SLICED); i++)
		if (edit->seeds.at[i].weight >=
		    (edit->seeds.at[i].is_relative ? WEIGHT_FAINTEST : WEIGHT_BYSTANDER))
			sow_relatives(edit, edit->seeds.at[i]);
}
