/* One run, from its root's unknown arguments to the summary that callers will use. */
#include <stdlib.h>
#include <string.h>

#include "run.h"

#define AS_KIND(constant, ...) [constant] = { __VA_ARGS__ },
const struct fault_kind fault_kinds[FAULT_COUNT] = { FAULTS(AS_KIND) };

#define ALL UINT64_MAX
const struct summary summary_unknown = {
	.cost = INT32_MAX,
	.returns = true,
	.result = { -ENDLESS, ENDLESS },
	.tests = UINT32_MAX,
	.writes = UINT32_MAX,
	.keeps = UINT32_MAX,
	.dirty = { { ALL, ALL, ALL, ALL, ALL, ALL, ALL, ALL, ALL, ALL, ALL, ALL, ALL, ALL, ALL,
		     ALL } },
};

enum fault fault_family(enum fault fault)
{
	if (fault <= FAULT_CURSOR_WRITE)
		return FAULT_WRITE;
	if (fault <= FAULT_CURSOR_READ)
		return FAULT_READ;
	return fault == FAULT_UNDERFLOW	  ? FAULT_OVERFLOW
	       : fault == FAULT_UNCHECKED ? FAULT_NULL
					  : fault;
}

void summary_widen(struct summary *summary, const struct summary *other)
{
	summary->returns |= other->returns;
	summary->jumps_out |= other->jumps_out && !other->returns;
	summary->result = range_hull(summary->result, other->result);
	summary->result_attacker = MAX(summary->result_attacker, other->result_attacker);
	summary->eventful |= other->eventful;
	summary->tests |= other->tests;
	summary->writes |= other->writes;
	summary->overwrites |= other->overwrites;
	summary->keeps |= other->keeps;
	aliases_merge(&summary->dirty, &other->dirty);
}

/* A reader's count is limited by the size that it was given, which a summary cannot say. */
static bool is_tied_to_arguments(const struct state *state, const struct term *result)
{
	vec_each(fact, &state->known)
		term_each(part, result)
			if (term_factor((*fact)->form, part->symbol) && term_inputs((*fact)->form))
				return true;
	return false;
}

static void add_result(struct run *run, const struct state *state)
{
	struct summary *summary = run->summary;
	struct value result = state->result;
	const struct slot *owned = memory_life(state, result.base, LIFE_OWNED);
	struct range range =
		result.term ? facts_range(&state->known, result.term, EFFORT_FAIR) : ANY_NUMBER;

	if (result.term && result.term->count && !result.base) {
		bool chosen = term_is_wild(result.term) && !term_inputs(result.term) &&
			      !is_tied_to_arguments(state, result.term);

		/* The callers are told a range, so it must be the chosen value's own. */
		if (chosen && range_within(summary->result, range))
			summary->result_chosen = true;
		else if (!range_within(range, summary->result))
			summary->result_chosen = false;
		if (chosen)
			summary->result_attacker =
				MAX(summary->result_attacker, term_attacker(result.term));
	}
	summary->result = range_hull(summary->result, range);
	summary->result_may_fail |= !range.low;
	if (owned && result.base && result.term == result.base->term && !run->lends_result)
		summary->result_owned = result.base->resource;
	else if (range.high) {
		summary->result_owned = NULL;
		run->lends_result = true;
	}
}

void summary_add_return(struct run *run, struct state *state)
{
	struct summary *summary = run->summary;
	inputs released = 0;

	for (uint32_t i = 0; i < run->site.context->body->param_count; i++) {
		const struct symbol *param = run->params[i];

		if (memory_life(state, param, LIFE_RELEASED) ||
		    (param->is_address && !facts_symbol_range(&state->known, param).high))
			released |= param->inputs;
		run->ever_released |= memory_life(state, param, LIFE_RELEASED) ? param->inputs : 0;
	}
	summary->releases = summary->returns ? summary->releases & released : released;
	summary->returns = true;
	aliases_merge(&summary->dirty, &state->dirty);
	add_result(run, state);
	memory_escape(run, state, state->result);
	check_leaks(run, state);
}

bool run_is_only_a_handler(const struct run *run)
{
	vec_each(call, &run->root->callers)
		if (call->kind != CALL_CALLBACK)
			return false;
	return !run->plan->strict && run_entry(run) == ENTRY_HANDLER;
}

