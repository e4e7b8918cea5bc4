/*
 * The built-in validator on one side of a pair. It sees that revision and the claim, and nothing
 * else. The engine tries the claim; what that leaves open goes to checks.c.
 */
#include "locate.h"

enum { NEAR_LINES = 12, FILES_AROUND = 4, TRIAL_DEPTH = 1 };

static int load_place(struct scope *scope, const struct step *step)
{
	bool changed;

	if (!scope_function(scope, step->file, step->function) && scope_load(scope, step->file))
		return -1;

	const struct function *function = scope_function(scope, step->file, step->function);
	vec_each(unit, &scope->whole.units)
		vec_each(hole, &(*unit)->holes)
			if (hole->condition && same(hole->file, step->file) &&
			    (int)hole->first_line <= step->line &&
			    step->line <= (int)hole->last_line)
				function = NULL;
	return function ? 0 : scope_turn_on(&changed, scope, step->file, step->line);
}

static bool is_called_near(const struct routine *routine, const struct point *point, int line)
{
	return point_is_call(point) && ir_callee(point->stmt) && !point->is_primitive &&
	       (int)point->position.line <= line &&
	       (int)point->position.line >= line - NEAR_LINES &&
	       !graph_function(routine->scope->graph, routine->scope->whole.units.at[0],
			       ir_callee(point->stmt));
}

/* A guard may be a call. */
static int load_surroundings(struct scope *scope, const struct step *root)
{
	const struct function *function = scope_function(scope, root->file, root->function);

	if (!function)
		return 0;

	const struct routine *routine = routine_of(scope, function->ir);
	for (uint32_t i = routine->point_count; i-- && scope->files.len < FILES_AROUND;) {
		const struct point *point = &routine->points[i];

		if (!is_called_near(routine, point, root->line))
			continue;

		const struct ir_symbol *callee = ir_callee(point->stmt);
		struct want want = { WANT_DEFINITION, callee->name, callee->header,
				     .near = root->file };
		if (!scope_was_asked(scope, &want) && scope_meet(scope, &want))
			return -1;
	}
	return 0;
}

static void judge_by_checks(struct validation *out, struct arena *arena, struct scope *scope,
			    const struct specimen *specimen)
{
	const struct claim *claim = &specimen->claim;
	const struct step *root = claim->sites.len ? claim->sites.at : &claim->sink;
	const struct function *function = scope_function(scope, root->file, root->function);

	if (function && same(function->name, specimen->givens.function))
		checks_judge(out, arena, routine_of(scope, function->ir), root->line, claim->cwe,
			     &specimen->givens);
}

int specimen_validate(struct validation *out, struct arena *arena, const struct workshop *workshop,
		      struct history *history, const struct specimen *specimen)
{
	const struct claim *claim = &specimen->claim;
	struct arena scratch = { 0 };
	struct map variables = { 0 };
	struct edition *edition;
	struct scope scope;
	int status = 0;

	if (history_edition(&edition, history, specimen->revision))
		return -1;
	scope_open(&scope, &scratch, workshop, edition, &variables);
	status = load_place(&scope, &specimen->slice.at[0].step);
	vec_each(site, &claim->sites)
		status = status || load_place(&scope, site);
	status = status || load_place(&scope, &claim->sink) ||
		 load_surroundings(&scope, claim->sites.len ? claim->sites.at : &claim->sink) ||
		 scope_try(out, arena, &scope, claim, &specimen->givens, TRIAL_DEPTH);
	if (!status && out->verdict == STATUS_AMBIGUOUS)
		judge_by_checks(out, arena, &scope, specimen);
	scope_close(&scope);
	map_free(&variables);
	arena_free(&scratch);
	return -status;
}
