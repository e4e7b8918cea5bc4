/* Where strings end: their lengths, and the buffers that have been left without a terminator. */
#include <string.h>

#include "run.h"

#define LENGTH_MAX ((wide)1 << 40)

static void put(struct run *run, struct state *state, enum slot_kind kind, struct value start,
		const struct term *length, int unit, bool certain)
{
	static const struct ir_type narrow = { .kind = IR_TYPE_INT, .size = 1 };
	static const struct ir_type broad = { .kind = IR_TYPE_INT, .size = 4 };

	if (!start.base || !length)
		return;

	struct slot slot = {
		.key = slot_key(kind, start.base, start.term),
		.kind = kind,
		.certain = certain,
		.place = { .pointer = start, .type = unit == 1 ? &narrow : &broad },
		.value = { .term = length },
	};

	if (kind == SLOT_FILLED)
		slot.value.origin = run_origin(run, state, NULL);
	state_put(run, state, &slot);
}

/* The slot of this kind whose bytes, or the one just after them, hold the pointer. */
static const struct slot *around(struct run *run, const struct state *state, enum slot_kind kind,
				 struct value pointer, int unit)
{
	if (!pointer.base)
		return NULL;
	for (size_t i = state_first(state, kind, pointer.base);
	     slot_is_of(state, i, kind, pointer.base); i++) {
		const struct slot *slot = state->slots.at[i];
		const struct term *start = slot->place.pointer.term;

		if (kind == SLOT_LENGTH && slot->place.type->size != unit)
			continue;
		if (start == pointer.term ||
		    (facts_at_most(&state->known, start, 0, pointer.term) &&
		     facts_at_most(&state->known, pointer.term, 0,
				   term_add(&run->terms, start, slot->value.term, 1))))
			return slot;
	}
	return NULL;
}

static const struct term *offset_in(struct run *run, const struct slot *slot, struct value pointer)
{
	return term_add(&run->terms, pointer.term, slot->place.pointer.term, -1);
}

static const struct term *literal_length(struct run *run, struct value pointer, int unit)
{
	const struct symbol *base = pointer.base;
	wide length = 0;

	if (!base->type || !base->type->target || base->type->target->size != unit)
		return NULL;
	for (const char *at = base->literal; *at; at++)
		length += unit == 1 || (*at & 0xc0) != 0x80 ? unit : 0;
	if (!term_parallel(pointer.term, base->term) || pointer.term->constant < 0 ||
	    pointer.term->constant > length)
		return NULL;
	return run_constant(run, length - pointer.term->constant);
}

const struct term *string_known_length(struct run *run, const struct state *state,
				       struct value pointer, int unit)
{
	const struct slot *slot = around(run, state, SLOT_LENGTH, pointer, unit);

	if (slot)
		return term_add(&run->terms, slot->value.term, offset_in(run, slot, pointer), -1);
	if (!pointer.base)
		return NULL;
	if (pointer.base->literal)
		return literal_length(run, pointer, unit);
	if (!pointer.base->storage || memory_is_shared(pointer.base) ||
	    memory_content_at(run, state, pointer)->fill != FILL_ZERO ||
	    slot_is_of(state, state_first(state, SLOT_MEMORY, pointer.base), SLOT_MEMORY,
		       pointer.base))
		return NULL;
	return run_constant(run, 0);
}

static void describe_length(struct run *run, struct symbol *length, const struct symbol *content)
{
	length->range = (struct range){ 0, LENGTH_MAX };
	length->site = run->site;
	length->chosen = content->chosen;
	length->attacker = content->attacker;
	length->inputs = content->inputs;
	length->source = content->source ? content->source : content;
}

static void bound_length(struct run *run, struct state *state, const struct term *length,
			 const struct term *most)
{
	const struct term *excess = term_add(&run->terms, length, most, -1);

	if (excess && facts_range(&state->known, most, EFFORT_GLANCE).high >= 0)
		facts_assume(&run->terms, &state->known, excess, (struct range){ -ENDLESS, 0 });
}

const struct term *string_any_length(struct run *run, struct state *state,
				     const struct symbol *content, const struct term *most,
				     int unit)
{
	struct symbol *symbol = symbol_new(&run->terms, SYMBOL_LENGTH, ANY_NUMBER);
	const struct term *length = term_scale(&run->terms, symbol->term, unit);

	describe_length(run, symbol, content);
	bound_length(run, state, length, most);
	return length;
}

/* A lasting one is the same symbol for as long as the content stays. */
static struct symbol *length_symbol(struct run *run, const struct term *start,
				    const struct symbol *content, int unit, bool lasting)
{
	bool made = true;
	struct symbol *length =
		lasting ? symbol_intern(&made, &run->terms, SYMBOL_LENGTH, start, content, unit)
			: symbol_new(&run->terms, SYMBOL_LENGTH, ANY_NUMBER);

	if (!made)
		return length;
	describe_length(run, length, content);
	length->a = start;
	length->vetted = content->vetted;
	if (lasting)
		length->age = MAX(content->age, term_age(start));
	return length;
}

