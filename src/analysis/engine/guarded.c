/*
 * Whether a consumer's checks rule a library's flaw out. Every chain of calls from the consumer to
 * the operation is run strictly, and on each the operation must be proved safe or never be reached.
 * Anything short of that, such as a chain too many or a budget spent, is a no.
 */
#include <stdlib.h>

#include "claim.h"

enum { CHAIN_MAX = 10, RUNS_MAX = 64, CLIMB_MAX = 6 };

struct search {
	struct analysis *analysis;
	struct arena *arena;
	const struct claim *claim;
	const struct function *sink;
	bool *leads; /* by function id: it can get to the sink */
	struct progress *progress;
	int chains, runs;
	steps guards;
};

static bool *functions_leading_to(struct arena *arena, const struct graph *graph,
				  const struct function *sink)
{
	bool *leads = arena_alloc(arena, graph->functions.len, sizeof(*leads));
	functions work = { 0 };

	leads[sink->id] = true;
	vec_add(arena, &work, sink);
	while (work.len) {
		struct calls callers = work.at[--work.len]->callers;

		for (size_t i = 0; i < callers.len; i++) {
			if (!leads[callers.at[i].caller->id])
				vec_add(arena, &work, callers.at[i].caller);
			leads[callers.at[i].caller->id] = true;
		}
	}
	return leads;
}

static bool is_proved(struct search *search, const struct survey *survey, struct chain chain)
{
	steps guards = search->guards;
	bool seen_any = false;

	if (survey->exhausted || survey->unsettled || survey->damaged)
		return false;
	vec_each(seen, &survey->observations) {
		if (!claim_matches(search->claim, search->sink, seen) ||
		    !chain_equals(seen->chain, chain))
			continue;
		if (seen->outcome != OUTCOME_SAFE)
			return false;
		seen_any |= fault_kinds[seen->fault].cwe == search->claim->cwe ||
			    fault_kinds[seen->fault].attack_class <= CLASS_INTEGER;
		claim_add_guards(&guards, search->arena, seen, "which helps to rule the flaw out");
	}
	/* A missing terminator is not ruled out by the first byte being in bounds. */
	if (survey->arrived &&
	    (!seen_any || search->claim->cwe == fault_kinds[FAULT_UNTERMINATED].cwe))
		return false;
	if (guards.len == search->guards.len) {
		struct step call = claim_call_step(search->arena, &chain.at[0]);

		call.note = arena_printf(search->arena, "%s, with values that rule the flaw out",
					 call.note);
		if (!guards.len || vec_last(&guards)->line != call.line)
			vec_add(search->arena, &guards, call);
	}
	search->guards = guards;
	return true;
}

static bool is_guarded(struct search *search, struct chain chain, int climbed)
{
	const struct function *top = chain.at[0].caller;
	const struct taint *taint = analysis_inputs(search->analysis)->taint;
	struct plan plan = analysis_plan(1, true);

	if (++search->runs > RUNS_MAX || top->ir->damage ||
	    analysis_prepare(search->analysis, &top, 1, search->progress))
		return false;
	plan.strict = true;
	plan.follow = chain;
	plan.only = chain.at[0].stmt;
	plan.line = (uint32_t)search->claim->sink.line;

	struct survey *survey = survey_run(search->analysis, top, &plan);
	bool proved = is_proved(search, survey, chain);

	survey_free(survey);
	if (proved)
		return true;
	if (climbed == CLIMB_MAX || top->recursive ||
	    (top->address_taken && taint_blind_calls(taint)->len) ||
	    taint_entry(taint, top) != ENTRY_NONE)
		return false;
	bool called = false;

	for (size_t i = 0; i < top->callers.len; i++) {
		const struct call *call = &top->callers.at[i];
		struct link link = { call->caller, top, call->stmt };

		if (!taint_call_is_deployed(taint, call))
			continue;
		if (call->kind == CALL_CALLBACK ||
		    !is_guarded(search, chain_extend(search->arena, link, chain), climbed + 1))
			return false;
		called = true;
	}
	return called;
}

static bool is_within_limits(struct search *search, struct chain chain, int climbed UNUSED)
{
	for (size_t i = 0; i < chain.len; i++)
		if (chain.at[i].callee->ir->damage)
			return false;
	return ++search->chains <= RUNS_MAX;
}

/* Whether the test holds of every way on from the last of `links`. */
static bool all_chains(struct search *search, struct link *links, size_t count,
		       bool (*test)(struct search *, struct chain, int climbed))
{
	const struct function *at = links[count - 1].callee;

	if (at->recursive ||
	    (at == search->sink && !test(search, (struct chain){ links, count }, 0)))
		return false;
	for (size_t i = 0; i < at->callees.len; i++) {
		const struct call *call = &at->callees.at[i];

		if (!search->leads[call->callee->id] ||
		    !taint_call_is_deployed(analysis_inputs(search->analysis)->taint, call))
			continue;
		if (count == CHAIN_MAX || call->kind == CALL_CALLBACK)
			return false;
		links[count] = (struct link){ at, call->callee, call->stmt };
		if (!all_chains(search, links, count + 1, test))
			return false;
	}
	return true;
}

bool analysis_rules_out(steps *guards, struct arena *arena, struct analysis *analysis,
			const struct claim *claim, const struct call *call,
			struct progress *progress)
{
	const struct graph *graph = analysis_inputs(analysis)->graph;
	struct search search = { .analysis = analysis,
				 .arena = arena,
				 .claim = claim,
				 .sink = claim_function(graph, &claim->sink),
				 .progress = progress };
	struct link links[CHAIN_MAX] = { { call->caller, call->callee, call->stmt } };

	if (!search.sink || call->kind == CALL_CALLBACK)
		return false;
	search.leads = functions_leading_to(arena, graph, search.sink);
	/* Counting the chains costs next to nothing, and most often settles it. */
	if (!search.leads[call->callee->id] || !all_chains(&search, links, 1, is_within_limits) ||
	    !all_chains(&search, links, 1, is_guarded) || !search.runs)
		return false;
	vec_each(guard, &search.guards)
		vec_add(arena, guards, *guard);
	return true;
}
