/*
 * Reads and writes through a pointer to somebody else's bytes. Their extent is not known, but the
 * code shows what it believes: it compares the cursor with an end, or the offset with a length.
 * An access that none of those beliefs covers is one for which a check was forgotten. A belief may
 * show only later in the function, so these accesses are settled when the run ends.
 */
#include "cursor.h"

struct handover {
	const struct handover *next;
	const struct term *address;
};

static bool may_be_cursor(const struct symbol *base)
{
	return base->limits || type_is_bytes(base->type) ||
	       (base->type && base->type->target && base->type->target->is_const);
}

void cursor_hand_over(struct run *run, struct value pointer)
{
	struct handover handover = { pointer.base->handovers, pointer.term };

	pointer.base->handovers = arena_copy(&run->terms.arena, &handover, sizeof(handover));
}

static enum handed how_handed_over(const struct access *access, const struct symbol *base)
{
	const struct term *address = access->pointer.term;
	enum handed handed = HANDED_NOTHING;

	for (const struct handover *at = base->handovers; at && !access->size->count;
	     at = at->next) {
		bool within = at->address->constant <= address->constant;

		term_each(part, at->address)
			within &= term_factor(address, part->symbol) == part->factor;
		if (within && term_parallel(at->address, address))
			return HANDED_RECORD;
		if (within)
			handed = HANDED_TABLE;
	}
	return handed;
}

bool access_is_of_field(const struct access *access)
{
	const struct symbol *base = access->pointer.base;

	return base && base->type && base->type->target && access->size && !access->size->count &&
	       term_parallel(access->pointer.term, base->term) &&
	       access->pointer.term->constant >= 0 &&
	       access->pointer.term->constant + access->size->constant <= base->type->target->size;
}

void cursor_check(struct run *run, const struct state *state, const struct access *access)
{
	struct symbol *base = access->pointer.base;
	struct sighting sighting = sighting_at(
		run, state, access->writes ? FAULT_CURSOR_WRITE : FAULT_CURSOR_READ, access->expr);

	sighting.outcome = OUTCOME_OPEN;
	sighting.offset = OFFSET_NONE;
	sighting.inputs =
		term_inputs(access->pointer.term) | (access->size ? term_inputs(access->size) : 0);
	if (access_is_of_field(access) && !may_be_cursor(base))
		sighting.inputs = 0;
	if (base && access->size && !base->limits && !run->plan->strict) {
		check_shortfall(run, state, access);
		check_last_character(run, state, access);
		trust_check_blind(run, state, access);
	}
	if (!base || !access->size || !may_be_cursor(base) || run->plan->strict) {
		sighting_add(run, &sighting);
		return;
	}
	for (struct limit *limit = base->limits; limit; limit = limit->next) {
		if (limit->is_firm && limit_covers(run, &state->known, access, limit)) {
			limit->believed = true;
			run->summary->checks |= base->kind == SYMBOL_PARAM ? base->inputs : 0;
			sighting.outcome = OUTCOME_SAFE;
			sighting.measure = limit_excess(run, access, limit);
			sighting_add(run, &sighting);
			return;
		}
	}
	if (type_is_bytes(base->type))
		limits_note_lengths(run, state, access);

	struct pending pending = { *access, state->known, memory_content(run, state, base),
				   how_handed_over(access, base) };

	pending.known.at = arena_copy(&run->terms.arena, (const void *)state->known.at,
				      state->known.len * sizeof(*state->known.at));
	sighting.offset = access->pointer.term->count == 1
				  ? (int64_t)MAX(access->pointer.term->constant, OFFSET_VARIES)
				  : OFFSET_VARIES;
	sighting.pending = arena_copy(&run->terms.arena, &pending, sizeof(pending));
	sighting_add(run, &sighting);
}

/* A limit is believed if it keeps an access in, or at least keeps a moving cursor short of it. */
static void gather_evidence(struct run *run, const struct pending *pending)
{
	struct access first = pending->access;
	bool is_api = run_entry(run) != ENTRY_NONE;

	if (first.pointer.term->count > 1)
		first.size = run_constant(run, 1);
	first.pointer.base->written |= first.writes;
	for (struct limit *limit = first.pointer.base->limits; limit; limit = limit->next)
		if (!limit->believed)
			limit->believed = limit->is_given ||
					  (is_api && limit->length && limit->length->chosen) ||
					  limit_covers(run, &pending->known, &first, limit);
}

/* An access that the function leaves to its callers. */
static void pass_up(struct run *run, const struct access *access)
{
	const struct term *address = access->pointer.term;
	int param = __builtin_ctz(access->pointer.base->inputs);
	wide reach = address->constant + access->size->constant;

	run->summary->open_cursors |= access->pointer.base->inputs;
	if (address->count > 1 || access->size->count || reach > RECORD_MAX)
		reach = REACH_VARIES;
	if (param < REACH_PARAMS && reach > run->summary->reach[param])
		run->summary->reach[param] = (int32_t)reach;
}

/* A helper that leaves no check to its callers is not made unsafe by one of them. */
static bool is_checked_by_helper(const struct run *run, const struct context *context)
{
	for (; context->parent; context = context->parent) {
		const struct summary *summary = call_summary(run, context->function);

		if (summary && summary->checks && !summary->open_cursors)
			return true;
	}
	return false;
}

static void settle(struct sighting *sighting, struct run *run)
{
	const struct pending *pending = sighting->pending;
	const struct symbol *base = pending->access.pointer.base;
	const struct limit *best = NULL;

	for (const struct limit *limit = base->limits; limit; limit = limit->next)
		if (limit->believed && (!best || limit->is_pointer > best->is_pointer))
			best = limit;
	for (const struct limit *limit = base->limits; best && limit; limit = limit->next) {
		if (limit->is_pointer == best->is_pointer &&
		    limit_covers(run, &pending->known, &pending->access, limit)) {
			sighting->outcome = OUTCOME_SAFE;
			sighting->measure = limit_excess(run, &pending->access, limit);
			best = limit;
			break;
		}
	}
	if (base->kind == SYMBOL_PARAM && !(best && best->is_pointer))
		pass_up(run, &pending->access);
	if (sighting->outcome == OUTCOME_SAFE ||
	    (best && best->is_pointer && is_checked_by_helper(run, sighting->site.context)) ||
	    (best && best->is_pointer &&
	     limit_was_reloaded(run, &pending->known, &pending->access)))
		return;
	if (best && (sighting->measure = limit_excess(run, &pending->access, best)))
		cursor_accuse(sighting, run, best);
	if (sighting->outcome >= OUTCOME_DOUBT ||
	    (run->plan->follow.len && sighting->site.context->depth >= run->plan->follow.len))
		sighting->need = need_of(run, &pending->known, &pending->access);
}

void cursor_settle(struct run *run)
{
	vec_each(sighting, &run->sightings)
		if (sighting->pending)
			gather_evidence(run, sighting->pending);
	vec_each(sighting, &run->sightings)
		if (sighting->pending)
			settle(sighting, run);
}
