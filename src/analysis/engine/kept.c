/*
 * Buffers that a field or a global keeps, and that another function has allocated. sizes/sizes.h
 * knows how large they are. Most of what keeps an index within such a buffer happens elsewhere too,
 * so it takes more than a missing proof to make a finding.
 */
#include "../sizes/sizes.h"
#include "run.h"

static const struct sizing *sizing_of(const struct run *run, const struct symbol *base)
{
	if (!base || base->kind != SYMBOL_LOAD || !base->site.expr || run->plan->strict)
		return NULL;
	return sizes_of(analysis_inputs(run->analysis)->taint, base->site.expr);
}

static const struct term *load_count(struct run *run, struct state *state,
				     const struct symbol *base, const char *name)
{
	const struct ir_expr *pointer = base->site.expr;
	const struct ir_field *field = ir_field_named(pointer->field->record, name);

	if (!field)
		return NULL;

	struct ir_expr *count = arena_copy(&run->terms.arena, pointer, sizeof(*pointer));
	const struct context *here = run->site.context;

	count->field = field;
	count->type = field->type;

	struct place place = { value_of(term_shift(&run->terms, base->a,
						   field->offset - pointer->field->offset)),
			       field->type, count, alias_of(count) };

	/* It is spelled with the variables of the function that read the pointer. */
	run->site.context = base->site.context;

	const struct term *term = memory_load(run, state, &place).term;

	run->site.context = here;
	return term;
}

const struct term *kept_size(struct run *run, struct state *state, const struct symbol *base)
{
	const struct sizing *sizing = sizing_of(run, base);

	if (!sizing)
		return NULL;
	if (!sizing->count)
		return run_constant(run, sizing->constant);
	return term_add(&run->terms, run_constant(run, sizing->constant),
			load_count(run, state, base, sizing->count), sizing->factor);
}

/* The code has the count in mind, and goes a little past it, or a multiple of it. */
static bool misses_count(const struct state *state, const struct access *access,
			 const struct term *excess, const struct term *size)
{
	const struct symbol *count = size->parts[0].symbol;
	struct sum sum = sum_of(excess);

	if (excess->count == 1 && term_factor(excess, count) > 0)
		return true;

	wide high = facts_high(&state->known, &sum, 0, EFFORT_FULL);
	wide near =
		MAX(NEAR_MISS,
		    access->size->count ? 0 : MAX(access->size->constant, size->parts[0].factor));

	return high <= near &&
	       (!excess->count ||
		(excess->count > 1 && high < facts_high(&state->known, &sum, 0, EFFORT_GLANCE)));
}

/* Fresh input says where or how much, and nothing has compared it with the count or its like. */
static bool ignores_count(struct sighting *sighting, const struct state *state,
			  const struct term *reach, const struct term *size)
{
	if (!reach->count || !term_is_chosen(reach) || term_counter(reach) ||
	    !term_attacker(reach) || size->parts[0].symbol->tested)
		return false;
	judge_possible(sighting, &state->known, reach, 1);
	return sighting->outcome == OUTCOME_BAD &&
	       facts_range(&state->known, reach, EFFORT_GLANCE).high >= UINT8_MAX;
}

bool kept_check(struct run *run, const struct state *state, const struct access *access,
		const struct term *size)
{
	const struct symbol *base = access->pointer.base;
	const struct term *offset = term_add(&run->terms, access->pointer.term, base->term, -1);
	const struct term *reach = term_add(&run->terms, offset, access->size, 1);
	const struct term *excess = term_add(&run->terms, reach, size, -1);
	struct sighting sighting =
		sighting_at(run, state, access->writes ? FAULT_WRITE : FAULT_READ, access->expr);

	if (!excess || term_has_address(excess) || size->count != 1)
		return false;
	sighting.measure = excess;
	if (facts_at_most(&state->known, reach, 0, size)) {
		sighting_add(run, &sighting);
		return true;
	}
	if (!misses_count(state, access, excess, size) &&
	    !ignores_count(&sighting, state, reach, size))
		return false;
	sighting.outcome = OUTCOME_DOUBT;
	sighting.measure = excess;
	sighting.unknown = base;
	sighting.inputs = term_inputs(excess);
	sighting.attacker = MAX(term_attacker(reach), term_attacker(size));
	sighting.object = words_symbol(run, base);
	sighting.extent = words_term(run, size);
	sighting.condition =
		arena_printf(&run->terms.arena, "%s > %s", words_term(run, reach), sighting.extent);
	sighting_add(run, &sighting);
	return true;
}
