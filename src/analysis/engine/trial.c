/* A trial is one careful run along a claim's calls. rulings.c judges what it meets on the line. */
#include <string.h>

#include "claim.h"
#include "trial.h"

struct global_search {
	const char *name;
	const struct ir_expr *found;
};

static void find_global(void *context, const struct ir_expr *expr)
{
	struct global_search *search = context;

	if (expr->op == IR_GLOBAL && same(expr->symbol->name, search->name))
		search->found = expr;
}

static const struct ir_expr *keep(struct arena *arena, struct ir_expr expr)
{
	return arena_copy(arena, &expr, sizeof(expr));
}

static const struct ir_expr *variable_named(struct arena *arena, const struct ir_body *body,
					    const char *name)
{
	struct global_search search = { name, NULL };

	for (uint32_t i = 0; i < body->variable_count; i++)
		if (same(body->variables[i].name, name))
			return keep(arena, (struct ir_expr){ IR_LOCAL, .variable = i,
							     .type = body->variables[i].type });
	graph_walk(body, find_global, &search);
	return search.found;
}

static const struct ir_expr *field_named(struct arena *arena, const struct ir_expr *owner,
					 const char *name)
{
	if (owner->type->kind == IR_TYPE_POINTER && owner->type->target)
		owner = keep(arena,
			     (struct ir_expr){ IR_DEREF, .type = owner->type->target, .a = owner });

	const struct ir_field *field = ir_field_named(owner->type, name);

	if (!field)
		return NULL;
	return keep(arena,
		    (struct ir_expr){ IR_FIELD, .type = field->type, .a = owner, .field = field });
}

const struct ir_expr *place_named(struct arena *arena, const struct ir_body *body, const char *name)
{
	strings parts = strings_split(arena, name, "->.");
	const struct ir_expr *place = parts.len ? variable_named(arena, body, parts.at[0]) : NULL;

	for (size_t i = 1; place && i < parts.len; i++)
		place = field_named(arena, place, parts.at[i]);
	return place;
}

static bool is_assigned(const struct ir_body *body, const struct ir_expr *place)
{
	for (uint32_t b = 0; b < body->block_count; b++) {
		for (uint32_t s = 0; s < body->blocks[b].stmt_count; s++) {
			const struct ir_expr *target = body->blocks[b].stmts[s].target;

			if (target && target->op == place->op &&
			    (place->op == IR_LOCAL   ? target->variable == place->variable
			     : place->op == IR_FIELD ? target->field == place->field
						     : target->symbol == place->symbol))
				return true;
		}
	}
	return false;
}

static nameds resolve(const struct trial *trial, const strings *names)
{
	nameds found = { 0 };

	for (size_t i = 0; trial->origin && i < names->len; i++) {
		const struct ir_body *body = ir_body(trial->origin->ir);
		const struct ir_expr *place = place_named(trial->arena, body, names->at[i]);

		if (place && type_is_scalar(place->type))
			vec_add(trial->arena, &found,
				(struct named){ names->at[i], place,
						.is_assigned = is_assigned(body, place) });
	}
	return found;
}

static const struct call *call_at(const struct function *caller, int line,
				  const struct function *callee)
{
	for (size_t i = 0; caller && i < caller->callees.len; i++)
		if (caller->callees.at[i].callee == callee &&
		    (int)caller->callees.at[i].stmt->position.line == line)
			return &caller->callees.at[i];
	return NULL;
}

/* Gives the function that the calls start in, or NULL if the code does not have them. */
static const struct function *link_calls(struct chain *out, struct trial *trial,
					 const struct graph *graph)
{
	const steps *sites = &trial->claim->sites;
	struct link *links = arena_alloc(trial->arena, sites->len + 1, sizeof(*links));
	const struct function *at = claim_function(graph, &trial->claim->sink);

	*out = (struct chain){ links, sites->len };
	for (size_t i = sites->len; at && i--;) {
		const struct call *call =
			call_at(claim_function(graph, &sites->at[i]), sites->at[i].line, at);

		if (call)
			links[i] = (struct link){ call->caller, at, call->stmt };
		at = call ? call->caller : NULL;
	}
	return at;
}

/* The origin is the root, or else a function that the root calls on its way. */
static void find_origin(struct trial *trial, struct map *leads, const struct function *root,
			const char *name)
{
	if (same(root->name, name))
		trial->origin = root;
	for (size_t i = 0; !trial->origin && i < root->callees.len; i++) {
		const struct call *call = &root->callees.at[i];

		if (same(call->callee->name, name))
			map_enter(leads, (const void *)&call->stmt, sizeof(call->stmt))->value =
				leads;
	}
}

/* So that blocks which cannot lead to the line are left out. NULL if that takes more than one. */
static const struct ir_stmt *goal_in(const struct ir_body *body, int line)
{
	const struct ir_stmt *goal = NULL;

	for (uint32_t b = 0; b < body->block_count; b++) {
		const struct ir_block *block = &body->blocks[b];
		bool is_on_line = block->value && (int)block->position.line == line;

		for (uint32_t s = 0; s < block->stmt_count; s++)
			is_on_line |= (int)block->stmts[s].position.line == line;
		if (is_on_line && (goal || !block->stmt_count))
			return NULL;
		if (is_on_line)
			goal = block->stmts;
	}
	return goal;
}

static void conclude(struct validation *out, const struct trial *trial, const struct survey *survey)
{
	bool is_whole = !survey->exhausted && !survey->unsettled;

	if (trial->worst == RULING_POSSIBLE) {
		out->verdict = STATUS_CONFIRMED;
		out->reason = arena_printf(trial->arena, "Nothing on the way rules out that %s.",
					   trial->why);
	} else if (!is_whole) {
		out->reason = arena_printf(trial->arena,
					   "%s() has more paths than the analysis can keep apart.",
					   survey->function->name);
	} else if (trial->worst == RULING_SAFE) {
		out->verdict = STATUS_REJECTED;
		out->reason = arena_printf(trial->arena, "On every path, %s.", trial->why);
	} else {
		out->reason = "Nothing says when the operation would be safe.";
	}
}

int analysis_try(struct validation *out, struct arena *arena, struct analysis *analysis,
		 const struct claim *claim, const struct givens *givens, int depth,
		 struct progress *progress)
{
	struct trial trial = { .arena = arena, .claim = claim };
	struct plan plan = analysis_plan(depth, true);
	const struct function *root =
		link_calls(&plan.follow, &trial, analysis_inputs(analysis)->graph);
	struct map leads = { 0 };

	*out = (struct validation){ STATUS_AMBIGUOUS, .engine = ENGINE_BUILT_IN,
				    .reason = "The code that was parsed has no such way there." };
	if (!root)
		return 0;
	if (analysis_prepare(analysis, &root, 1, progress))
		return -1;
	find_origin(&trial, &leads, root, givens->function);
	trial.hostile = resolve(&trial, &givens->hostile);
	trial.limits = resolve(&trial, &givens->limits);
	plan.trial = &trial;
	/* A divisor that wraps round to 0 is the whole of some flaws. */
	plan.strict = claim->cwe == fault_kinds[FAULT_DIVISION].cwe;
	plan.leads = &leads;
	plan.line = (uint32_t)claim->sink.line;
	plan.only = plan.follow.len ? plan.follow.at[0].stmt
				    : goal_in(ir_body(root->ir), claim->sink.line);

	struct survey *survey = survey_run(analysis, root, &plan);

	conclude(out, &trial, survey);
	survey_free(survey);
	map_free(&leads);
	return 0;
}
