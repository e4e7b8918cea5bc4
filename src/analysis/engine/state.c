/* States as containers: their slots, their recycling, and forgetting what is dead. */
#include <stdlib.h>
#include <string.h>

#include "run.h"

enum { FACTS_MAX = 64, MEMORY_SLOTS_MAX = 96, LIVE_DEPTH = 6, NESTING_MAX = 8 };

struct state *state_new(struct run *run)
{
	struct state *state;

	if (run->spare.len) {
		state = run->spare.at[--run->spare.len];
		*state = (struct state){
			.slots = { state->slots.at, 0, state->slots.cap },
			.known = { state->known.at, 0, state->known.cap },
		};
		return state;
	}
	state = arena_new(&run->terms.arena, struct state);
	vec_push(&run->all, state);
	return state;
}

struct state *state_copy(struct run *run, const struct state *state)
{
	struct state *copy = state_new(run);

	vec_each(slot, &state->slots)
		vec_push(&copy->slots, *slot);
	vec_each(fact, &state->known)
		vec_push(&copy->known, *fact);
	copy->dirty = state->dirty;
	copy->trail = state->trail;
	copy->damaged = state->damaged;
	copy->other_build = state->other_build;
	copy->result = state->result;
	return copy;
}

void state_drop(struct run *run, struct state *state)
{
	if (state)
		vec_push(&run->spare, state);
}

void states_drop(struct run *run, states *list)
{
	vec_each(state, list)
		state_drop(run, *state);
	vec_free(list);
}

uint32_t state_guesses(const struct state *state)
{
	return state->trail ? state->trail->guesses : 0;
}

uint64_t slot_key(enum slot_kind kind, const struct symbol *base, const struct term *address)
{
	return (uint64_t)kind << 60 | (uint64_t)base->id << 30 | (address ? address->id : 0);
}

uint64_t variable_key(const struct context *context, uint32_t variable)
{
	return (uint64_t)context->depth << 32 | variable;
}

