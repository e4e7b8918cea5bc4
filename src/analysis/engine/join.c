/*
 * Merging paths. Where two paths disagree on a value, what they have
 * in common stays and the difference becomes a new symbol. Values that differ in step share that
 * symbol, which keeps `cursor + remaining` constant through a loop.
 */
#include "join.h"

static wide common_divisor(wide a, wide b)
{
	a = a < 0 ? -a : a;
	b = b < 0 ? -b : b;
	while (b) {
		wide rest = a % b;

		a = b;
		b = rest;
	}
	return a;
}

/* Writes the two values as common + stride * side, with the sides as plain as they can be. */
static struct merge factor_out(struct joining *joining, const struct term *a, const struct term *b)
{
	struct terms *terms = &joining->run->terms;
	struct sum common = { .constant = a->constant };
	struct merge merge = { .stride = b->constant - a->constant };
	bool falls = merge.stride < 0;

	term_each(part, a)
		if (term_factor(b, part->symbol) == part->factor && common.count < TERM_PARTS - 1)
			common.parts[common.count++] = *part;
	merge.common = term_intern(terms, &common);
	merge.sides[0] = term_add(terms, a, merge.common, -1);
	merge.sides[1] = term_add(terms, b, merge.common, -1);
	for (int side = 1; side >= 0; side--)
		term_each(part, merge.sides[side])
			merge.stride = common_divisor(merge.stride, part->factor);
	if (merge.sides[1]->count)
		falls = merge.sides[1]->parts[0].factor < 0;
	else if (merge.sides[0]->count)
		falls = merge.sides[0]->parts[0].factor < 0;
	merge.stride = common_divisor(merge.stride, 0);
	if (!merge.stride || merge.stride > SMALL || joining->invariant->attempt >= 3)
		merge.stride = 1;
	merge.stride *= falls ? -1 : 1;
	merge.sides[0] = term_divide(terms, merge.sides[0], merge.stride);
	merge.sides[1] = term_divide(terms, merge.sides[1], merge.stride);
	return merge;
}

static const struct turn *common_turn(const struct turn *a, const struct turn *b)
{
	while (a && b && a != b) {
		if (a->length >= b->length)
			a = a->previous;
		else
			b = b->previous;
	}
	return a == b ? a : NULL;
}

/* A walk along one of the program's own arrays ends at a terminator, though we know not where. */
static bool seeks_sentinel(const struct state *state, const struct term *tested)
{
	term_each(part, tested) {
		const struct symbol *base =
			part->symbol->kind == SYMBOL_LOAD ? term_base(part->symbol->a) : NULL;

		if (base && base->extent &&
		    !slot_is_of(state, state_first(state, SLOT_LENGTH, base), SLOT_LENGTH, base) &&
		    !slot_is_of(state, state_first(state, SLOT_FILLED, base), SLOT_FILLED, base))
			return true;
	}
	return false;
}

/* The string whose characters a test looks at, or whose length it uses; or NULL. */
static const struct symbol *text_in(const struct term *tested)
{
	term_each(part, tested) {
		const struct symbol *symbol = part->symbol;

		if (symbol->walked)
			return symbol->walked;
		if (tested->count == 1 && symbol->kind == SYMBOL_LOAD && symbol->type->size == 1)
			return term_base(symbol->a);
	}
	return NULL;
}

/* A counter takes every value that its loop's tests allow, if we know or choose all they test. */
static void describe_counter(struct joining *joining, struct symbol *symbol)
{
	const struct turn *entry = joining->sides[0]->trail;

	symbol->kind = SYMBOL_COUNTER;
	symbol->chosen = state_guesses(joining->sides[1]) == state_guesses(joining->sides[0]);
	for (const struct turn *turn = joining->sides[1]->trail; turn && turn != entry;
	     turn = turn->previous) {
		symbol_inherit(symbol, turn->tested);
		symbol->chosen &= !seeks_sentinel(joining->sides[1], turn->tested);
		term_each(part, turn->tested) {
			if (part->symbol->raw)
				symbol->a = part->symbol->term;
			if (part->symbol->vetted && turn->tested->count == 1 &&
			    part->symbol->kind != SYMBOL_LOAD)
				symbol->vetted = part->symbol->vetted;
		}
		symbol->walked = symbol->walked ? symbol->walked : text_in(turn->tested);
	}
}

