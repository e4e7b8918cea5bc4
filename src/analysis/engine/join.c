/*
 * Merging paths, and guessing loop invariants. Where two paths disagree on a value, what they have
 * in common stays and the difference becomes a new symbol. Values that differ in step share that
 * symbol, which keeps `cursor + remaining` constant through a loop. The facts of each side are
 * then restated over the new symbols, and kept if the other side agrees.
 */
#include <stdlib.h>

#include "run.h"

enum { SMALL = 1 << 20, MERGES_RELATED = 12, GUESSES_MAX = 32 };

/* What one join has worked out so far. */
struct workings {
	const struct term *tried[GUESSES_MAX]; /* relations */
	size_t tried_count;
	struct prover provers[2];
};

struct joining {
	struct run *run;
	const struct state *sides[2];
	struct invariant *invariant; /* holds the merges; its first_symbol is 0 outside a loop */
	struct state *out;
	struct workings *workings;
	VEC(struct value) lost; /* pointers that the result no longer shows */
};

static struct workings *workings_open(struct workings *workings, const struct state *a,
				      const struct state *b)
{
	workings->tried_count = 0;
	prover_open(&workings->provers[0], &a->known);
	prover_open(&workings->provers[1], &b->known);
	return workings;
}

static bool is_loop(const struct invariant *invariant)
{
	return invariant->first_symbol;
}

static bool outlives_round(const struct invariant *invariant, const struct term *term)
{
	return !is_loop(invariant) || term_age(term) < invariant->first_symbol;
}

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