static size_t position_of(const struct state *state, uint64_t key)
{
	size_t low = 0, high = state->slots.len;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (state->slots.at[middle]->key < key)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const struct slot *state_get(const struct state *state, uint64_t key)
{
	size_t at = position_of(state, key);

	return at < state->slots.len && state->slots.at[at]->key == key ? state->slots.at[at]
									: NULL;
}

void state_put(struct run *run, struct state *state, const struct slot *slot)
{
	size_t at = position_of(state, slot->key);

	slot = arena_copy(&run->terms.arena, slot, sizeof(*slot));
	if (at == state->slots.len || state->slots.at[at]->key != slot->key) {
		vec_push(&state->slots, slot);
		memmove(state->slots.at + at + 1, state->slots.at + at,
			(state->slots.len - 1 - at) * sizeof(slot));
	}
	state->slots.at[at] = slot;
}

void state_remove(struct state *state, size_t index)
{
	memmove(state->slots.at + index, state->slots.at + index + 1,
		(--state->slots.len - index) * sizeof(*state->slots.at));
}

void state_unset(struct state *state, uint64_t key)
{
	if (state_get(state, key))
		state_remove(state, position_of(state, key));
}

size_t state_first(const struct state *state, enum slot_kind kind, const struct symbol *base)
{
	return position_of(state, slot_key(kind, base, NULL));
}

bool slot_is_of(const struct state *state, size_t index, enum slot_kind kind,
		const struct symbol *base)
{
	return index < state->slots.len &&
	       state->slots.at[index]->key >> 30 == slot_key(kind, base, NULL) >> 30;
}

static void mark_term(const struct term *term, uint32_t mark)
{
	if (!term)
		return;
	term_each(part, term) {
		struct symbol *symbol = part->symbol;

		if (symbol->mark == mark)
			continue;
		symbol->mark = mark;
		if (symbol->kind == SYMBOL_DERIVED) {
			mark_term(symbol->a, mark);
			mark_term(symbol->b, mark);
		}
		mark_term(symbol->extent, mark);
	}
}

static bool term_is_live(const struct term *term, uint32_t mark, int depth);

/* Besides those in a slot, a symbol is live if evaluating something could give it again. */
static bool symbol_is_live(const struct symbol *symbol, uint32_t mark, int depth)
{
	if (symbol->mark == mark || symbol->kind == SYMBOL_PARAM)
		return true;
	if (symbol->kind == SYMBOL_OBJECT)
		return symbol->storage != STORAGE_HEAP;
	if (!depth || !symbol->a || symbol->age == symbol->id)
		return false;
	return term_is_live(symbol->a, mark, depth - 1) &&
	       (!symbol->b || symbol->kind == SYMBOL_LOAD ||
		term_is_live(symbol->b, mark, depth - 1));
}

static bool term_is_live(const struct term *term, uint32_t mark, int depth)
{
	term_each(part, term)
		if (!symbol_is_live(part->symbol, mark, depth))
			return false;
	return true;
}

static void tidy_slots(struct run *run, struct state *state, uint32_t mark)
{
	size_t kept = 0, memory = 0;
	struct symbol *crowded = NULL;

	vec_each(at, &state->slots) {
		const struct slot *slot = *at;
		struct symbol *base = slot->place.pointer.base;
		bool owned = slot->kind == SLOT_LIFE && term_is(slot->value.term, LIFE_OWNED);

		if (slot->kind != SLOT_VARIABLE && !owned && !slot->value.base &&
		    !term_is_live(slot->place.pointer.term, mark, LIVE_DEPTH))
			continue;
		if (slot->kind == SLOT_MEMORY && ++memory == MEMORY_SLOTS_MAX / 2)
			crowded = base;
		state->slots.at[kept++] = slot;
	}
	state->slots.len = kept;
	if (crowded && memory > MEMORY_SLOTS_MAX)
		memory_clobber(run, state, value_of(crowded->term));
}

/* What a fact still says once its dead symbols are replaced by their ranges. */
static void project(struct run *run, facts *out, const facts *known, const struct fact *fact,
		    uint32_t mark)
{
	struct sum live = sum_of(fact->form);
	struct range range = fact->range;

	term_each(part, fact->form) {
		if (symbol_is_live(part->symbol, mark, LIVE_DEPTH))
			continue;
		if (part->symbol->is_address)
			return;

		struct range dead = range_times(facts_symbol_range(known, part->symbol),
						(struct range){ part->factor, part->factor });

		sum_add(&live, part->symbol->term, -(wide)part->factor);
		range.low = range.low <= -ENDLESS || dead.high > 1 << 20 ? -ENDLESS
									 : range.low - dead.high;
		range.high = range.high >= ENDLESS || dead.low < -(1 << 20) ? ENDLESS
									    : range.high - dead.low;
	}
	facts_state(&run->terms, out, term_intern(&run->terms, &live), range);
}

enum worth { WORTH_NOTHING, WORTH_LITTLE, WORTH_KEEPING };

/* The rounds of a hash say nothing of use, and a value that is in no variable little. */
static enum worth worth_of(const struct term *form, uint32_t mark)
{
	term_each(part, form)
		if (part->symbol->nesting > NESTING_MAX)
			return WORTH_NOTHING;
	return form->count == 1 && form->parts[0].symbol->mark != mark ? WORTH_LITTLE
								       : WORTH_KEEPING;
}

/* The facts of least worth go first, and the oldest of those. */
static void limit_facts(struct state *state, uint32_t mark)
{
	for (enum worth worth = 0; state->known.len > FACTS_MAX; worth++) {
		size_t kept = 0, excess = state->known.len - FACTS_MAX;

		vec_each(fact, &state->known) {
			if (excess && worth_of((*fact)->form, mark) == worth)
				excess--;
			else
				state->known.at[kept++] = *fact;
		}
		state->known.len = kept;
	}
}

void state_tidy(struct run *run, struct state *state)
{
	uint32_t mark = ++run->terms.marks;
	facts old = { 0 };

	vec_each(slot, &state->slots) {
		mark_term((*slot)->value.term, mark);
		if ((*slot)->value.origin)
			mark_term((*slot)->value.origin->exact, mark);
	}
	mark_term(state->result.term, mark);
	tidy_slots(run, state, mark);

	size_t kept = 0;

	while (kept < state->known.len &&
	       term_is_live(state->known.at[kept]->form, mark, LIVE_DEPTH))
		kept++;
	if (kept < state->known.len) {
		vec_each(fact, &state->known)
			vec_push(&old, *fact);
		state->known.len = kept;
		for (size_t i = kept; i < old.len; i++)
			if (term_is_live(old.at[i]->form, mark, LIVE_DEPTH))
				vec_push(&state->known, old.at[i]);
		for (size_t i = kept; i < old.len; i++)
			if (old.at[i]->form->count > 1 &&
			    !term_is_live(old.at[i]->form, mark, LIVE_DEPTH))
				project(run, &state->known, &old, old.at[i], mark);
		vec_free(&old);
	}
	limit_facts(state, mark);
}

static uint32_t hash_name(uint32_t hash, const char *name)
{
	for (; name && *name; name++)
		hash = (hash ^ (unsigned char)*name) * 16777619;
	return hash;
}

enum { TYPE_ALIASES = ALIAS_CONTAINER + 1 };

uint16_t alias_of_type(const struct ir_type *type)
{
	return type->kind == IR_TYPE_POINTER ? 0 : 1 + (uint64_t)type->size % (ALIAS_CONTAINER - 1);
}

uint16_t alias_of(const struct ir_expr *place)
{
	uint32_t hash = 2166136261;

	while (place->op == IR_INDEX)
		place = place->a;
	if (place->op == IR_FIELD)
		hash = hash_name(hash_name(hash, place->field->record->name), place->field->name);
	else if (place->op == IR_GLOBAL)
		hash = hash_name(hash, place->symbol->name);
	else
		return alias_of_type(place->type->kind == IR_TYPE_ARRAY ? place->type->target
									: place->type);
	return TYPE_ALIASES + (hash ^ hash >> 15) % (ALIAS_COUNT - TYPE_ALIASES);
}

void aliases_add(struct aliases *set, uint16_t alias)
{
	set->bits[alias / 64] |= (uint64_t)1 << (alias % 64);
}

bool aliases_have(const struct aliases *set, uint16_t alias)
{
	return set->bits[alias / 64] >> (alias % 64) & 1;
}

bool aliases_merge(struct aliases *set, const struct aliases *more)
{
	uint64_t added = 0;

	for (size_t i = 0; i < COUNT(set->bits); i++) {
		added |= more->bits[i] & ~set->bits[i];
		set->bits[i] |= more->bits[i];
	}
	return added;
}

bool state_points_to(const struct state *state, const struct symbol *object)
{
	vec_each(slot, &state->slots)
		if ((*slot)->value.base == object)
			return true;
	return false;
}