static bool steps_evenly(const struct joining *joining, const struct merge *merge)
{
	const struct term *next = merge->sides[1];

	if (!is_loop(joining->invariant) || merge->sides[0]->count)
		return false;
	if (!joining->invariant->attempt)
		return !next->count;
	return next->count == 1 && next->parts[0].symbol->kind == SYMBOL_COUNTER &&
	       next->parts[0].symbol->id >= joining->invariant->first_symbol &&
	       next->parts[0].symbol->site.context == joining->run->site.context &&
	       next->parts[0].symbol->site.position.line == joining->run->site.position.line &&
	       next->parts[0].factor == 1 && next->constant == 1;
}

/* One of two values is chosen if the one that is chosen can be anything that the other can. */
static bool stays_chosen(const struct joining *joining, const struct merge *merge)
{
	struct range ranges[2];

	for (int side = 0; side < 2; side++)
		ranges[side] = facts_range(&joining->sides[side]->known, merge->sides[side],
					   EFFORT_GLANCE);
	for (int side = 0; side < 2; side++) {
		const struct term *term = merge->sides[side];
		bool related = false;

		vec_each(fact, &joining->sides[side]->known)
			related |= ((*fact)->relates & term->mask) != 0;
		if (term->count == 1 && term_is_chosen(term) && !related &&
		    term->parts[0].symbol->kind != SYMBOL_COUNTER &&
		    range_within(ranges[!side], ranges[side]))
			return true;
	}
	return false;
}

static bool is_flag(const struct term *term)
{
	return !term->count || (term->count == 1 && term->parts[0].symbol->junction);
}

static const struct junction *junction_of(const struct joining *joining, const struct merge *merge)
{
	struct junction junction = { { joining->sides[0]->trail, joining->sides[1]->trail },
				     joining->out->trail,
				     { merge->sides[0], merge->sides[1] } };

	if (is_loop(joining->invariant) || !is_flag(merge->sides[0]) || !is_flag(merge->sides[1]))
		return NULL;
	return arena_copy(&joining->run->terms.arena, &junction, sizeof(junction));
}

static struct symbol *merged_symbol(struct joining *joining, const struct merge *merge)
{
	struct symbol *symbol = symbol_new(&joining->run->terms, SYMBOL_MERGE, ANY_NUMBER);

	symbol->site = joining->run->site;
	for (int side = 0; side < 2; side++) {
		symbol_inherit(symbol, merge->sides[side]);
		term_each(part, merge->sides[side]) {
			if (part->symbol->vetted)
				symbol->vetted = part->symbol->vetted;
			if (part->symbol->op == IR_MUL && !is_loop(joining->invariant))
				symbol->b = part->symbol->term;
			if (part->symbol->kind == SYMBOL_LOST)
				symbol->kind = SYMBOL_LOST;
		}
	}
	symbol->junction = junction_of(joining, merge);
	if (steps_evenly(joining, merge))
		describe_counter(joining, symbol);
	else if (!is_loop(joining->invariant))
		symbol->chosen = stays_chosen(joining, merge);
	return symbol;
}

static const char *name_of(const struct joining *joining, const struct slot *slot)
{
	const struct context *context = joining->run->site.context;

	if (slot->kind != SLOT_VARIABLE)
		return NULL;
	while (context->parent && context->depth > slot->key >> 32)
		context = context->parent;
	return context->depth == slot->key >> 32
		       ? context->body->variables[(uint32_t)slot->key].name
		       : NULL;
}