/* The length of `text + 1`, where the code has tested that of `text`. */
static const struct term *tail_length(struct run *run, struct value pointer,
				      const struct symbol *content, int unit)
{
	wide skipped = pointer.term->constant;

	if (skipped <= 0 || !term_parallel(pointer.term, pointer.base->term) || pointer.window ||
	    run->plan->strict)
		return NULL;

	const struct symbol *whole = length_symbol(run, pointer.base->term, content, unit, true);

	return whole->tested ? term_add(&run->terms, run_constant(run, -skipped), whole->term, unit)
			     : NULL;
}

const struct term *string_length(struct run *run, struct state *state, struct value pointer,
				 int unit)
{
	const struct term *length = string_known_length(run, state, pointer, unit);

	if (length)
		return length;
	if (!pointer.base)
		return string_any_length(run, state, content_new(run, FILL_UNKNOWN), NULL, unit);

	const struct symbol *content = memory_content_at(run, state, pointer);

	if ((length = tail_length(run, pointer, content, unit)) &&
	    facts_assume(&run->terms, &state->known, length, (struct range){ 0, ENDLESS }))
		return length;

	const struct term *room = memory_room(run, pointer);
	/* Arrays in records change without a new content, so their lengths cannot be named by it.
	 */
	const struct symbol *symbol =
		length_symbol(run, pointer.term, content, unit, !pointer.window);

	length = term_scale(&run->terms, symbol->term, unit);
	bound_length(run, state, length, term_shift(&run->terms, room, -unit));
	if (room)
		put(run, state, SLOT_LENGTH, pointer, length, unit, false);
	return length;
}

void string_write(struct run *run, struct state *state, struct value pointer,
		  const struct term *length, int unit, struct symbol *content)
{
	const struct slot *outer = around(run, state, SLOT_LENGTH, pointer, unit);

	memory_overwrite(run, state, pointer, term_shift(&run->terms, length, unit), content);
	if (outer)
		put(run, state, SLOT_LENGTH, outer->place.pointer,
		    term_add(&run->terms, offset_in(run, outer, pointer), length, 1), unit, false);
	else
		put(run, state, SLOT_LENGTH, pointer, length, unit, false);
}

/* The offset from `pointer` of a zero that the path stored at `size` or beyond; or NULL. */
static const struct term *zero_behind(struct run *run, const struct state *state,
				      struct value pointer, const struct term *size)
{
	for (size_t i = state_first(state, SLOT_MEMORY, pointer.base);
	     slot_is_of(state, i, SLOT_MEMORY, pointer.base); i++) {
		const struct slot *slot = state->slots.at[i];
		const struct term *offset =
			term_add(&run->terms, slot->place.pointer.term, pointer.term, -1);

		if (term_is(slot->value.term, 0) && slot->place.pointer.window == pointer.window &&
		    facts_at_most(&state->known, size, 0, offset))
			return offset;
	}
	return NULL;
}

void string_write_open(struct run *run, struct state *state, struct value pointer,
		       const struct term *size, int unit, struct symbol *content, bool no_zeros)
{
	const struct term *room = memory_room(run, pointer);

	if (!pointer.base || !size) {
		memory_overwrite(run, state, pointer, size, content);
		return;
	}

	enum fill behind = memory_content_at(run, state, pointer)->fill;
	const struct slot *outer = around(run, state, SLOT_LENGTH, pointer, unit);
	const struct term *end = zero_behind(run, state, pointer, size);

	if (behind == FILL_ZERO && facts_at_most(&state->known, size, unit, room))
		end = size;
	memory_overwrite(run, state, pointer, size, content);
	if (end)
		put(run, state, SLOT_LENGTH, pointer,
		    no_zeros && end == size ? size
					    : string_any_length(run, state, content, end, unit),
		    unit, false);
	else if (no_zeros || (content->chosen && (behind == FILL_UNSET || size == room) && !outer))
		put(run, state, SLOT_FILLED, pointer, size, unit, no_zeros);
	/* Only where nothing behind the bytes can end the string is it surely left open. */
	if (!end && no_zeros && behind != FILL_UNSET && size != room) {
		const struct slot *filled =
			state_get(state, slot_key(SLOT_FILLED, pointer.base, pointer.term));
		struct slot quiet = *filled;

		quiet.value.origin = NULL;
		state_put(run, state, &quiet);
	}
}

const struct slot *string_unterminated(const struct state *state, struct value pointer)
{
	const struct slot *slot =
		pointer.base ? state_get(state, slot_key(SLOT_FILLED, pointer.base, pointer.term))
			     : NULL;

	return slot && slot->value.origin ? slot : NULL;
}