static const struct term *divided(struct terms *terms, const struct term *term, wide by)
{
	if (!term || by == 1)
		return term;

	struct sum sum = sum_of(term);

	for (int i = 0; i < sum.count; i++) {
		if (sum.parts[i].factor % by)
			return NULL;
		sum.parts[i].factor = (int64_t)(sum.parts[i].factor / by);
	}
	if (sum.constant % by)
		return NULL;
	sum.constant /= by;
	return term_intern(terms, &sum);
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
	merge.sides[0] = divided(terms, merge.sides[0], merge.stride);
	merge.sides[1] = divided(terms, merge.sides[1], merge.stride);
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
		term_each(part, turn->tested)
			if (part->symbol->raw)
				symbol->a = part->symbol->term;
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
	symbol->content = content_blend(run, contents[0] ? contents[0] : contents[1], contents[1]);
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

/* What a state has where another has `slot`. */
static bool counterpart(struct value *out, struct run *run, const struct state *state,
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
	if (!counterpart(&values[!side], run, joining->sides[!side], slot) ||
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

	for (size_t i = 0, j = 0; i < a->slots.len || j < b->slots.len;) {
		const struct slot *left = i < a->slots.len ? a->slots.at[i] : NULL;
		const struct slot *right = j < b->slots.len ? b->slots.at[j] : NULL;

		if (left && (!right || left->key < right->key))
			right = NULL;
		else if (right && (!left || right->key < left->key))
			left = NULL;
		i += left != NULL;
		j += right != NULL;
		if (left && left == right)
			vec_push(&joining->out->slots, left);
		else if (left)
			join_slot(joining, left, right, 0);
		else if (right)
			join_slot(joining, right, NULL, 1);
	}
}

static const struct merge *merge_of(const struct invariant *invariant, const struct symbol *symbol)
{
	/* The merges are in the order in which their symbols were made. */
	if (!invariant->merges.len || symbol->id < invariant->merges.at[0].symbol->id)
		return NULL;
	vec_each(merge, &invariant->merges)
		if (merge->symbol == symbol)
			return merge;
	return NULL;
}

/* A term over the merged symbols, as it is on one side. */
static bool restate(struct sum *out, const struct invariant *invariant, const struct term *term,
		    int side)
{
	const struct merge *merged[TERM_PARTS];
	int count = 0;

	out->constant = term->constant;
	out->count = 0;
	term_each(part, term) {
		const struct merge *merge = merge_of(invariant, part->symbol);

		if (merge)
			merged[count++] = merge;
		else
			out->parts[out->count++] = *part;
	}
	for (int i = 0; i < count; i++)
		if (!merged[i]->sides[side] ||
		    !sum_add(out, merged[i]->sides[side], term_factor(term, merged[i]->symbol)))
			return false;
	return true;
}

/*
 * In a loop, a bound that the first round exceeded will go on being exceeded, unless a test in the
 * loop set it. All that is left of it then is the sign.
 */
static wide widened(const struct joining *joining, const struct sum *next, wide first, wide later)
{
	int attempt = joining->invariant->attempt;

	if (!is_loop(joining->invariant) || !joining->out || later <= first)
		return MAX(first, later);
	if (attempt < 2 && (next->count ? later < prover_high(&joining->workings->provers[0], next,
							      later, EFFORT_QUICK)
					: attempt == 1))
		return later;
	return later <= 0 ? 0 : ENDLESS;
}

static wide joint_high(const struct joining *joining, const struct sum *sums, wide useless)
{
	enum effort effort = is_loop(joining->invariant) || joining->run->plan->careful
				     ? EFFORT_FAIR
				     : EFFORT_QUICK;
	wide first = prover_high(&joining->workings->provers[0], &sums[0], -ENDLESS, effort);

	if (first >= useless)
		return ENDLESS;

	wide later = prover_high(&joining->workings->provers[1], &sums[1], first, effort);
	wide high = widened(joining, &sums[1], first, later);

	return high < useless ? high : ENDLESS;
}

/* Adds to `out` the bounds on `term` that hold on both sides. */
static void keep_bounds(const struct joining *joining, facts *out, const struct term *term,
			bool low, bool high)
{
	struct sum sums[2];
	struct range kept = ANY_NUMBER;

	if (!term || !term->count || !restate(&sums[0], joining->invariant, term, 0) ||
	    !restate(&sums[1], joining->invariant, term, 1))
		return;

	struct range plain = facts_range(out, term, EFFORT_GLANCE);

	run_spend(joining->run, term->count > 1 ? 1 + (long)joining->sides[1]->known.len / 12 : 0);

	/* A relation that is out by more than any buffer holds says nothing. */
	if (term->count > 1)
		plain = range_meet(plain, (struct range){ -((wide)1 << 30), (wide)1 << 30 });
	if (high)
		kept.high = joint_high(joining, sums, plain.high);
	if (low && sum_scale(&sums[0], -1) && sum_scale(&sums[1], -1))
		kept.low = -joint_high(joining, sums, -plain.low);
	facts_state(&joining->run->terms, out, term, kept);
}

static void keep_old_fact(struct joining *joining, const struct fact *fact, const struct fact *twin,
			  int side)
{
	struct terms *terms = &joining->run->terms;
	const facts *other = &joining->sides[!side]->known;

	if (!twin || !side)
		keep_bounds(joining, &joining->out->known, fact->form,
			    fact->range.low > -ENDLESS || twin, fact->range.high < ENDLESS || twin);
	if (fact->hole != ENDLESS && !facts_allow(terms, other, fact->form, fact->hole))
		facts_exclude(terms, &joining->out->known, fact->form, fact->hole);
}

static void keep_differing(struct joining *joining, int side, bool relations)
{
	size_t from = 0;

	vec_each(fact, &joining->sides[side]->known) {
		const struct fact *twin = facts_next(&joining->sides[!side]->known, &from, *fact);

		if (twin != *fact && ((*fact)->relates != 0) == relations)
			keep_old_fact(joining, *fact, twin, side);
	}
}

/* Facts about symbols that are older than a loop stay true in it. */
static void keep_old_facts(struct joining *joining)
{
	bool in_loop = is_loop(joining->invariant);
	size_t from = 0;

	vec_each(fact, &joining->sides[0]->known)
		if (in_loop || facts_next(&joining->sides[1]->known, &from, *fact) == *fact)
			vec_push(&joining->out->known, *fact);
	for (int pass = 0; !in_loop && pass < 4; pass++)
		keep_differing(joining, pass % 2, pass / 2);
}

/* Whether a guess speaks only of what the joined state can know. */
static bool is_sayable(const struct invariant *invariant, const struct sum *sum)
{
	for (int i = 0; i < sum->count; i++)
		if (!outlives_round(invariant, sum->parts[i].symbol->term) &&
		    !merge_of(invariant, sum->parts[i].symbol))
			return false;
	return sum->count > 1;
}

/* Puts a merged symbol in place of what it stands for on one side. */
static bool substitute(struct sum *sum, const struct merge *merge, int side)
{
	const struct term *old = merge->sides[side];
	struct sum next = *sum;

	if (!old || !old->count || !sum_factor(sum, old->parts[0].symbol))
		return false;

	int64_t times = sum_factor(sum, old->parts[0].symbol) / old->parts[0].factor;

	if (!times || !sum_add(&next, old, -(wide)times) || next.count + old->count != sum->count ||
	    !sum_add(&next, merge->symbol->term, times))
		return false;
	*sum = next;
	return true;
}

static void try_guess(const struct joining *joining, facts *out, struct sum *sum,
		      const struct fact *like)
{
	struct workings *workings = joining->workings;

	sum->constant = 0;
	if (workings->tried_count == COUNT(workings->tried) || !is_sayable(joining->invariant, sum))
		return;

	const struct term *guess = term_intern(&joining->run->terms, sum);

	for (size_t i = 0; i < workings->tried_count; i++)
		if (workings->tried[i] == guess)
			return;
	workings->tried[workings->tried_count++] = guess;
	keep_bounds(joining, out, guess, like->range.low > -ENDLESS, like->range.high < ENDLESS);
}

/* If a bound differs between the sides, it may differ in step with a symbol that is 0 or 1. */
static void guess_in_step(const struct joining *joining, facts *out, const struct fact *fact,
			  const struct merge *merge)
{
	const struct fact *twin = facts_find(&joining->sides[0]->known, fact->form);

	if (twin == fact || (!twin && !is_loop(joining->invariant)) ||
	    !outlives_round(joining->invariant, fact->form))
		return;

	struct range first = facts_range(&joining->sides[0]->known, fact->form, EFFORT_GLANCE);

	if (twin)
		first = range_meet(first, twin->range);

	const wide moves[] = { fact->range.low - first.low, fact->range.high - first.high };

	for (size_t i = 0; i < COUNT(moves); i++) {
		struct sum sum = sum_of(fact->form);

		if (moves[i] && moves[i] > -SMALL && moves[i] < SMALL &&
		    sum_add(&sum, merge->symbol->term, -moves[i]))
			try_guess(joining, out, &sum, fact);
	}
}

static void guess_relations(const struct joining *joining, facts *out, const struct fact *fact,
			    int side)
{
	struct sum all = sum_of(fact->form);
	size_t count = MIN(joining->invariant->merges.len, (size_t)MERGES_RELATED);
	int substituted = 0;

	for (size_t i = 0; i < count; i++) {
		const struct merge *merge = &joining->invariant->merges.at[i];
		if (!merge->sides[1])
			continue;
		if (side && term_is(merge->sides[0], 0) && term_is(merge->sides[1], 1))
			guess_in_step(joining, out, fact, merge);
		if (!(merge->sides[side]->mask & fact->form->mask))
			continue;

		struct sum one = sum_of(fact->form);

		if (substitute(&one, merge, side))
			try_guess(joining, out, &one, fact);
		substituted += substitute(&all, merge, side);
	}
	if (substituted > 1)
		try_guess(joining, out, &all, fact);
}

static void keep_new_facts(const struct joining *joining, facts *out)
{
	const struct invariant *invariant = joining->invariant;
	struct terms *terms = &joining->run->terms;

	if (!invariant->merges.len || invariant->attempt >= INVARIANT_ATTEMPTS - 1)
		return;
	vec_each(merge, &invariant->merges) {
		keep_bounds(joining, out, merge->symbol->term, true, true);
		if (merge->sides[1] && !is_loop(invariant) &&
		    !facts_allow(terms, &joining->sides[0]->known, merge->sides[0], 0) &&
		    !facts_allow(terms, &joining->sides[1]->known, merge->sides[1], 0))
			facts_exclude(terms, out, merge->symbol->term, 0);
	}
	if (invariant->attempt >= 3)
		return;
	/* A length that counts down stays above zero, if it did on both sides. */
	vec_each(slot, &(joining->out ? joining->out : invariant->head)->slots) {
		const struct term *term = (*slot)->value.term;

		if (term->count > 1 && !(*slot)->value.base &&
		    term_age(term) >= invariant->merges.at[0].symbol->id)
			keep_bounds(joining, out, term, true, false);
	}
	/* The newest facts first, as not all may be tried. */
	for (int side = 2; side--;)
		for (size_t i = joining->sides[side]->known.len; i--;)
			guess_relations(joining, out, joining->sides[side]->known.at[i], side);
}

static struct state *join(struct run *run, struct invariant *invariant, const struct state *a,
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
	if (a->result.term && b->result.term)
		out->result = merge_values(&joining, &(struct slot){ .kind = SLOT_MEMORY },
					   (const struct value[]){ a->result, b->result });
	keep_old_facts(&joining);
	keep_new_facts(&joining, &out->known);
	vec_each(pointer, &joining.lost)
		memory_escape(run, out, *pointer);
	return out;
}

struct state *state_join(struct run *run, struct state *a, struct state *b)
{
	struct invariant none = { 0 };
	struct state *out = join(run, &none, a, b);

	state_drop(run, a);
	state_drop(run, b);
	state_tidy(run, out);
	return out;
}

void invariant_guess(struct run *run, struct invariant *invariant, struct state *entry,
		     struct state *back)
{
	state_drop(run, invariant->head);
	invariant->merges.len = 0;
	invariant->head = join(run, invariant, entry, back);
}

static bool content_covers(const struct invariant *invariant, const struct symbol *head,
			   const struct symbol *back)
{
	return head == back || (head->age >= invariant->first_symbol &&
				back->attacker <= head->attacker && back->chosen <= head->chosen);
}

static bool slot_holds(struct run *run, const struct invariant *invariant, const struct slot *slot,
		       const struct state *back)
{
	struct value value;
	struct sum next;

	if (!counterpart(&value, run, back, slot))
		return false;
	if (slot->kind == SLOT_CONTENT)
		return content_covers(invariant, term_symbol(slot->value.term),
				      term_symbol(value.term));
	/* Where the path did not write, each look gives a new symbol, and any will do. */
	vec_each(merge, &invariant->merges)
		if (merge->key == slot->key && slot->value.term == merge->symbol->term)
			return merge->sides[1];
	return restate(&next, invariant, slot->value.term, 1) &&
	       term_intern(&run->terms, &next) == value.term;
}

/* Whether the head already takes a place that a round wrote to be unknown. */
static bool change_is_expected(struct run *run, const struct invariant *invariant,
			       const struct slot *slot)
{
	const struct state *head = invariant->head;
	struct symbol *base = slot->place.pointer.base;

	if (slot->kind == SLOT_VARIABLE || slot->kind > SLOT_CONTENT ||
	    state_get(head, slot->key) || !outlives_round(invariant, base->term))
		return true;

	const struct symbol *content = memory_content(run, head, base);

	if (slot->kind == SLOT_CONTENT)
		return content == term_symbol(slot->value.term);
	return !slot->certain || content->age >= invariant->first_symbol ||
	       (memory_is_shared(base) && aliases_have(&head->dirty, slot->place.alias));
}

static bool fact_holds(const struct invariant *invariant, const struct fact *fact,
		       const struct state *back)
{
	struct sum next;

	if (outlives_round(invariant, fact->form))
		return true;
	if (!restate(&next, invariant, fact->form, 1))
		return false;
	return (fact->range.high >= ENDLESS || facts_high(&back->known, &next, fact->range.high,
							  EFFORT_FULL) <= fact->range.high) &&
	       (fact->range.low <= -ENDLESS ||
		facts_low(&back->known, &next, fact->range.low, EFFORT_FULL) >= fact->range.low);
}

bool invariant_holds(struct run *run, struct invariant *invariant, struct state *back)
{
	struct aliases dirty = invariant->head->dirty;
	bool holds = !aliases_merge(&dirty, &back->dirty);

	vec_each(merge, &invariant->merges) {
		const struct slot *slot = state_get(invariant->head, merge->key);
		struct value value;

		merge->sides[1] = NULL;
		if (slot && counterpart(&value, run, back, slot) &&
		    (merge->symbol->is_address || value.base == slot->value.base))
			merge->sides[1] = divided(
				&run->terms, term_add(&run->terms, value.term, merge->common, -1),
				merge->stride);
		/* A counter that turns out not to be one must not pass for chosen. */
		holds &= merge->symbol->kind != SYMBOL_COUNTER ||
			 (merge->sides[1] == term_shift(&run->terms, merge->symbol->term, 1) &&
			  (!merge->symbol->chosen ||
			   state_guesses(back) == state_guesses(invariant->head)));
	}
	vec_each(slot, &invariant->head->slots)
		holds = holds && slot_holds(run, invariant, *slot, back);
	vec_each(slot, &back->slots)
		holds = holds && change_is_expected(run, invariant, *slot);
	vec_each(fact, &invariant->head->known)
		holds = holds && fact_holds(invariant, *fact, back);
	return holds;
}

facts invariant_narrow(struct run *run, const struct invariant *invariant,
		       const struct state *entry, const struct state *back)
{
	struct invariant settled = *invariant;
	struct workings workings;
	struct joining joining = {
		run, { entry, back }, &settled, NULL, workings_open(&workings, entry, back), { 0 }
	};
	facts more = { 0 };

	settled.attempt = 0;
	keep_new_facts(&joining, &more);
	return more;
}

/* What a value is, as far as keeping paths apart goes: the object that it points to, if known. */
static const void *object_of(const struct slot *slot)
{
	const struct symbol *symbol = term_symbol(slot->value.term);

	if (slot->kind == SLOT_LIFE)
		return slot->value.term;
	if (slot->kind == SLOT_CONTENT)
		return symbol->chosen && slot->place.pointer.base->storage
			       ? slot->place.pointer.base
			       : NULL;
	if (slot->kind == SLOT_LENGTH)
		return slot->value.term->count ? NULL : slot->value.term;
	if (slot->value.base && slot->value.base->storage != STORAGE_LITERAL)
		return slot->value.base->storage ? slot->value.base : NULL;
	return symbol && symbol->kind == SYMBOL_UNSET ? symbol : NULL;
}

enum { UNLIKE_FACTS = 1, UNLIKE_VALUE = 16, UNLIKE_CONSTANT = 256, UNLIKE_OBJECT = 65536 };

static long value_distance(struct value a, struct value b)
{
	if (a.term == b.term)
		return 0;
	if (a.base != b.base || !a.term->count || !b.term->count)
		return UNLIKE_CONSTANT;
	/* A pointer before its object's start must not vanish in a range. */
	return a.base && a.base->storage && (a.term->constant < 0) != (b.term->constant < 0)
		       ? UNLIKE_OBJECT
		       : UNLIKE_VALUE;
}

/* How much would be lost by merging two states. */
static long distance(const struct state *a, const struct state *b)
{
	long total =
		a->result.term && b->result.term ? 8 * value_distance(a->result, b->result) : 0;

	for (size_t i = 0, j = 0; i < a->slots.len || j < b->slots.len;) {
		const struct slot *left = i < a->slots.len ? a->slots.at[i] : NULL;
		const struct slot *right = j < b->slots.len ? b->slots.at[j] : NULL;

		if (left && (!right || left->key < right->key))
			right = NULL;
		else if (right && (!left || right->key < left->key))
			left = NULL;
		i += left != NULL;
		j += right != NULL;
		if (left == right)
			continue;
		if ((left ? object_of(left) : NULL) != (right ? object_of(right) : NULL))
			total += UNLIKE_OBJECT;
		else if (left && right && left->kind <= SLOT_MEMORY)
			total += value_distance(left->value, right->value);
		else
			total += UNLIKE_FACTS;
	}
	return total;
}

bool states_share_objects(const struct state *a, const struct state *b)
{
	return distance(a, b) < UNLIKE_OBJECT;
}

/* Whether one state knows how two pointers or lengths compare, where the other has no such fact. */
static bool differ_in_relations(const struct state *a, const struct state *b)
{
	for (int side = 0; side < 2; side++) {
		size_t from = 0;

		vec_each(fact, &(side ? b : a)->known)
			if ((*fact)->relates &&
			    facts_next(&(side ? a : b)->known, &from, *fact) != *fact)
				return true;
	}
	return false;
}

/* How much two states must differ to be kept apart. The longer a run goes on, the more. */
static long worth_a_path(const struct run *run, size_t paths)
{
	int strain = (run->steps > run->plan->budget / 32) +
		     (paths > 1 && run->steps > run->plan->budget / 8);

	if (run->plan->careful && strain < 2)
		return strain && paths > 2 ? UNLIKE_CONSTANT : UNLIKE_VALUE;
	return strain && (paths > 1 || !run->plan->careful) ? 8 * UNLIKE_CONSTANT : UNLIKE_CONSTANT;
}

void states_add(struct run *run, states *list, struct state *state, size_t limit)
{
	size_t nearest = 0;
	long least = -1;

	for (size_t i = 0; i < list->len; i++) {
		long apart = distance(list->at[i], state);

		if (run->plan->careful && differ_in_relations(list->at[i], state))
			apart += UNLIKE_VALUE;
		if (least < 0 || apart <= least) {
			least = apart;
			nearest = i;
		}
	}
	if (least < 0 || (list->len < limit && least >= worth_a_path(run, list->len))) {
		vec_push(list, state);
		return;
	}
	run->crowded |= least >= UNLIKE_OBJECT;
	list->at[nearest] = state_join(run, list->at[nearest], state);
}