static struct value merge_pointers(struct joining *joining, const struct slot *slot,
				   const struct value *values)
{
	struct run *run = joining->run;
	struct symbol *symbol = symbol_new(&run->terms, SYMBOL_MERGE, ANY_ADDRESS);
	const struct symbol *contents[2];

	symbol->is_address = true;
	symbol->site = run->site;
	symbol->name = name_of(joining, slot);
	for (int side = 0; side < 2; side++) {
		struct symbol *base = values[side].base;

		symbol->inputs |= base ? base->inputs : 0;
		contents[side] = base ? memory_content(run, joining->sides[side], base) : NULL;
		vec_add(&run->terms.arena, &joining->lost, values[side]);
	}
	symbol->content = content_merge(run, contents[0] ? contents[0] : contents[1], contents[1]);
	symbol->content->foreign = true;
	vec_add(&run->terms.arena, &joining->invariant->merges,
		(struct merge){ symbol,
				{ values[0].term, values[1].term },
				slot->key,
				run_constant(run, 0),
				1 });
	return value_of(symbol->term);
}

static const struct term *merge_numbers(struct joining *joining, const struct slot *slot,
					const struct value *values)
{
	struct terms *terms = &joining->run->terms;
	struct merge merge = factor_out(joining, values[0].term, values[1].term);

	if (joining->invariant->attempt < 3)
		vec_each(other, &joining->invariant->merges)
			if (other->sides[0] == merge.sides[0] && other->sides[1] == merge.sides[1])
				return term_add(terms, merge.common, other->symbol->term,
						merge.stride);
	merge.key = slot->key;
	merge.symbol = merged_symbol(joining, &merge);

	const struct term *term = term_add(terms, merge.common, merge.symbol->term, merge.stride);

	/* For messages: the symbol is the variable itself, or how far it has moved. */
	merge.symbol->name = name_of(joining, slot);
	merge.symbol->op = term == merge.symbol->term ? IR_UNKNOWN : IR_ADD;
	vec_add(&terms->arena, &joining->invariant->merges, merge);
	return term;
}

/* Whether one side's value is right for the other too, by what the other knows. */
static bool serves_both(const struct joining *joining, const struct value *values, int side)
{
	const struct symbol *other = term_symbol(values[!side].term);

	if (is_loop(joining->invariant))
		return false;
	if (other && other->kind == SYMBOL_UNSET)
		return true;
	if (values[!side].term->count || !values[side].term->count)
		return false;

	struct range range =
		facts_range(&joining->sides[!side]->known, values[side].term, EFFORT_GLANCE);

	return range.low == range.high && range.low == values[!side].term->constant;
}

static struct value merge_values(struct joining *joining, const struct slot *slot,
				 const struct value *values)
{
	struct value value = values[0];

	if (serves_both(joining, values, 0))
		return values[0];
	if (serves_both(joining, values, 1))
		return values[1];
	if (values[0].base != values[1].base)
		return merge_pointers(joining, slot, values);
	if (!values[0].window || !values[1].window ||
	    values[0].window->start != values[1].window->start)
		value.window = NULL;
	if (values[0].term != values[1].term) {
		value.origin = NULL;
		value.term = merge_numbers(joining, slot, values);
	}
	return value;
}

bool join_counterpart(struct value *out, struct run *run, const struct state *state,
		      const struct slot *slot)
{
	const struct slot *own = state_get(state, slot->key);
	struct symbol *base = slot->place.pointer.base;

	if (own && (slot->kind != SLOT_MEMORY || own->place.type->size == slot->place.type->size))
		*out = own->value;
	else if (slot->kind == SLOT_CONTENT)
		*out = (struct value){ .term = memory_content(run, state, base)->term };
	else if (slot->kind == SLOT_MEMORY && !own &&
		 (slot->certain ? term_parallel(slot->place.pointer.term, base->term)
				: slot->value.base != NULL))
		*out = memory_peek(run, state, &slot->place);
	else
		return false;
	return true;
}