static struct state *entry_state(struct run *run)
{
	const struct ir_body *body = run->site.context->body;
	const struct taint *taint = analysis_inputs(run->analysis)->taint;
	struct state *state = state_new(run);

	run->params = arena_alloc(&run->terms.arena, body->param_count, sizeof(*run->params));
	for (uint32_t i = 0; i < body->param_count; i++) {
		struct symbol *param = run_symbol(run, SYMBOL_PARAM, body->variables[i].type, NULL);

		param->inputs = INPUT_PARAM(i);
		param->name = body->variables[i].name;
		if (!param->is_address)
			param->attacker = taint_of_param(taint, run->root, i, TAINT_VALUE);
		if (param->attacker && !run->plan->strict)
			param->raw = raw_of_param(taint, run->root, i);
		param->chosen = param->attacker == ATTACKER_NETWORK && run_is_only_a_handler(run);
		run->params[i] = param;
		eval_set_variable(run, state, i, value_of(param->term));
	}
	cursor_pair_parameters(run, run->params);
	state->other_build = run->root->ir->build_condition != NULL;
	return state;
}

static void finish(struct survey *survey, struct run *run, size_t places)
{
	struct summary *summary = &survey->summary;

	cursor_settle(run);
	if (run->plan->trial)
		trial_finish(run);
	report_run(survey, run);
	summary->cost = survey->steps = run->steps;
	summary->releases &= run->ever_released;
	if (run->root->ir->variadic)
		summary->variadic = further_inputs(ir_body(run->root->ir));
	if (run->exhausted || run->root->ir->damage) {
		summary_widen(summary, &summary_unknown);
		summary->releases = 0;
		summary->result_owned = NULL;
		summary->result_chosen = false;
	}
	survey->exhausted = run->exhausted;
	survey->unsettled = run->unsettled;
	survey->crowded = run->crowded;
	survey->passed_over = run->passed_over;
	survey->damaged = run->damaged;
	survey->arrived = run->arrived;
	for (size_t i = 0; i < places; i++)
		for (int c = 0; c < CLASS_COUNT; c++)
			survey->operations[c] += run->examined[i] >> c & 1;
}

struct survey *survey_run(struct analysis *analysis, const struct function *root,
			  const struct plan *plan)
{
	struct survey *survey = xcalloc(1, sizeof(*survey));
	struct run run = { .analysis = analysis, .plan = plan, .root = root };

	survey->function = root;
	survey->depth = plan->depth;
	survey->summary.result = (struct range){ ENDLESS, -ENDLESS };
	run.summary = &survey->summary;
	run.site.context = run_context(&run, root);
	run.site.position = (struct ir_position){ root->ir->first_line, 1 };

	size_t places = run.site.context->body->stmt_count + 1;

	run.examined = xcalloc(places, sizeof(*run.examined));

	states returns = run_body(&run, entry_state(&run));

	survey->summary.returns |= returns.len > 0;
	vec_free(&returns);
	finish(survey, &run, places);
	vec_each(state, &run.all) {
		vec_free(&(*state)->slots);
		vec_free(&(*state)->known);
	}
	vec_free(&run.all);
	vec_free(&run.spare);
	vec_free(&run.sightings);
	free(run.examined);
	map_free(&run.contexts);
	map_free(&run.taints);
	terms_free(&run.terms);
	return survey;
}

void survey_free(struct survey *survey)
{
	if (!survey)
		return;
	arena_free(&survey->arena);
	free(survey);
}

bool chain_equals(struct chain a, struct chain b)
{
	for (size_t i = 0; a.len == b.len && i < a.len; i++)
		if (a.at[i].stmt != b.at[i].stmt || a.at[i].callee != b.at[i].callee)
			return false;
	return a.len == b.len;
}

struct chain chain_extend(struct arena *arena, struct link first, struct chain rest)
{
	struct link *links = arena_alloc(arena, rest.len + 1, sizeof(*links));

	links[0] = first;
	for (size_t i = 0; i < rest.len; i++)
		links[i + 1] = rest.at[i];
	return (struct chain){ links, rest.len + 1 };
}

const struct observation *survey_find(const struct survey *survey, const struct observation *like,
				      struct chain chain)
{
	vec_each(seen, &survey->observations)
		if (seen->spot.expr == like->spot.expr && seen->spot.stmt == like->spot.stmt &&
		    fault_family(seen->fault) == fault_family(like->fault) &&
		    chain_equals(seen->chain, chain))
			return seen;
	return NULL;
}
