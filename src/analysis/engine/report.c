/* Turns a run's sightings, one for each path, into observations that outlive the run. */
#include <stdlib.h>

#include "run.h"

enum { GUARDS_MAX = 4, GUARD_SEARCH = 64, OPERAND_DEPTH = 4 };

static struct spot spot_of(const struct site *site)
{
	if (!site->context)
		return (struct spot){ 0 };
	return (struct spot){ site->context->function, site->position, site->stmt, site->expr };
}

static struct chain chain_to(struct arena *arena, const struct context *context)
{
	struct link *links = arena_alloc(arena, context->depth, sizeof(*links));
	struct chain chain = { links, context->depth };

	for (; context->parent; context = context->parent)
		links[context->depth - 1] = (struct link){ context->parent->function,
							   context->function, context->call };
	return chain;
}

static bool shares_symbol(const struct term *a, const struct term *b, int depth)
{
	term_each(part, a) {
		const struct symbol *symbol = part->symbol;

		if (term_factor(b, symbol) || (symbol->kind == SYMBOL_DERIVED && depth &&
					       shares_symbol(symbol->a, b, depth - 1)))
			return true;
	}
	return false;
}

/* A test in a helper is shown where the operation's own function, or its caller, calls it. */
static struct guard guard_of(const struct turn *turn, const struct context *operation)
{
	struct site site = turn->site;

	for (;;) {
		const struct context *at = operation;

		while (at && at != site.context)
			at = at->parent;
		if (at || !site.context->parent)
			break;
		site = (struct site){ site.context->parent, site.context->call->position,
				      site.context->call, NULL };
	}
	return (struct guard){ spot_of(&site), turn->taken };
}

static void add_guards(struct observation *out, struct arena *arena,
		       const struct sighting *sighting)
{
	const struct turn *turn = sighting->trail;

	for (int n = 0; turn && n < GUARD_SEARCH && out->guards.len < GUARDS_MAX;
	     turn = turn->previous, n++) {
		if (!sighting->measure ||
		    !shares_symbol(sighting->measure, turn->tested, OPERAND_DEPTH))
			continue;

		struct guard guard = guard_of(turn, sighting->site.context);

		if (!out->guards.len ||
		    vec_last(&out->guards)->spot.position.line != guard.spot.position.line)
			vec_add(arena, &out->guards, guard);
	}
}

static void add_source(struct observation *out, struct run *run, struct arena *arena,
		       const struct symbol *culprit)
{
	const struct symbol *source = culprit;

	out->value = arena_strdup(arena, words_symbol(run, culprit));
	out->made = spot_of(&culprit->site);
	out->is_count = culprit->kind == SYMBOL_COUNTER;
	out->is_fresh = term_is_wild(culprit->term) && culprit->kind != SYMBOL_CONTENT &&
			!culprit->is_address;
	for (; source->source; source = source->source)
		out->from_content |= source->kind == SYMBOL_CONTENT ||
				     source->kind == SYMBOL_LENGTH || source->kind == SYMBOL_LOAD;
	out->from_content |= source->is_address || source->kind == SYMBOL_CONTENT;
	out->source = spot_of(&source->site);
	if (source->kind == SYMBOL_PARAM)
		out->source_param = __builtin_ctz(source->inputs);
}

static void add_question(struct observation *out, struct run *run, struct arena *arena,
			 const struct sighting *sighting)
{
	const struct symbol *unknown = sighting->unknown;
	const struct site *check = sighting->check;
	bool is_null = sighting->fault == FAULT_UNCHECKED || sighting->fault == FAULT_NULL;

	if (check) {
		const struct ir_symbol *callee = check->stmt ? ir_callee(check->stmt) : NULL;

		out->check = spot_of(check);
		out->subject = arena_printf(arena, "%s()",
					    callee ? callee->name : check->context->function->name);
		if (sighting->fault == FAULT_UNCHECKED)
			out->question =
				arena_printf(arena, "Does %s always succeed here?", out->subject);
		else if (sighting->culprit)
			out->question = arena_printf(arena, "Does the check `%s` make `%s` safe?",
						     words_site(run, check), out->value);
		else
			out->question = arena_printf(arena, "Is the path through `%s` impossible?",
						     words_site(run, check));
	} else if (unknown) {
		out->subject = arena_strdup(arena, words_subject(run, unknown));
		out->question =
			arena_printf(arena,
				     is_null		   ? "Is `%s` never NULL here?"
				     : unknown->is_address ? "Are enough bytes always behind `%s`?"
				     : unknown->kind == SYMBOL_CONTENT
					     ? "Is `%s` trusted, or cleaned before it gets here?"
					     : "Is `%s` kept within safe bounds elsewhere?",
				     words_symbol(run, unknown));
	}
}

static struct observation observe(struct run *run, struct arena *arena,
				  const struct sighting *sighting)
{
	struct observation out = {
		.fault = sighting->fault,
		.outcome = sighting->outcome,
		.spot = spot_of(&sighting->site),
		.chain = chain_to(arena, sighting->site.context),
		.inputs = sighting->inputs,
		.attacker = sighting->attacker,
		.damaged = sighting->damaged,
		.minor = sighting->minor,
		.is_firm = sighting->is_firm,
		.offset = sighting->offset,
		.source_param = -1,
	};

	if (sighting->need)
		out.need = arena_copy(arena, sighting->need, sizeof(*out.need));
	add_guards(&out, arena, sighting);
	if (out.outcome < OUTCOME_DOUBT)
		return out;
	/* A program that tests a pointer after using it admits that it may be NULL. */
	if (out.fault == FAULT_UNCHECKED && sighting->culprit && sighting->culprit->tested)
		out.outcome = OUTCOME_BAD;
	out.object = arena_strdup(arena, sighting->object);
	out.extent = arena_strdup(arena, sighting->extent);
	out.condition = arena_strdup(arena, sighting->condition);
	if (sighting->culprit)
		add_source(&out, run, arena, sighting->culprit);
	/* An index from a helper's argument has most often been made fit for its table. */
	if (sighting->is_index && sighting->culprit && sighting->culprit->inputs)
		out.is_fresh = false;
	if (sighting->origin)
		out.earlier = spot_of(&sighting->origin->site);
	add_question(&out, run, arena, sighting);
	return out;
}

static int concern(const struct sighting *sighting)
{
	return (int)sighting->outcome * 16 + !sighting->minor * 8 + (int)sighting->attacker;
}

void report_run(struct survey *out, struct run *run)
{
	struct map worst = { 0 };

	vec_each(sighting, &run->sightings) {
		if (sighting->outcome < OUTCOME_DOUBT && !run->plan->careful)
			continue;

		const uintptr_t key[] = { (uintptr_t)sighting->site.context,
					  (uintptr_t)sighting->site.stmt,
					  (uintptr_t)sighting->site.expr,
					  fault_family(sighting->fault) };
		struct map_entry *entry = map_enter(&worst, key, sizeof(key));
		struct sighting *old = entry->value;

		if (old && old->outcome == sighting->outcome && (old->need || sighting->need))
			old->need = sighting->need =
				need_join(&run->terms.arena, old->need, sighting->need);
		if (!old || concern(sighting) > concern(old))
			entry->value = sighting;
		else if (old->outcome == OUTCOME_SAFE)
			old->damaged |= sighting->damaged;
	}
	map_each(entry, &worst) {
		struct observation observation = observe(run, &out->arena, entry->value);

		vec_add(&out->arena, &out->observations, observation);
	}
	map_free(&worst);
}