static void join_slot(struct joining *joining, const struct slot *slot, const struct slot *twin,
		      int side)
{
	struct run *run = joining->run;
	struct slot joined = *slot;
	struct value values[2];

	if (slot->kind != SLOT_VARIABLE &&
	    !outlives_round(joining->invariant, slot->place.pointer.term)) {
		vec_add(&run->terms.arena, &joining->lost, slot->value);
		return;
	}
	values[side] = slot->value;
	if (!join_counterpart(&values[!side], run, joining->sides[!side], slot) ||
	    (slot->kind == SLOT_LIFE && values[0].term != values[1].term)) {
		struct symbol *base = slot->place.pointer.base;

		vec_add(&run->terms.arena, &joining->lost, slot->value);
		/* Without its slot, the place would seem to hold what it held before. */
		if (slot->kind == SLOT_MEMORY && slot->certain) {
			base->escaped |= !memory_is_shared(base);
			base->muddled = true;
			aliases_add(&joining->out->dirty, slot->place.alias);
		}
		return;
	}
	if (slot->kind == SLOT_CONTENT && values[0].term != values[1].term) {
		joined.value.term =
			content_merge(run, term_symbol(values[0].term), term_symbol(values[1].term))
				->term;
	} else {
		joined.value = merge_values(joining, slot, values);
	}
	if (twin)
		joined.certain = slot->kind == SLOT_FILLED ? slot->certain && twin->certain
							   : slot->certain || twin->certain;
	if (joined.value.term)
		state_put(run, joining->out, &joined);
}

static void join_slots(struct joining *joining)
{
	const struct state *a = joining->sides[0], *b = joining->sides[1];

	for (struct pairing pair = { 0 }; states_pair(&pair, a, b);) {
		const struct slot *left = pair.left, *right = pair.right;

		if (left && left == right)
			vec_push(&joining->out->slots, left);
		else if (left)
			join_slot(joining, left, right, 0);
		else if (right)
			join_slot(joining, right, NULL, 1);
	}
}

/* The guess at which two paths parted no longer matters. Those that each made after it still do. */
static void keep_guesses(struct run *run, struct state *out, const struct turn *fewer)
{
	if (!fewer || fewer->guesses <= state_guesses(out) + 1)
		return;
	while (fewer->previous && fewer->previous->guesses == fewer->guesses)
		fewer = fewer->previous;

	struct turn *turn = arena_copy(&run->terms.arena, fewer, sizeof(*fewer));

	turn->previous = out->trail;
	turn->length = out->trail ? out->trail->length + 1 : 1;
	turn->tested = run_constant(run, 0);
	turn->guesses--;
	out->trail = turn;
}

struct state *join_states(struct run *run, struct invariant *invariant, const struct state *a,
			  const struct state *b)
{
	struct workings workings;
	struct joining joining = {
		run, { a, b }, invariant, state_new(run), workings_open(&workings, a, b), { 0 }
	};
	struct state *out = joining.out;

	run_spend(run, 2 + (long)(a->known.len + b->known.len) / 8);
	out->dirty = a->dirty;
	aliases_merge(&out->dirty, &b->dirty);
	out->damaged = a->damaged || b->damaged;
	out->other_build = a->other_build && b->other_build;
	out->trail = common_turn(a->trail, b->trail);
	join_slots(&joining);
	run_spend(run, (long)invariant->merges.len / 2);
	if (a->result.term && b->result.term)
		out->result = merge_values(&joining, &(struct slot){ .kind = SLOT_MEMORY },
					   (const struct value[]){ a->result, b->result });
	restate_old_facts(&joining);
	restate_new_facts(&joining, &out->known);
	keep_guesses(run, out, state_guesses(a) < state_guesses(b) ? a->trail : b->trail);
	vec_each(pointer, &joining.lost)
		memory_escape(run, out, *pointer);
	return out;
}

struct state *state_join(struct run *run, struct state *a, struct state *b)
{
	struct invariant none = { 0 };
	struct state *out = join_states(run, &none, a, b);

	state_drop(run, a);
	state_drop(run, b);
	state_tidy(run, out);
	return out;
}