/* Whether the bytes written lie outside a slot's string and its terminator. */
static bool spares(struct run *run, const struct state *state, const struct slot *slot,
		   struct value pointer, const struct term *size)
{
	const struct term *start = slot->place.pointer.term;
	const struct window *window = slot->place.pointer.window;

	if (window && (!pointer.window || pointer.window->start != window->start))
		return pointer.window || (size && !size->count && size->constant <= 8);
	return facts_at_most(&state->known, term_add(&run->terms, pointer.term, size, 1), 0,
			     start) ||
	       (slot->kind == SLOT_LENGTH &&
		facts_at_most(&state->known, term_add(&run->terms, start, slot->value.term, 1), 1,
			      pointer.term));
}

static void forget_touched(struct run *run, struct state *state, enum slot_kind kind,
			   struct value pointer, const struct term *size)
{
	for (size_t i = state_first(state, kind, pointer.base);
	     slot_is_of(state, i, kind, pointer.base);) {
		if (spares(run, state, state->slots.at[i], pointer, size))
			i++;
		else
			state_remove(state, i);
	}
}

/* A zero is stored: the string that starts at its array ends there, or sooner. */
static void note_terminator(struct run *run, struct state *state, struct value pointer, int unit)
{
	const struct slot *string = around(run, state, SLOT_LENGTH, pointer, unit);
	const struct slot *filled = around(run, state, SLOT_FILLED, pointer, unit);
	const struct slot *known = string ? string : filled;
	struct value start = known ? known->place.pointer : pointer;
	const struct term *size = run_constant(run, unit);

	if (!known)
		start.term = pointer.window ? pointer.window->start : pointer.base->term;

	const struct term *length = term_add(&run->terms, pointer.term, start.term, -1);
	const struct slot *old = state_get(state, slot_key(SLOT_LENGTH, pointer.base, start.term));
	const struct symbol *content = memory_content_at(run, state, pointer);

	if (old && spares(run, state, old, pointer, size))
		return;
	if (length && !string && !(filled && filled->certain) && !term_is(length, 0))
		length = string_any_length(run, state, content, length, unit);
	forget_touched(run, state, SLOT_LENGTH, pointer, size);
	forget_touched(run, state, SLOT_FILLED, pointer, size);
	put(run, state, SLOT_LENGTH, start, length, unit, false);
}

static bool has_strings(const struct state *state, const struct symbol *base)
{
	return slot_is_of(state, state_first(state, SLOT_LENGTH, base), SLOT_LENGTH, base) ||
	       slot_is_of(state, state_first(state, SLOT_FILLED, base), SLOT_FILLED, base);
}

void string_note_store(struct run *run, struct state *state, const struct place *place,
		       const struct term *size, const struct term *value)
{
	struct value pointer = place->pointer;
	bool tracked = has_strings(state, pointer.base);
	bool element = value && place->type->kind == IR_TYPE_INT && place->expr &&
		       (place->expr->op == IR_INDEX || place->expr->op == IR_DEREF);

	if (element && term_is(value, 0) &&
	    (place->type->size == 1 ? tracked || memory_room(run, pointer)
				    : place->type->size == 4 &&
					      (tracked || (pointer.base->storage &&
							   pointer.term == pointer.base->term)))) {
		note_terminator(run, state, pointer, (int)place->type->size);
		return;
	}
	if (!tracked)
		return;
	/* One character that is not zero, in place of another, leaves the length as it was. */
	if (element && !facts_allow(&run->terms, &state->known, value, 0)) {
		struct value next = value_at(run, pointer, size);

		if (around(run, state, SLOT_LENGTH, next, (int)place->type->size) &&
		    around(run, state, SLOT_LENGTH, pointer, (int)place->type->size))
			return;
	} else {
		forget_touched(run, state, SLOT_FILLED, pointer, size);
	}
	forget_touched(run, state, SLOT_LENGTH, pointer, size);
}

void string_note_nonzero(struct run *run, struct state *state, const struct symbol *character)
{
	struct value pointer = value_of(character->a);
	int unit = (int)character->type->size;
	const struct slot *slot = around(run, state, SLOT_LENGTH, pointer, unit);
	const struct term *rest = NULL;

	if (slot)
		rest = term_add(&run->terms, slot->value.term, offset_in(run, slot, pointer), -1);
	else if (pointer.base && pointer.base->literal)
		rest = term_add(&run->terms,
				literal_length(run, value_of(pointer.base->term), unit),
				term_add(&run->terms, pointer.term, pointer.base->term, -1), -1);
	if (rest &&
	    !facts_assume(&run->terms, &state->known, rest, (struct range){ unit, ENDLESS }))
		state->dead = true;
}
